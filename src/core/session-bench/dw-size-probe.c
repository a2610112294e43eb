#include "session-bench/dw-size-probe.h"

#include "base/dw-text.h"
#include "base/dw-time.h"
#include "check/dw-prebump-result.h"
#include "check/versions/dw-installed.h"
#include "os/dw-files.h"
#include "os/dw-locale.h"
#include "prebump/dw-captured-session.h"
#include "prebump/dw-escape-check.h"
#include "prebump/dw-prebump.h"
#include "session-bench/dw-append-watch-private.h"
#include "session-bench/dw-session-stats-private.h"
#include "json/dw-bundle.h"

/* A database grows by pages, and the limit is only two and a half of them. */
#define DATABASE_RUNS 5
#define BUSY_MS 5000
#define MAX_OUTPUT_CHARS 300

typedef struct
{
  const DwContext *context;
  const DwAgent *agent;
  GCancellable *cancellable;
  JsonObject *result;
  DwJson *script;
  DwInstalled *installed;
  DwSandbox *sandbox;
} Probe;

typedef struct
{
  const char *folder;
  gint64 bytes;
} FolderSize;

static void
probe_clear (Probe *self)
{
  g_clear_pointer (&self->sandbox, dw_sandbox_free);
  g_clear_pointer (&self->installed, dw_installed_free);
  json_object_unref (self->result);
  g_free (self->script);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (Probe, probe_clear)

static char *
dup_result_path (const DwConfig *config, const DwAgent *agent)
{
  return g_strdup_printf ("%s/probes/%s.json", config->state_folder, agent->key);
}

gboolean
dw_size_probe_can_run (const DwAgent *agent)
{
  return agent->enabled && dw_prebump_can_run (agent, FALSE);
}

/* The sandbox is deleted, so this output is the only record of why the agent failed. */
static void
keep_output_tail (const Probe *self, const DwProcessResult *process)
{
  g_autofree char *text =
      g_utf8_make_valid (dw_text_is_blank (process->err) ? process->out : process->err, -1);
  glong excess = g_utf8_strlen (text, -1) - MAX_OUTPUT_CHARS;
  g_autofree char *line =
      dw_text_to_line (g_utf8_offset_to_pointer (text, MAX (excess, 0)), MAX_OUTPUT_CHARS);

  if (!dw_text_is_blank (line))
    json_object_set_string_member (self->result, "output", line);
}

static DwCapturedSession *
run_once (const Probe *self, GError **error)
{
  const DwProgram *program = self->installed->program;
  g_autoptr (DwEscapeCheck) guard =
      dw_escape_check_new (self->agent, program, self->context->config->report_root);
  g_autoptr (DwDriverRun) run =
      dw_driver_run (self->agent, self->sandbox, &(DwDriverOptions){ program, self->script },
                     self->cancellable, error);
  g_autoptr (GError) absence = NULL;
  g_autoptr (DwCapturedSession) captured =
      run != NULL ? dw_captured_session_find (self->agent, run, self->cancellable, &absence) : NULL;
  const DwSession *session = dw_captured_session_get_session (captured);

  if (run == NULL || g_cancellable_set_error_if_cancelled (self->cancellable, error) ||
      !dw_escape_check_verify (guard, run, session != NULL ? session->id : NULL, error))
    return NULL;
  if (!dw_driver_run_check (run, self->agent, error))
    {
      keep_output_tail (self, run->process);
      return NULL;
    }

  if (captured == NULL)
    g_propagate_error (error, g_steal_pointer (&absence));
  else if (session == NULL || !captured->loaded->reading->is_listed)
    dw_failure_set (error, DW_FAILURE_DISCOVERY, "discovery_violation: the session cannot be read");
  else
    return g_steal_pointer (&captured);
  return NULL;
}

/* The database is the sandbox's, so this may write to it. */
static gboolean
measure_database (const char *path, gint64 *bytes, GError **error)
{
  g_autoptr (sqlite3) db = dw_sqlite_open (path, SQLITE_OPEN_READWRITE, BUSY_MS, error);
  DwStamp stamp;

  if (db == NULL || !dw_sqlite_exec (db, "SELECT count (*) FROM sqlite_schema", error))
    return FALSE;
  if (sqlite3_wal_checkpoint_v2 (db, NULL, SQLITE_CHECKPOINT_TRUNCATE, NULL, NULL) != SQLITE_OK)
    return dw_sqlite_fail (db, error);
  if (!dw_stamp_take (&stamp, path))
    return dw_files_fail (error, path);

  *bytes = stamp.size;
  return TRUE;
}

static gboolean
probe_database (const Probe *self, const DwCapturedSession *first, GError **error)
{
  gint64 before = 0;
  gint64 after = 0;

  if (!measure_database (first->path, &before, error))
    return FALSE;

  if (first->unit->member == NULL)
    {
      json_object_set_int_member (self->result, "bytes", before);
      return TRUE;
    }

  for (int i = 0; i < DATABASE_RUNS; i++)
    {
      g_autoptr (DwCapturedSession) captured = run_once (self, error);

      if (captured == NULL)
        return FALSE;
      if (!g_str_equal (captured->path, first->path))
        return dw_failure_set (error, DW_FAILURE_DISCOVERY,
                               "discovery_violation: the runs went to different databases");
    }

  if (!measure_database (first->path, &after, error))
    return FALSE;
  if (after < before)
    return dw_failure_set (error, DW_FAILURE_DRIVER, "database_shrank");

  json_object_set_double_member (self->result, "bytes", (double) (after - before) / DATABASE_RUNS);
  json_object_set_int_member (self->result, "cold_start_bytes", before);
  return TRUE;
}

/* Only folders that are written relative to the home are sure to lie in the sandbox. */
static GStrv
dup_session_folders (const Probe *self)
{
  g_autoptr (GStrvBuilder) folders = g_strv_builder_new ();
  const char *const *roots = self->agent->spec->prebump->discover_session.roots;

  for (const char *const *root = roots; *root != NULL; root++)
    {
      g_autofree char *folder = g_canonicalize_filename (*root, self->sandbox->home);

      if (dw_path_get_below (folder, self->sandbox->home) != NULL)
        g_strv_builder_add (folders, folder);
    }
  return g_strv_builder_end (folders);
}

static void
add_size_cb (const char *relative, gpointer data)
{
  FolderSize *size = data;
  g_autofree char *path = g_build_filename (size->folder, relative, NULL);
  DwStamp stamp;

  if (dw_stamp_take (&stamp, path))
    size->bytes += stamp.size;
}

static gint64
measure_session_folders (const Probe *self)
{
  static const DwWalker walker = { .visit = add_size_cb };
  g_auto (GStrv) folders = dup_session_folders (self);
  FolderSize size = { 0 };

  for (GStrv folder = folders; *folder != NULL; folder++)
    {
      size.folder = *folder;
      dw_files_walk (*folder, &walker, &size);
    }
  return size.bytes;
}

static gboolean
probe_files (const Probe *self, const DwCapturedSession *captured, DwGrowth growth, GError **error)
{
  g_autoptr (DwTraits) traits =
      dw_traits_new (self->agent, dw_unit_get_main (captured->unit)->layout);
  g_auto (DwSessionSize) stored = { 0 };

  if (!dw_session_size_measure (captured->unit, traits, &stored, self->cancellable, error))
    return FALSE;
  if (stored.total_bytes == 0)
    return dw_failure_set (error, DW_FAILURE_DISCOVERY, "discovery_violation: no transcript");

  json_object_set_int_member (self->result, "bytes", stored.total_bytes);
  json_object_set_int_member (self->result, "sidecar_bytes",
                              MAX (measure_session_folders (self) - stored.total_bytes, 0));
  if (growth != DW_GROWTH_UNSEEN)
    json_object_set_string_member (self->result, "growth",
                                   growth == DW_GROWTH_APPENDED ? "appended" : "rewritten");
  return TRUE;
}

static gboolean
measure (const Probe *self, GError **error)
{
  g_autoptr (DwAppendWatch) watch = dw_append_watch_new (dup_session_folders (self));
  g_autoptr (DwCapturedSession) captured = run_once (self, error);
  DwGrowth growth;

  if (captured == NULL)
    return FALSE;

  growth = dw_append_watch_finish (watch, captured->path);
  if (dw_unit_get_main (captured->unit)->layout->format == DW_FORMAT_SQLITE)
    return probe_database (self, captured, error);
  return probe_files (self, captured, growth, error);
}

/* The folder is always the same, since many records repeat its path. What a killed run left there
 * is cleared by the next. */
static gboolean
measure_in_sandbox (Probe *self, GError **error)
{
  g_autofree char *parent = g_build_filename (self->context->config->report_root, "probe", NULL);
  g_autofree char *folder = g_build_filename (parent, self->agent->key, NULL);
  g_autofree char *lock_path = g_strconcat (folder, ".lock", NULL);
  g_autoptr (DwFileLock) lock = NULL;
  gboolean is_measured;

  if (dw_files_make_private_folder (parent, error))
    lock = dw_file_lock_take (lock_path, self->cancellable, error);
  if (lock == NULL ||
      (g_file_test (folder, G_FILE_TEST_EXISTS) && !dw_files_remove_tree (folder, error)))
    return FALSE;

  self->sandbox = dw_sandbox_new (folder, dw_json_get (self->script, "project"), error);
  is_measured = self->sandbox != NULL && measure (self, error);
  g_clear_pointer (&self->sandbox, dw_sandbox_free);
  dw_files_remove_tree (folder, NULL);
  return is_measured;
}

static gboolean
probe (Probe *self, GError **error)
{
  DW_UNTRANSLATED_BLOCK;
  if (!dw_driver_check (self->agent, FALSE, error))
    return FALSE;

  self->installed = dw_installed_new_patiently (self->agent->spec, self->cancellable);
  if (self->installed->program == NULL)
    return dw_failure_set (error, DW_FAILURE_CLI_MISSING, "%s_not_found", self->agent->key);

  json_object_set_string_member (self->result, "version", self->installed->version);
  return measure_in_sandbox (self, error);
}

gboolean
dw_size_probe_run (const DwContext *context, const DwAgent *agent, GCancellable *cancellable,
                   GError **error)
{
  g_auto (Probe) self = { context, agent, cancellable, json_object_new (),
                          dw_bundle_load ("bench/probe.json") };
  g_autofree char *path = dup_result_path (context->config, agent);
  g_autofree char *text = NULL;
  g_autoptr (GError) cause = NULL;

  if (!probe (&self, &cause))
    {
      json_object_set_string_member (self.result, "failure_class",
                                     dw_failure_to_string (dw_failure_from_error (cause)));
      json_object_set_string_member (self.result, "error", cause->message);
    }
  if (g_cancellable_set_error_if_cancelled (cancellable, error))
    return FALSE;

  dw_object_set_time (self.result, "time", dw_time_now ());
  text = dw_object_to_text (self.result);
  return dw_files_write_private (path, text, -1, error);
}

DwJson *
dw_size_probe_load (const DwConfig *config, const DwAgent *agent)
{
  g_autofree char *path = dup_result_path (config, agent);

  return dw_json_load (path, NULL);
}
