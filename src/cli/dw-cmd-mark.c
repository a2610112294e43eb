/* Hooks run this. Their output can enter the model's context, and an exit code of 2 blocks the
 * action in several agents, so it prints nothing and exits 0 whatever happens. */
#include "dw-command.h"
#include "live/dw-hook-handler.h"
#include "os/dw-system.h"

typedef struct
{
  char *agent;
  char *event;
  char *session;
  gint64 pid;
  gboolean verbose;
} Options;

static void
options_clear (Options *self)
{
  g_free (self->agent);
  g_free (self->event);
  g_free (self->session);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (Options, options_clear)

/* Values are taken as bytes, since a hook's locale may be unable to convert them. */
static gboolean
parse_options (DwCommand *command, Options *options, GError **error)
{
  const GOptionEntry entries[] = {
    { "agent", 0, 0, G_OPTION_ARG_FILENAME, &options->agent, N_ ("The agent that calls"), "AGENT" },
    { "event", 0, 0, G_OPTION_ARG_FILENAME, &options->event, N_ ("What happened"),
      "start|prompt|stop|end" },
    { "session", 0, 0, G_OPTION_ARG_FILENAME, &options->session, N_ ("The session’s id"), "ID" },
    { "pid", 0, 0, G_OPTION_ARG_INT64, &options->pid, N_ ("The agent’s process"), "N" },
    { "verbose", 0, 0, G_OPTION_ARG_NONE, &options->verbose, N_ ("Explain on standard error") },
    { "demo", 0, 0, G_OPTION_ARG_NONE, &command->demo, N_ ("Write nothing") },
    { "json", 0, G_OPTION_FLAG_HIDDEN, G_OPTION_ARG_NONE, &command->json },
    { "no-refresh", 0, G_OPTION_FLAG_HIDDEN, G_OPTION_ARG_NONE, &command->no_refresh },
    { "config", 0, G_OPTION_FLAG_HIDDEN, G_OPTION_ARG_FILENAME, &command->config_path },
    { NULL },
  };
  g_autoptr (GOptionContext) context = g_option_context_new (NULL);
  g_autoptr (GStrvBuilder) words = g_strv_builder_new ();
  g_auto (GStrv) argv = NULL;

  g_set_prgname ("driftwood mark");
  g_option_context_set_summary (context, _ (command->summary));
  g_option_context_add_main_entries (context, entries, GETTEXT_PACKAGE);
  g_strv_builder_add (words, "mark");
  g_strv_builder_addv (words, (const char **) command->arguments);
  argv = g_strv_builder_end (words);
  if (!g_option_context_parse_strv (context, &argv, error))
    return FALSE;

  if (options->event != NULL && dw_hook_event_parse (options->event) == DW_HOOK_EVENT_NONE)
    g_set_error (error, G_OPTION_ERROR, G_OPTION_ERROR_BAD_VALUE, _ ("There is no event “%s”."),
                 options->event);
  else if (options->pid < 0 || options->pid > G_MAXINT)
    g_set_error_literal (error, G_OPTION_ERROR, G_OPTION_ERROR_BAD_VALUE,
                         _ ("--pid takes a process id."));
  else
    return TRUE;
  return FALSE;
}

int
dw_cmd_mark (DwCommand *command)
{
  /* Looked for here because a bad option ends the parsing. */
  gboolean verbose = g_strv_contains ((const char *const *) command->arguments, "--verbose");
  g_auto (Options) options = { NULL };
  g_autoptr (DwMarker) marker = NULL;
  g_autoptr (GError) error = NULL;

  dw_system_survive_failed_writes ();

  if (parse_options (command, &options, &error) && !command->demo)
    marker = dw_hook_handle (&(DwHookRequest){ options.agent, dw_hook_event_parse (options.event),
                                               options.session, options.pid },
                             &error);

  if (verbose && error != NULL)
    dw_command_fail (command, error);
  if (verbose && marker != NULL)
    g_printerr (_ ("driftwood: Marked %s:%s.\n"), marker->agent, marker->id);
  return DW_EXIT_OK;
}
