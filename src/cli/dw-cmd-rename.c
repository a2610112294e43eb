#include "dw-library-output.h"
#include "service/dw-library-ops.h"

#include <glib/gi18n.h>

int
dw_cmd_rename (DwCommand *command)
{
  g_autoptr (DwSession) session = NULL;
  g_autoptr (GError) error = NULL;
  g_autofree char *name = NULL;

  if (!dw_command_parse (command, _ ("SESSION NAME"), NULL, 2, -1))
    return command->status;
  session = dw_command_find_session (command, command->arguments[0]);
  if (session == NULL)
    return command->status;

  name = g_strjoinv (" ", command->arguments + 1);
  if (!dw_index_rename (command->index, session, name, &error))
    return dw_command_fail (command, error);
  return dw_library_print_session (command, session, _ ("Renamed"));
}
