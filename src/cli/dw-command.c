#include "dw-command.h"

#include "dw-output.h"

#include <stdarg.h>

void
dw_command_clear (DwCommand *self)
{
  g_clear_pointer (&self->service, dw_service_unref);
  g_clear_pointer (&self->context, dw_context_unref);
  g_clear_pointer (&self->arguments, g_strfreev);
  g_clear_pointer (&self->config_path, g_free);
}

static void
print_error (const char *message)
{
  g_autofree char *valid = g_utf8_make_valid (message, -1);
  g_autofree char *harmless = dw_text_strip_controls (valid);

  dw_output_progress (NULL);
  g_printerr ("driftwood: %s\n", harmless);
}

int
dw_command_fail (DwCommand *self, const GError *error)
{
  self->status = DW_EXIT_FAILURE;
  print_error (error->message);
  return self->status;
}

int
dw_command_fail_usage (DwCommand *self, const char *format, ...)
{
  g_autofree char *help = g_strjoin (" ", "driftwood", self->name, NULL);
  g_autofree char *message = NULL;
  va_list values;

  va_start (values, format);
  message = g_strdup_vprintf (format, values);
  va_end (values);

  print_error (message);
  g_printerr (_ ("See “%s --help”.\n"), help);
  self->status = DW_EXIT_USAGE;
  return self->status;
}

/* GOptionContext leaves the "--" in when a dash follows it. */
static void
keep_arguments (DwCommand *self, GStrv rest)
{
  g_autoptr (GStrvBuilder) arguments = g_strv_builder_new ();
  gboolean is_literal = FALSE;

  for (; *rest != NULL; rest++)
    {
      if (!is_literal && g_str_equal (*rest, "--"))
        is_literal = TRUE;
      else
        g_strv_builder_add (arguments, *rest);
    }

  g_strfreev (self->arguments);
  self->arguments = g_strv_builder_end (arguments);
}

/* GOptionContext would take "-word" for short options, so it goes last, after a "--". */
static void
add_words (DwCommand *self, GStrvBuilder *words)
{
  g_autoptr (GPtrArray) dashed = g_ptr_array_new ();
  GStrv word = self->arguments;

  for (; *word != NULL && !g_str_equal (*word, "--"); word++)
    {
      if (self->takes_dashes && (*word)[0] == '-' && (*word)[1] != '-' &&
          !g_str_equal (*word, "-h") &&
          (word == self->arguments || !g_str_equal (word[-1], "--limit")))
        g_ptr_array_add (dashed, *word);
      else
        g_strv_builder_add (words, *word);
    }

  if (*word != NULL || dashed->len > 0)
    g_strv_builder_add (words, "--");
  for (guint i = 0; i < dashed->len; i++)
    g_strv_builder_add (words, dashed->pdata[i]);
  if (*word != NULL)
    g_strv_builder_addv (words, (const char **) word + 1);
}

static gboolean
parse (DwCommand *self, const char *usage, const GOptionEntry *entries, const GOptionEntry *filters,
       int min, int max)
{
  const GOptionEntry common[] = {
    { "json", 0, 0, G_OPTION_ARG_NONE, &self->json, N_ ("Print JSON") },
    { "demo", 0, 0, G_OPTION_ARG_NONE, &self->demo, N_ ("Use the bundled history") },
    { "no-refresh", 0, 0, G_OPTION_ARG_NONE, &self->no_refresh, N_ ("Use the index as it is") },
    { "config", 0, 0, G_OPTION_ARG_FILENAME, &self->config_path, N_ ("Read settings from FILE"),
      N_ ("FILE") },
    { NULL },
  };
  g_autofree char *program = g_strjoin (" ", "driftwood", self->name, NULL);
  g_autoptr (GOptionContext) options = g_option_context_new (usage);
  g_autoptr (GStrvBuilder) words = g_strv_builder_new ();
  g_autoptr (GError) error = NULL;
  g_auto (GStrv) argv = NULL;
  int count;

  g_set_prgname (program);
  g_option_context_set_summary (options, self->summary != NULL ? _ (self->summary) : NULL);
  if (entries != NULL)
    g_option_context_add_main_entries (options, entries, GETTEXT_PACKAGE);
  if (filters != NULL)
    g_option_context_add_main_entries (options, filters, GETTEXT_PACKAGE);
  g_option_context_add_main_entries (options, common, GETTEXT_PACKAGE);

  g_strv_builder_add (words, program);
  add_words (self, words);
  argv = g_strv_builder_end (words);
  if (!g_option_context_parse_strv (options, &argv, &error))
    {
      dw_command_fail_usage (self, "%s", error->message);
      return FALSE;
    }

  if (self->json)
    dw_locale_stop_translating ();

  keep_arguments (self, argv + 1);
  count = (int) g_strv_length (self->arguments);
  if (count < min)
    dw_command_fail_usage (self, _ ("Too few arguments; expected %s"), usage);
  else if (max >= 0 && count > max)
    dw_command_fail_usage (self, _ ("Unexpected argument “%s”"), self->arguments[max]);
  return self->status == DW_EXIT_OK;
}

gboolean
dw_command_parse (DwCommand *self, const char *usage, const GOptionEntry *entries, int min, int max)
{
  return parse (self, usage, entries, NULL, min, max);
}

static gboolean
set_date (DwCommand *self, DwFilter *filter, DwFilterKey key, const char *text)
{
  if (dw_filter_set (filter, key, text))
    return TRUE;

  dw_command_fail_usage (self, _ ("“%s” is not a date; try 2026-03-01, yesterday or 7d"), text);
  return FALSE;
}

gboolean
dw_command_parse_with_filter (DwCommand *self, const char *usage, const GOptionEntry *entries,
                              int min, int max, DwFilter *filter)
{
  g_autofree char *agent = NULL;
  g_autofree char *project = NULL;
  g_autofree char *machine = NULL;
  g_autofree char *since = NULL;
  g_autofree char *until = NULL;
  gboolean starred = FALSE;
  int limit = (int) filter->limit;
  const GOptionEntry filters[] = {
    { "agent", 0, 0, G_OPTION_ARG_STRING, &agent, N_ ("Only this agent’s sessions"), N_ ("AGENT") },
    { "project", 0, 0, G_OPTION_ARG_FILENAME, &project,
      N_ ("Only those in this folder, or in one with this in its path"), N_ ("PROJECT") },
    { "machine", 0, 0, G_OPTION_ARG_STRING, &machine,
      N_ ("Only those from this machine; “local” is this one"), N_ ("NAME") },
    { "since", 0, 0, G_OPTION_ARG_STRING, &since,
      N_ ("From this day, time or age, such as 2026-03-01 or 7d"), N_ ("DATE") },
    { "until", 0, 0, G_OPTION_ARG_STRING, &until, N_ ("Up to and including this day or time"),
      N_ ("DATE") },
    { "starred", 0, 0, G_OPTION_ARG_NONE, &starred, N_ ("Only starred sessions") },
    { "limit", 0, 0, G_OPTION_ARG_INT, &limit, N_ ("At most N; 0 is all"), "N" },
    { NULL },
  };

  if (!parse (self, usage, entries, filters, min, max) ||
      (agent != NULL && !dw_command_resolve_agent (self, &agent)))
    return FALSE;

  /* Its context sets the clock, from which dates such as "7d" count. */
  if (self->demo && dw_command_get_context (self) == NULL)
    return FALSE;
  if (limit < 0)
    {
      dw_command_fail_usage (self, _ ("The limit cannot be negative"));
      return FALSE;
    }

  filter->limit = (guint) limit;
  dw_filter_set (filter, DW_FILTER_AGENT, agent);
  dw_filter_set (filter, DW_FILTER_PROJECT, project);
  dw_filter_set (filter, DW_FILTER_MACHINE, machine);
  dw_filter_set_starred (filter, starred);
  return set_date (self, filter, DW_FILTER_SINCE, since) &&
         set_date (self, filter, DW_FILTER_UNTIL, until);
}

DwContext *
dw_command_get_context (DwCommand *self)
{
  g_autoptr (GError) error = NULL;

  if (self->context != NULL)
    return self->context;

  self->context = dw_context_new (self->config_path, self->demo, &error);
  if (self->context == NULL)
    {
      print_error (error->message);
      self->status = DW_EXIT_USAGE;
      return NULL;
    }

  for (guint i = 0; i < self->context->config->warnings->len; i++)
    print_error (self->context->config->warnings->pdata[i]);
  return self->context;
}

const DwAgent *
dw_command_find_agent (DwCommand *self, const char *name)
{
  DwContext *context = dw_command_get_context (self);
  const DwAgent *agent = context != NULL ? dw_context_find_agent (context, name) : NULL;

  if (context != NULL && agent == NULL)
    dw_command_fail_usage (self, _ ("There is no agent “%s”; “driftwood agents” lists them"), name);
  return agent;
}

gboolean
dw_command_resolve_agent (DwCommand *self, char **name)
{
  const DwAgent *agent = dw_command_find_agent (self, *name);

  if (agent != NULL)
    dw_text_update (name, agent->key);
  return agent != NULL;
}

static void
progress_cb (guint done, guint total, gpointer data)
{
  g_autofree char *text = g_strdup_printf (_ ("Indexing: %u of %u"), done, total);

  dw_output_progress (text);
}

static void
refreshed_cb (const DwRefresh *refresh, gpointer data)
{
  const DwCommand *command = data;
  g_autofree char *question = NULL;

  dw_output_progress (NULL);
  if (refresh->library_error != NULL)
    print_error (refresh->library_error->message);
  if (refresh->n_held == 0 || command->is_deciding_held)
    return;

  question = g_strdup_printf (
      ngettext (
          "%u session vanished before its agent was due to delete it, and Driftwood still has "
          "a copy. “driftwood keep --vanished” keeps it; “driftwood forget --vanished” "
          "erases it.",
          "%u sessions vanished before their agent was due to delete them, and Driftwood "
          "still has copies. “driftwood keep --vanished” keeps them; “driftwood forget "
          "--vanished” erases them.",
          refresh->n_held),
      refresh->n_held);
  print_error (question);
}

DwService *
dw_command_get_service (DwCommand *self)
{
  const DwServiceOptions options = {
    .policy = self->no_refresh ? DW_REFRESH_NEVER : self->policy,
    .progress = progress_cb,
    .refreshed = refreshed_cb,
    .data = self,
  };

  if (self->service == NULL && dw_command_get_context (self) != NULL)
    self->service = dw_service_open (self->context, &options);
  return self->service;
}

gboolean
dw_command_prepare (DwCommand *self)
{
  g_autoptr (GError) error = NULL;

  if (dw_command_get_service (self) == NULL)
    return FALSE;
  if (!dw_service_prepare (self->service, NULL, &error))
    dw_command_fail (self, error);
  return error == NULL;
}

DwRefresh *
dw_command_refresh (DwCommand *self, gboolean rebuild)
{
  const DwRefreshOptions options = { .rebuild = rebuild, .progress = progress_cb };
  g_autoptr (GError) error = NULL;
  DwRefresh *refresh;

  if (dw_command_get_service (self) == NULL)
    return NULL;

  refresh = dw_service_refresh (self->service, &options, NULL, &error);
  if (refresh != NULL)
    refreshed_cb (refresh, self);
  else
    dw_command_fail (self, error);
  return refresh;
}

DwSession *
dw_command_find_session (DwCommand *self, const char *name)
{
  g_autoptr (GError) error = NULL;
  DwSession *session = NULL;

  if (dw_command_get_service (self) != NULL)
    session = dw_service_resolve (self->service, name, NULL, &error);
  if (error != NULL)
    dw_command_fail (self, error);
  if (session != NULL)
    {
      g_autoptr (DwFilter) filter = dw_filter_new ();

      dw_filter_set (filter, DW_FILTER_STORE, session->agent);
      dw_command_warn_of_omissions (self, filter);
    }
  return session;
}

GHashTable *
dw_command_count_prefixes (DwCommand *self)
{
  g_autoptr (GError) error = NULL;
  g_autoptr (GPtrArray) all = dw_service_list (self->service, NULL, NULL, &error);

  if (all != NULL)
    return dw_session_count_prefixes (all);

  dw_command_fail (self, error);
  return NULL;
}

void
dw_command_warn_of_omissions (DwCommand *self, const DwFilter *filter)
{
  g_autoptr (GError) error = NULL;
  g_autoptr (GPtrArray) omissions = NULL;

  if (self->has_warned || self->service == NULL || !dw_service_is_prepared (self->service))
    return;

  self->has_warned = TRUE;
  omissions = dw_service_list_omissions (self->service, filter, NULL, &error);
  if (omissions == NULL)
    print_error (error->message);
  for (guint i = 0; omissions != NULL && i < omissions->len; i++)
    {
      g_autofree char *why = dw_omission_dup_text (omissions->pdata[i]);
      /* Translators: %s is a sentence that gives the reason. */
      g_autofree char *text = g_strdup_printf (_ ("This answer is incomplete. %s"), why);

      print_error (text);
    }
}
