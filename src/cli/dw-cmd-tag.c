/* `tag` and `untag`. */
#include "base/dw-text.h"
#include "dw-library-output.h"
#include "service/dw-library-ops.h"

#include <glib/gi18n.h>

static int
set_tags (DwCommand *command, gboolean on)
{
  g_autoptr (DwSession) session = NULL;
  g_autoptr (GError) error = NULL;

  if (!dw_command_parse (command, _ ("SESSION TAG…"), NULL, 2, -1))
    return command->status;
  for (GStrv tag = command->arguments + 1; *tag != NULL; tag++)
    if (dw_text_is_blank (*tag))
      return dw_command_fail_usage (command, _ ("A tag cannot be blank"));
  session = dw_command_find_session (command, command->arguments[0]);
  if (session == NULL)
    return command->status;

  for (GStrv tag = command->arguments + 1; *tag != NULL; tag++)
    if (!dw_index_tag (command->index, session, *tag, on, &error))
      return dw_command_fail (command, error);
  return dw_library_print_session (command, session, on ? _ ("Tagged") : _ ("Untagged"));
}

int
dw_cmd_tag (DwCommand *command)
{
  return set_tags (command, TRUE);
}

int
dw_cmd_untag (DwCommand *command)
{
  return set_tags (command, FALSE);
}
