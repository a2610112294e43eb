#include "dw-command.h"
#include "dw-output.h"
#include "service/dw-library-ops.h"

#include <glib/gi18n.h>

static gboolean
will_be_kept_again (DwCommand *command, const DwSession *session)
{
  g_autoptr (DwSession) parent =
      session->parent_id != NULL
          ? dw_index_get_session (command->index, session->agent, session->parent_id, NULL)
          : NULL;

  return command->context->config->keep_all || (parent != NULL && parent->kept);
}

int
dw_cmd_forget (DwCommand *command)
{
  g_autoptr (JsonObject) object = json_object_new ();
  g_autoptr (DwSession) session = NULL;
  g_autoptr (GError) error = NULL;

  if (!dw_command_parse (command, _ ("SESSION"), NULL, 1, 1))
    return command->status;
  session = dw_command_find_session (command, command->arguments[0]);
  if (session == NULL)
    return command->status;
  if (!dw_index_forget (command->index, session, &error))
    return dw_command_fail (command, error);

  json_object_set_string_member (object, "agent", session->agent);
  json_object_set_string_member (object, "id", session->id);
  json_object_set_boolean_member (object, "listed", !session->missing);
  if (command->json)
    dw_output_object (object);
  else
    dw_output (DW_STYLE_PLAIN, _ ("Forgot %s:%s\n"), session->agent, session->id);

  if (!command->json && !session->missing)
    dw_output (DW_STYLE_DIM, _ ("It stays listed and searchable while the agent has it in %s\n"),
               session->path);
  if (!session->missing && will_be_kept_again (command, session))
    g_printerr ("driftwood: %s\n",
                _ ("It will be kept again, because keep_all is on or its parent is kept."));
  return DW_EXIT_OK;
}
