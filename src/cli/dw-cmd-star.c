/* `star` and `unstar`. */
#include "dw-library-output.h"
#include "service/dw-library-ops.h"

#include <glib/gi18n.h>

static int
set_star (DwCommand *command, gboolean starred)
{
  g_autoptr (DwSession) session = NULL;
  g_autoptr (GError) error = NULL;

  if (!dw_command_parse (command, _ ("SESSION"), NULL, 1, 1))
    return command->status;
  session = dw_command_find_session (command, command->arguments[0]);
  if (session == NULL)
    return command->status;

  if (!dw_index_star (command->index, session, starred, NULL, &error))
    return dw_command_fail (command, error);
  return dw_library_print_session (command, session,
                                   starred ? _ ("Starred and kept") : _ ("Unstarred"));
}

int
dw_cmd_star (DwCommand *command)
{
  return set_star (command, TRUE);
}

int
dw_cmd_unstar (DwCommand *command)
{
  return set_star (command, FALSE);
}
