#include "dw-command.h"
#include "dw-output.h"
#include "live/dw-hooks.h"
#include "os/dw-install.h"

#include <glib/gi18n.h>

static void
print_json (const DwMarkerRules *agent, GPtrArray *files)
{
  g_autoptr (JsonObject) object = json_object_new ();
  JsonArray *array = dw_object_add_array (object, "files");

  json_object_set_string_member (object, "agent", agent->agent);
  json_object_set_string_member (object, "note", dw_json_string (agent->block, "hooks.note"));
  json_object_set_string_member (object, "tested_version",
                                 dw_json_string (agent->block, "hooks.tested_version"));
  for (guint i = 0; i < files->len; i++)
    {
      const DwHookFile *file = files->pdata[i];
      JsonObject *element = dw_array_add_object (array);

      json_object_set_string_member (element, "path", file->path);
      json_object_set_string_member (element, "text", file->text);
      json_object_set_boolean_member (element, "executable", file->is_executable);
    }
  dw_output_object (object);
}

/* Advice goes to standard error, so that a snippet can be piped or redirected as it is. */
static void
print_text (const DwMarkerRules *agent, GPtrArray *files)
{
  const char *note = dw_json_string (agent->block, "hooks.note");
  const char *version = dw_json_string (agent->block, "hooks.tested_version");

  for (guint i = 0; i < files->len; i++)
    {
      const DwHookFile *file = files->pdata[i];

      if (file->is_executable)
        g_printerr (_ ("Save this as %s, and make it executable:\n\n"), file->path);
      else
        g_printerr (_ ("Add this to %s:\n\n"), _ (file->path));
      g_print ("%s", file->text);
      g_printerr ("\n");
    }

  if (note != NULL)
    g_printerr ("%s\n", _ (note));
  if (version != NULL)
    g_printerr (_ ("This was tested with %s %s.\n"), agent->name, version);
  else
    g_printerr (_ ("This has not been tested with %s.\n"), agent->name);
}

int
dw_cmd_hooks (DwCommand *command)
{
  g_autofree char *program = NULL;
  g_autoptr (GPtrArray) files = NULL;
  const DwMarkerRules *agent;

  if (!dw_command_parse (command, _ ("AGENT"), NULL, 1, 1))
    return command->status;
  agent = dw_marker_rules_find (command->arguments[0]);
  if (agent == NULL)
    return dw_command_fail_usage (command, _ ("There is no agent called “%s”."),
                                  command->arguments[0]);

  program = dw_install_dup_command ();
  files = dw_hooks_build (agent, program);
  if (files->len == 0)
    {
      g_autoptr (GError) error = g_error_new (
          G_IO_ERROR, G_IO_ERROR_NOT_FOUND,
          _ ("Driftwood has no hooks for %s. Its sessions still show as recent while they change."),
          agent->name);

      return dw_command_fail (command, error);
    }

  if (command->json)
    print_json (agent, files);
  else
    print_text (agent, files);
  return DW_EXIT_OK;
}
