/* Commands from the config that watch what can change apart from sessions. */
#include "check/versions/dw-version-check-private.h"

#include "base/dw-text.h"
#include "check/agent-watch/dw-agent-watch.h"
#include "os/dw-files.h"
#include "os/dw-process.h"

#define DEFAULT_TIMEOUT_SECONDS 60

/* Returns the file's path, or NULL if it cannot be written. */
static char *
write_log (DwProbeResult *probe, const char *stem, const char *ending, const char *text)
{
  g_autofree char *path = g_strconcat (stem, ending, NULL);
  g_autoptr (GError) error = NULL;

  if (dw_files_write_private (path, text, -1, &error))
    return g_steal_pointer (&path);

  dw_text_update (&probe->log_error, error->message);
  return NULL;
}

static void
write_logs (DwProbeResult *probe, const char *folder, const DwProcessResult *process)
{
  g_autofree char *name = g_strdup (probe->label);
  g_autofree char *stem = g_build_filename (folder, g_strdelimit (name, "/", '_'), NULL);
  g_autoptr (JsonArray) words = json_array_new ();
  g_autofree char *argv = NULL;

  for (GStrv word = probe->argv; *word != NULL; word++)
    json_array_add_string_element (words, *word);
  argv = dw_array_to_text (words);
  g_free (write_log (probe, stem, ".argv.json", argv));
  probe->stdout_file = write_log (probe, stem, ".stdout.txt", process->out);
  probe->stderr_file = write_log (probe, stem, ".stderr.txt", process->err);
}

static DwProbeResult *
run_probe (const DwProbeSpec *spec, const char *folder, GCancellable *cancellable)
{
  DwProbeResult *probe = g_new0 (DwProbeResult, 1);
  double seconds = spec->timeout_seconds;
  g_autoptr (DwProcessResult) process = NULL;
  g_autoptr (DwJson) output = NULL;
  DwProcessOptions options = {
    .argv = spec->argv,
    .unset = dw_github_token_variables,
    .timeout_ms = (gint64) (1000 * (seconds > 0 ? MIN (seconds, 1e6) : DEFAULT_TIMEOUT_SECONDS)),
  };

  probe->label = g_strdup (dw_text_is_blank (spec->label) ? "probe" : spec->label);
  if (spec->argv[0] == NULL)
    return probe;

  process = dw_process_run (&options, cancellable);
  probe->argv = g_strdupv ((GStrv) spec->argv);
  probe->exit_code = process->exit_code;
  probe->ok = process->exit_code == 0;
  probe->parse = g_strdup (spec->parse);
  probe->latest_version_key = g_strdup (spec->latest_version_key);
  if (probe->latest_version_key != NULL)
    output = dw_json_parse (process->out, -1, NULL);
  if (dw_json_is (output, DW_JSON_OBJECT))
    probe->output = g_steal_pointer (&output);

  dw_agent_watch_parse_probe (probe, process->out);
  write_logs (probe, folder, process);
  return probe;
}

GPtrArray *
dw_probes_run (const DwAgentSpec *spec, const char *folder, gboolean can_ask_vendor,
               GCancellable *cancellable)
{
  GPtrArray *results = dw_probe_result_array_new ();

  for (guint i = 0; i < spec->n_probes; i++)
    if (can_ask_vendor || !spec->probes[i].asks_vendor)
      g_ptr_array_add (results, run_probe (&spec->probes[i], folder, cancellable));
  return results;
}
