/* The commands that start another program: open and resume. */
#include "dw-command.h"
#include "dw-output.h"

#include <stdio.h>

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
      g_clear_pointer (&command->service, dw_service_unref);
    }

  argv = g_strv_builder_end (words);
  dw_process_exec (argv[0], (const char *const *) argv, NULL, NULL, &error);
  return dw_command_fail (command, error);
}

static void
print_resume (DwCommand *command, const DwResume *resume)
{
  g_autofree char *line = dw_resume_to_line (resume);
  g_autoptr (JsonObject) object = json_object_new ();
  g_autoptr (GError) obstacle = NULL;
  JsonObject *environment;

  /* The line may be meant for another machine, so an obstacle here is no failure. */
  if (!dw_resume_check (resume, &obstacle) && !command->json)
    g_printerr ("driftwood: %s\n", obstacle->message);

  if (!command->json)
    {
      /* Not through dw_output(): the line must stay exactly as it was quoted. */
      puts (line);
      return;
    }

  json_object_set_string_member (object, "command", line);
  dw_object_set_strv (object, "argv", (const char *const *) resume->argv);
  environment = dw_object_add_object (object, "env");
  if (resume->home != NULL)
    json_object_set_string_member (environment, resume->home_variable, resume->home);
  json_object_set_string_member (object, "cwd", resume->folder);
  json_object_set_string_member (object, "obstacle", obstacle != NULL ? obstacle->message : NULL);
  dw_output_object (object);
}

static int
fail_resume (DwCommand *command, const GError *error)
{
  dw_command_fail (command, error);
  if (g_error_matches (error, DW_RESUME_ERROR, DW_RESUME_ERROR_NO_FOLDER))
    g_printerr ("%s\n", _ ("Name another folder with --cwd."));
  return command->status;
}

int
dw_cmd_resume (DwCommand *command)
{
  gboolean print = FALSE;
  gboolean terminal = FALSE;
  g_autofree char *folder = NULL;
  const GOptionEntry entries[] = {
    { "print", 0, 0, G_OPTION_ARG_NONE, &print, N_ ("Print the command as one shell line") },
    { "terminal", 0, 0, G_OPTION_ARG_NONE, &terminal, N_ ("Run it in a new terminal window") },
    { "cwd", 0, 0, G_OPTION_ARG_FILENAME, &folder, N_ ("Run it in this folder"), N_ ("FOLDER") },
    { NULL },
  };
  g_autoptr (DwSession) session = NULL;
  g_autoptr (DwResume) resume = NULL;
  g_autoptr (GError) error = NULL;

  if (!dw_command_parse (command, _ ("SESSION"), entries, 1, 1))
    return command->status;
  if (terminal && (print || command->json))
    return dw_command_fail_usage (command, _ ("--terminal cannot go with --print or --json."));
  session = dw_command_find_session (command, command->arguments[0]);
  if (session == NULL)
    return command->status;

  resume = dw_resume_new (command->context, session, folder, &error);
  if (resume == NULL)
    return fail_resume (command, error);

  if (print || command->json)
    print_resume (command, resume);
  else if (terminal)
    dw_resume_open_terminal (resume, &error);
  else
    {
      g_clear_pointer (&command->service, dw_service_unref);
      dw_resume_exec (resume, &error);
    }
  return error != NULL ? fail_resume (command, error) : DW_EXIT_OK;
}
