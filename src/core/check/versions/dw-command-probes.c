#include "check/versions/dw-command-probes.h"

#include "base/dw-text.h"
#include "check/versions/dw-upstream-fetch.h"
#include "os/dw-files.h"
#include "os/dw-process.h"

#define DEFAULT_TIMEOUT_SECONDS 60

typedef struct
{
  const char *name;
  gboolean (*is_ok) (const DwJson *payload);
  gboolean ignores_exit_code;
} Parser;

static gboolean
says_ok (const DwJson *payload)
{
  return dw_json_bool (payload, "ok");
}

/* A reading whose every window is empty says that the screen it was scraped from has changed. */
static gboolean
has_usage (const DwJson *payload)
{
  DW_JSON_FOREACH (window, payload)
    if (dw_json_is_number (dw_json_get (window, "pct_left")))
      return says_ok (payload);
  return FALSE;
}

static gboolean
names_release (const DwJson *payload)
{
  const DwJson *version = dw_json_get (payload, "latestVersion");

  return version != NULL && !dw_json_is (version, DW_JSON_NULL);
}

/* The values of a probe's "parse". Users' configs have these names. */
static const Parser parsers[] = {
  { "codex_status_json", has_usage, FALSE },   { "claude_usage_json", has_usage, FALSE },
  { "claude_status_json", says_ok, FALSE },    { "cursor_sqlite_json", says_ok, FALSE },
  { "grok_update_json", names_release, TRUE },
};

static const Parser *
find_parser (const DwJson *probe)
{
  for (gsize i = 0; i < G_N_ELEMENTS (parsers); i++)
    if (dw_json_equals (probe, "parse", parsers[i].name))
      return &parsers[i];
  return NULL;
}

static void
add_captured (JsonObject *json, const char *output)
{
  JsonArray *captured = dw_object_add_array (dw_object_add_object (json, "parsed"), "captured");
  g_auto (GStrv) lines = g_strsplit (output, "\n", -1);

  for (GStrv line = lines; *line != NULL; line++)
    if (!dw_text_is_blank (*line))
      json_array_add_string_element (captured, g_strstrip (*line));
}

static void
judge (JsonObject *json, const DwJson *probe, const DwProcessResult *result)
{
  const Parser *parser = find_parser (probe);
  g_autoptr (DwJson) payload = NULL;
  gboolean ok = result->exit_code == 0;

  if (parser != NULL || json_object_has_member (json, "latest_version_key"))
    payload = dw_json_parse (result->out, -1, NULL);
  if (parser != NULL)
    ok = (ok || parser->ignores_exit_code) && parser->is_ok (payload);

  json_object_set_boolean_member (json, "ok", ok);
  if (dw_json_equals (probe, "parse", "capture_latest_sessions"))
    add_captured (json, result->out);
  else if (dw_json_is (payload, DW_JSON_OBJECT))
    json_object_set_member (json, "parsed", dw_json_to_node (payload));
  else
    json_object_set_null_member (json, "parsed");
}

/* @key, if not NULL, gets the file's path; or null, and "log_error" the cause. */
static void
write_log (JsonObject *json, const char *key, const char *stem, const char *ending,
           const char *text)
{
  g_autofree char *path = g_strconcat (stem, ending, NULL);
  g_autoptr (GError) error = NULL;

  if (!dw_files_write_private (path, text, -1, &error))
    json_object_set_string_member (json, "log_error", error->message);
  if (key != NULL)
    json_object_set_string_member (json, key, error == NULL ? path : NULL);
}

static void
write_logs (JsonObject *json, const char *folder, const DwProcessResult *result)
{
  g_autofree char *name = g_strdup (json_object_get_string_member (json, "label"));
  g_autofree char *stem = g_build_filename (folder, g_strdelimit (name, "/", '_'), NULL);
  g_autofree char *argv = dw_array_to_text (json_object_get_array_member (json, "argv"));

  write_log (json, NULL, stem, ".argv.json", argv);
  write_log (json, "stdout_file", stem, ".stdout.txt", result->out);
  write_log (json, "stderr_file", stem, ".stderr.txt", result->err);
}

static void
run_probe (JsonObject *json, const DwJson *probe, const char *folder, GCancellable *cancellable)
{
  const char *label = dw_json_string (probe, "label");
  const char *version_key = dw_json_string (probe, "latest_version_key");
  const DwJson *command = dw_json_get (probe, "argv");
  double timeout = dw_json_double (probe, "timeout_seconds");
  g_auto (GStrv) argv = dw_json_dup_strv (command, NULL);
  g_autoptr (DwProcessResult) result = NULL;
  DwProcessOptions options = {
    .argv = (const char *const *) argv,
    .unset = dw_github_token_variables,
    .timeout_ms = (gint64) (1000 * (timeout > 0 ? MIN (timeout, 1e6) : DEFAULT_TIMEOUT_SECONDS)),
  };

  json_object_set_string_member (json, "label", dw_text_is_blank (label) ? "probe" : label);
  if (argv[0] == NULL || command->type != DW_JSON_ARRAY || g_strv_length (argv) != command->length)
    {
      json_object_set_boolean_member (json, "ok", FALSE);
      json_object_set_string_member (json, "error", "invalid_probe_argv");
      return;
    }

  result = dw_process_run (&options, cancellable);
  dw_object_set_strv (json, "argv", options.argv);
  json_object_set_int_member (json, "exit_code", result->exit_code);
  json_object_set_string_member (json, "parse", dw_json_string (probe, "parse"));
  if (version_key != NULL)
    json_object_set_string_member (json, "latest_version_key", version_key);
  judge (json, probe, result);
  write_logs (json, folder, result);
}

JsonArray *
dw_probes_run (const DwJson *descriptor, const char *folder, gboolean can_ask_vendor,
               GCancellable *cancellable)
{
  JsonArray *results = json_array_new ();

  DW_JSON_FOREACH (probe, dw_json_get (descriptor, "weekly.probes"))
    if (can_ask_vendor || !dw_json_bool (probe, "asks_vendor"))
      run_probe (dw_array_add_object (results), probe, folder, cancellable);
  return results;
}
