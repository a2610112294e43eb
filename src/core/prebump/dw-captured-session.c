#include "prebump/dw-captured-session.h"

#include "agents/dw-discovery.h"
#include "base/dw-glob.h"
#include "base/dw-sqlite.h"
#include "base/dw-time.h"
#include "check/dw-prebump-result.h"
#include "fingerprint/dw-fingerprint.h"
#include "os/dw-files.h"
#include "os/dw-system.h"
#include "pass/dw-pass.h"
#include "records/dw-quiet-database.h"

#include <glib/gstdio.h>
#include <stdlib.h>
#include <string.h>

/* File times are coarser than the clock. */
#define CLOCK_SLACK_MS 2000
#define BUSY_MS 5000
#define MAX_STRAY_SIZE ((gint64) 16 * 1024 * 1024)

typedef struct
{
  DwCapturedSession *captured;
  const char *marker;
} Inspection;

typedef struct
{
  const DwDriverRun *run;
  const DwPrebumpSpec *settings;
  char *found;
} StraySearch;

static void
record_cb (gpointer data, const DwRecord *record)
{
  const Inspection *inspection = data;
  const char *marker = inspection->marker;
  const char *type = dw_json_string (record->json, "type");

  if (type != NULL)
    g_hash_table_add (inspection->captured->types, g_strdup (type));
  if (dw_memory_find (record->text, record->length, marker) != NULL)
    inspection->captured->has_marker = TRUE;
}

static void
bad_record_cb (gpointer data, const DwRecord *record, const GError *error)
{
  const Inspection *inspection = data;

  inspection->captured->n_bad_records++;
}

static DwCapturedSession *
captured_session_new (DwUnit *unit)
{
  DwCapturedSession *self = g_new0 (DwCapturedSession, 1);

  self->unit = dw_unit_ref (unit);
  self->path = g_build_filename (unit->root, dw_unit_get_main (unit)->path, NULL);
  self->fingerprint = dw_fingerprint_new (unit->agent->spec->fingerprint, NULL);
  self->types = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL);
  return self;
}

void
dw_captured_session_free (DwCapturedSession *self)
{
  g_clear_pointer (&self->loaded, dw_memory_session_free);
  dw_unit_unref (self->unit);
  g_free (self->path);
  dw_fingerprint_free (self->fingerprint);
  g_hash_table_unref (self->types);
  g_free (self);
}

const DwSession *
dw_captured_session_get_session (const DwCapturedSession *self)
{
  return self != NULL && self->loaded != NULL ? self->loaded->reading->session : NULL;
}

static DwCapturedSession *
read_session (DwUnit *unit, const DwDriverRun *run, GCancellable *cancellable, GError **error)
{
  g_autoptr (DwCapturedSession) self = captured_session_new (unit);
  Inspection inspection = { self, run->marker };
  DwObserver observers[] = {
    { record_cb, bad_record_cb, NULL, &inspection },
  };

  self->loaded =
      dw_memory_session_new (unit, observers, G_N_ELEMENTS (observers), cancellable, error);
  if (self->loaded == NULL)
    return NULL;

  dw_fingerprint_free (self->fingerprint);
  self->fingerprint = g_steal_pointer (&self->loaded->reading->fingerprint);
  for (guint i = 0; i < self->loaded->events->len; i++)
    {
      const DwEvent *event = self->loaded->events->pdata[i];
      const char *text = event->fields[DW_FIELD_TEXT];

      self->has_marker |= text != NULL && strstr (text, run->marker) != NULL;
    }
  return g_steal_pointer (&self);
}

/* A store that the new build wrote and the reader cannot even list has drifted. */
static DwCapturedSession *
read_broken_container (DwUnit *unit, const GError *cause)
{
  DwCapturedSession *self = captured_session_new (unit);
  DwObserver observer = dw_fingerprint_observe (self->fingerprint);

  observer.bad_source (observer.data, dw_unit_get_main (unit)->layout->name, self->path, cause);
  return self;
}

static gboolean
is_recent (const DwUnit *unit, const DwDriverRun *run)
{
  gint64 changed_at = unit->changed_at;

  for (guint i = 0; unit->member == NULL && i < unit->files->len; i++)
    changed_at = MAX (changed_at, dw_stamp_get_time (&((DwFile *) unit->files->pdata[i])->stamp));
  return changed_at == DW_TIME_UNKNOWN || changed_at >= run->started_at - CLOCK_SLACK_MS;
}

/* In the user's real home, reading every session would take far too long. */
static gboolean
is_candidate (const DwUnit *unit, const DwDriverRun *run)
{
  return !run->in_real_home || is_recent (unit, run);
}

static gboolean
read_unit (GPtrArray *found, DwUnit *unit, const DwDriverRun *run, GCancellable *cancellable,
           GError **error)
{
  g_autoptr (GError) cause = NULL;
  g_autoptr (GPtrArray) members = NULL;

  if (!is_candidate (unit, run))
    return TRUE;

  if (unit->member != NULL || dw_unit_get_main (unit)->layout->role == DW_ROLE_SESSION)
    {
      DwCapturedSession *captured = read_session (unit, run, cancellable, error);

      if (captured != NULL)
        g_ptr_array_add (found, captured);
      return captured != NULL;
    }

  if (dw_unit_get_main (unit)->layout->role == DW_ROLE_CONTAINER)
    members = dw_discover_members (unit, &cause);
  if (cause != NULL)
    g_ptr_array_add (found, read_broken_container (unit, cause));

  for (guint i = 0; members != NULL && i < members->len; i++)
    if (!read_unit (found, members->pdata[i], run, cancellable, error))
      return FALSE;
  return TRUE;
}

static gboolean
has_own_id (const DwCapturedSession *self, const DwDriverRun *run)
{
  const DwSession *session = dw_captured_session_get_session (self);

  return strstr (self->path, run->session_id) != NULL ||
         (session != NULL && g_strcmp0 (session->id, run->session_id) == 0);
}

/* Agents also write warm-up sessions and second copies, so the likeliest is taken. */
static int
compare_likelihood (gconstpointer a, gconstpointer b, gpointer run)
{
  const DwCapturedSession *both[] = { *(DwCapturedSession *const *) a,
                                      *(DwCapturedSession *const *) b };
  gint64 scores[2][5];

  for (int i = 0; i < 2; i++)
    {
      const DwSession *session = dw_captured_session_get_session (both[i]);

      scores[i][0] = both[i]->has_marker + has_own_id (both[i], run);
      scores[i][1] =
          session != NULL && both[i]->loaded->reading->is_listed && session->parent_id == NULL;
      scores[i][2] = dw_unit_get_main (both[i]->unit)->layout->priority;
      scores[i][3] = session != NULL ? session->updated_at : 0;
      scores[i][4] = both[i]->unit->changed_at;
    }

  for (gsize i = 0; i < G_N_ELEMENTS (scores[0]); i++)
    if (scores[0][i] != scores[1][i])
      return scores[0][i] > scores[1][i] ? -1 : 1;
  return 0;
}

/* Whether @path, below the run's home, is where "discover_session" says that sessions are. */
static gboolean
is_in_place (const DwPrebumpSpec *settings, const DwHome *home, const char *path)
{
  for (const char *const *root = settings->discover_session.roots; *root != NULL; root++)
    {
      g_autofree char *expanded = dw_home_expand (home, *root);
      g_autofree char *folder =
          expanded != NULL ? g_canonicalize_filename (expanded, home->path) : NULL;
      g_autofree char *real_folder = folder != NULL ? dw_path_resolve (folder) : NULL;
      g_autofree char *real_path = dw_path_resolve (path);
      const char *below = real_folder != NULL && real_path != NULL
                              ? dw_path_get_below (real_path, real_folder)
                              : NULL;

      for (const char *const *glob = settings->discover_session.globs;
           below != NULL && *glob != NULL; glob++)
        if (dw_glob_match (*glob, below, NULL))
          return TRUE;
    }
  return FALSE;
}

static void
visit_stray_cb (const char *relative, gpointer data)
{
  StraySearch *search = data;
  const DwDriverRun *run = search->run;
  g_autofree char *path = g_build_filename (run->home->path, relative, NULL);
  g_autofree char *text = NULL;
  DwStamp stamp;
  gsize size;

  if (search->found != NULL || !dw_stamp_take (&stamp, path) || stamp.size > MAX_STRAY_SIZE)
    return;

  if (is_in_place (search->settings, run->home, path) ||
      strstr (relative, run->session_id) != NULL ||
      (g_file_get_contents (path, &text, &size, NULL) &&
       dw_memory_find (text, size, run->prompt) != NULL))
    search->found = g_strdup (relative);
}

static gboolean
enter_stray_cb (const char *folder, gpointer data)
{
  const StraySearch *search = data;
  g_autofree char *path = g_build_filename (search->run->home->path, folder, NULL);

  return !g_str_equal (folder, ".cache") && !g_file_test (path, G_FILE_TEST_IS_SYMLINK);
}

static gboolean
explain_absence (const DwAgent *agent, const DwDriverRun *run, GError **error)
{
  static const DwWalker walker = { enter_stray_cb, visit_stray_cb, NULL };
  StraySearch search = { run, agent->spec->prebump };
  g_autofree char *stray = NULL;

  if (!run->in_real_home)
    dw_files_walk (run->home->path, &walker, &search);

  stray = search.found;
  if (stray != NULL)
    return dw_failure_set (error, DW_FAILURE_DISCOVERY,
                           "discovery_violation: the run is in %s, where no session is looked for",
                           stray);
  if (dw_output_asks_to_sign_in (run->process->err) && !run->uses_stub)
    return dw_failure_set (error, DW_FAILURE_AUTH, "no_session_produced");
  return dw_failure_set (error, DW_FAILURE_DRIVER, "no_session_produced");
}

static gboolean
check_ownership (const DwCapturedSession *self, const DwDriverRun *run, GError **error)
{
  const DwAgent *agent = self->unit->agent;
  DwKnownBy known_by = agent->spec->prebump->driver->known_by;

  /* In a sandbox, a store that cannot be listed is this run's all the same. */
  if (self->loaded == NULL && !run->in_real_home)
    return TRUE;

  if (known_by == DW_KNOWN_BY_SESSION_ID && !has_own_id (self, run))
    return dw_failure_set (error, DW_FAILURE_DRIVER, "%s_no_run_session", agent->key);
  if (!self->has_marker && !has_own_id (self, run) &&
      (run->in_real_home || known_by == DW_KNOWN_BY_MARKER))
    return dw_failure_set (error, DW_FAILURE_DRIVER, "%s_marker_missing", agent->key);
  return TRUE;
}

static GPtrArray *
read_all (const DwDiscovery *discovery, const DwDriverRun *run, GCancellable *cancellable,
          GError **error)
{
  g_autoptr (GPtrArray) found =
      g_ptr_array_new_with_free_func ((GDestroyNotify) dw_captured_session_free);

  for (guint i = 0; i < discovery->units->len; i++)
    if (!read_unit (found, discovery->units->pdata[i], run, cancellable, error))
      return NULL;

  g_ptr_array_sort_with_data (found, compare_likelihood, (gpointer) run);
  return g_steal_pointer (&found);
}

/* The user's "extra_roots" and absolute roots would lead out of the sandbox, to their sessions. */
static void
discover (DwDiscovery *discovery, const DwAgent *agent, const DwDriverRun *run)
{
  g_auto (GStrv) roots = dw_agent_dup_roots (agent, run->home, TRUE);

  for (GStrv root = roots; *root != NULL; root++)
    if (run->in_real_home || dw_path_get_below (*root, run->home->path) != NULL)
      dw_discover_root (discovery, agent, *root, NULL);
}

DwCapturedSession *
dw_captured_session_find (const DwAgent *agent, const DwDriverRun *run, GCancellable *cancellable,
                          GError **error)
{
  g_autoptr (DwDiscovery) discovery = dw_discovery_new ();
  g_autoptr (GPtrArray) found = NULL;

  discover (discovery, agent, run);
  found = read_all (discovery, run, cancellable, error);
  if (found == NULL || (found->len == 0 && !explain_absence (agent, run, error)) ||
      !check_ownership (found->pdata[0], run, error))
    return NULL;
  return g_ptr_array_steal_index (found, 0);
}

gboolean
dw_captured_session_check_contract (const DwCapturedSession *self, const DwDriverRun *run,
                                    GError **error)
{
  const DwPrebumpSpec *settings = self->unit->agent->spec->prebump;
  const char *const *types = settings->discover_session.required_types;
  const char *below = dw_path_get_below (self->path, run->home->path);
  const char *name = below != NULL ? below : self->path;

  if (!is_in_place (settings, run->home, self->path))
    return dw_failure_set (error, DW_FAILURE_DISCOVERY,
                           "discovery_violation: %s fits none of the expected roots and globs",
                           name);
  if (types[0] != NULL && self->n_bad_records > 0)
    return dw_failure_set (error, DW_FAILURE_DISCOVERY,
                           "discovery_violation: %s has lines that are not JSON", name);

  for (const char *const *type = types; *type != NULL; type++)
    if (!g_hash_table_contains (self->types, *type))
      return dw_failure_set (error, DW_FAILURE_DISCOVERY,
                             "discovery_violation: %s has no record of type %s", name, *type);
  return TRUE;
}

/* This takes in the write-ahead log, whose checksums would not survive masking. */
static gboolean
copy_database (const char *from, const char *to)
{
  g_autoptr (sqlite3) db = dw_quiet_database_open (from, NULL);
  g_autoptr (sqlite3_stmt) vacuum =
      db != NULL ? dw_sqlite_prepare (db, "VACUUM INTO ?1", NULL) : NULL;

  if (vacuum == NULL || !dw_files_write_private (to, "", 0, NULL))
    return FALSE;

  dw_sqlite_bind (vacuum, "s", to);
  return dw_sqlite_run (vacuum, NULL);
}

/* Some agents keep their logins beside their sessions. */
static gboolean
empty_other_tables (const char *path, const DwTableSpec *kept, GError **error)
{
  static const char list[] = "SELECT name, printf ('DELETE FROM \"%w\";', name) FROM sqlite_schema"
                             " WHERE type = 'table' AND rootpage > 0";
  g_autoptr (sqlite3) db = dw_sqlite_open (path, SQLITE_OPEN_READWRITE, BUSY_MS, error);
  g_autoptr (sqlite3_stmt) tables = db != NULL ? dw_sqlite_prepare (db, list, error) : NULL;
  g_autoptr (GString) script = g_string_new ("PRAGMA synchronous = OFF; BEGIN;");

  if (tables == NULL)
    return FALSE;

  while (dw_sqlite_next (tables, NULL))
    if (dw_table_spec_find (kept, dw_sqlite_text (tables, 0)) == NULL)
      g_string_append (script, dw_sqlite_text (tables, 1));

  sqlite3_db_config (db, SQLITE_DBCONFIG_ENABLE_TRIGGER, 0, NULL);
  return dw_sqlite_exec (db, g_string_append (script, "COMMIT; VACUUM")->str, error);
}

static gboolean
copy_source (const DwUnit *unit, const char *path, const char *root, GError **error)
{
  const DwLayout *layout = dw_agent_match_layout (unit->agent, path, NULL);
  g_autofree char *from = g_build_filename (unit->root, path, NULL);
  g_autofree char *to = g_build_filename (root, path, NULL);
  g_autofree char *data = NULL;
  gsize size;

  if (!g_file_test (from, G_FILE_TEST_IS_REGULAR) || g_file_test (to, G_FILE_TEST_EXISTS))
    return TRUE;

  if (layout == NULL || layout->format != DW_FORMAT_SQLITE || !copy_database (from, to))
    return g_file_get_contents (from, &data, &size, error) &&
           dw_files_write_private (to, data, (gssize) size, error);

  if (empty_other_tables (to, layout->tables, error))
    return TRUE;

  g_unlink (to);
  return FALSE;
}

/* Copies the unit's files, and the further @sources that its reader opened, to the same places
 * below @root. @sources may be NULL. In a database only the session tables keep their rows. */
static gboolean
copy_session (const DwUnit *unit, const GPtrArray *sources, const char *root, GError **error)
{
  for (guint i = 0; i < unit->files->len; i++)
    if (!copy_source (unit, ((const DwFile *) unit->files->pdata[i])->path, root, error))
      return FALSE;

  for (guint i = 0; sources != NULL && i < sources->len; i++)
    if (!copy_source (unit, ((const DwSource *) sources->pdata[i])->path, root, error))
      return FALSE;
  return TRUE;
}

DwCapturedSession *
dw_captured_session_keep (const DwCapturedSession *self, const DwDriverRun *run, const char *folder,
                          GCancellable *cancellable, GError **error)
{
  g_autofree char *root =
      g_build_filename (folder, dw_path_get_below (self->unit->root, run->home->path), NULL);
  g_autoptr (DwDiscovery) discovery = dw_discovery_new ();
  g_autoptr (GPtrArray) found = NULL;
  gboolean is_copied = copy_session (
      self->unit, self->loaded != NULL ? self->loaded->reading->sources : NULL, root, error);

  dw_secrets_mask_files (run->secrets, folder);
  if (!is_copied)
    return NULL;

  dw_discover_root (discovery, self->unit->agent, root, NULL);
  found = read_all (discovery, run, cancellable, error);
  if (found != NULL && found->len == 0)
    dw_failure_set (error, DW_FAILURE_DRIVER, "driver_exception: the copy in %s has no session",
                    root);
  return found != NULL && found->len > 0 ? g_ptr_array_steal_index (found, 0) : NULL;
}
