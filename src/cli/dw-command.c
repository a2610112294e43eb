#include "dw-command.h"

#include "base/dw-text.h"
#include "dw-output.h"
#include "os/dw-locale.h"

#include <stdarg.h>

void
dw_command_clear (DwCommand *self)
{
  g_clear_pointer (&self->index, dw_index_free);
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

gboolean
dw_command_should_repeat (DwCommand *self)
{
  return self->status == DW_EXIT_FAILURE && !self->is_repeat && self->index != NULL &&
         dw_index_is_damaged (self->index);
}

int
dw_command_fail (DwCommand *self, const GError *error)
{
  self->status = DW_EXIT_FAILURE;
  if (!dw_command_should_repeat (self))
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

gboolean
dw_command_parse (DwCommand *self, const char *usage, const GOptionEntry *entries, int min, int max)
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

  for (guint i = 0; !self->is_repeat && i < self->context->config->warnings->len; i++)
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

static gboolean
open_index (DwCommand *self)
{
  g_autoptr (GError) error = NULL;

  if (self->index == NULL && dw_command_get_context (self) != NULL)
    self->index = dw_index_open (self->context, &error);
  if (error != NULL)
    dw_command_fail (self, error);
  return self->index != NULL;
}

static void
progress_cb (guint done, guint total, gpointer data)
{
  g_autofree char *text = g_strdup_printf (_ ("Indexing: %u of %u"), done, total);

  dw_output_progress (text);
}

DwRefresh *
dw_command_refresh (DwCommand *self, gboolean rebuild)
{
  DwRefreshOptions options = { .rebuild = rebuild, .progress = progress_cb };
  g_autoptr (GError) error = NULL;
  DwRefresh *refresh;

  if (!open_index (self))
    return NULL;

  refresh = dw_index_refresh (self->index, &options, NULL, &error);
  dw_output_progress (NULL);
  if (refresh == NULL)
    dw_command_fail (self, error);
  else if (refresh->library_error != NULL)
    print_error (refresh->library_error->message);
  return refresh;
}

DwIndex *
dw_command_get_index (DwCommand *self)
{
  g_autoptr (DwRefresh) refresh = NULL;

  if (self->index != NULL)
    return self->index;
  if (!open_index (self))
    return NULL;

  /* An index that had to be thrown away is not "as it is". */
  if (self->no_refresh && !dw_index_was_replaced (self->index))
    return self->index;

  refresh = dw_command_refresh (self, FALSE);
  return refresh != NULL ? self->index : NULL;
}

DwSession *
dw_command_find_session (DwCommand *self, const char *name)
{
  g_autoptr (GError) error = NULL;
  DwSession *session = NULL;

  if (dw_command_get_index (self) != NULL)
    session = dw_index_resolve (self->index, name, &error);
  if (error != NULL)
    dw_command_fail (self, error);
  return session;
}
