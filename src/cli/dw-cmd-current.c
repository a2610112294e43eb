#include "dw-command.h"
#include "dw-output.h"
#include "live/dw-current.h"

int
dw_cmd_current (DwCommand *command)
{
  g_autoptr (DwCurrent) current = NULL;
  g_autoptr (JsonObject) object = NULL;
  g_autoptr (GError) error = NULL;
  g_autofree char *name = NULL;

  if (!dw_command_parse (command, "", NULL, 0, 0))
    return command->status;
  current = dw_current_find (&error);
  if (current == NULL)
    return dw_command_fail (command, error);

  name = g_strdup_printf ("%s:%s", current->marker->agent, current->marker->id);
  if (!command->json)
    {
      dw_output (DW_STYLE_PLAIN, "%s\n", name);
      return DW_EXIT_OK;
    }

  object = dw_marker_to_json (current->marker);
  json_object_set_string_member (object, "session", name);
  json_object_set_string_member (object, "id", current->marker->id);
  json_object_set_string_member (object, "source", current->source);
  dw_output_object (object);
  return DW_EXIT_OK;
}
