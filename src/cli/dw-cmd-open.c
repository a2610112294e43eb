#include "dw-command.h"
#include "os/dw-install.h"
#include "os/dw-process.h"

int
dw_cmd_open (DwCommand *command)
{
  g_autofree char *program = dw_install_find_program ("driftwood-window");
  g_autoptr (GStrvBuilder) words = g_strv_builder_new ();
  g_autoptr (GError) error = NULL;
  g_auto (GStrv) argv = NULL;

  if (!dw_command_parse (command, _ ("[SESSION]"), NULL, 0, 1) || !dw_command_get_context (command))
    return command->status;

  g_strv_builder_add (words, program != NULL ? program : "driftwood-window");
  if (command->demo)
    g_strv_builder_add (words, "--demo");
  if (command->config_path != NULL)
    g_strv_builder_add_many (words, "--config", command->context->config->path, NULL);

  if (command->arguments[0] != NULL)
    {
      g_autoptr (DwSession) session = dw_command_find_session (command, command->arguments[0]);
      g_autofree char *name = session != NULL ? dw_session_dup_name (session) : NULL;

      if (session == NULL)
        return command->status;
      g_strv_builder_add (words, name);
      g_clear_pointer (&command->index, dw_index_free);
    }

  argv = g_strv_builder_end (words);
  dw_process_exec (argv[0], (const char *const *) argv, NULL, NULL, &error);
  return dw_command_fail (command, error);
}
