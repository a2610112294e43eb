#include "index/refresh/dw-auto-keep.h"

#include "index/dw-catalog.h"
#include "index/refresh/dw-library-sync-private.h"
#include "index/storage/dw-session-table-private.h"
#include "library/dw-annotations.h"
#include "library/dw-archive.h"

#include <glib/gi18n.h>
#include <string.h>

#define REPORT_INTERVAL (200 * G_TIME_SPAN_MILLISECOND)

#define WITH_FAMILY(heads)                                                                         \
  "WITH RECURSIVE family (agent, id) AS (" heads " UNION SELECT c.agent, c.id FROM family AS f"    \
  " JOIN sessions AS c ON c.parent_id = f.id AND c.agent = f.agent AND c.is_listed) "

/* A joined session has no unit, and is kept as its fragments. */
#define CANDIDATES(from)                                                                           \
  "SELECT s.reading_id, s.agent || ':' || s.id, u.identity, u.stamp, u.watched, u.root, u.key,"    \
  " u.member, NOT s.is_listed FROM " from                                                          \
  " CROSS JOIN units AS u ON u.reading_id = s.reading_id WHERE NOT s.missing AND (s.is_listed OR"  \
  " s.reading_id IN (SELECT fragment_id FROM fragments)) ORDER BY s.updated_at"

#define OF_FAMILY CANDIDATES ("family CROSS JOIN sessions AS s USING (agent, id)")

typedef struct
{
  gint64 reading_id;
  gint64 signature;
  gboolean is_new;
  gboolean is_fragment;
} Task;

static sqlite3_stmt *
query_candidates (DwIndex *index, const DwKeepOptions *options)
{
  if (options->scope == DW_KEEP_FAMILY)
    return dw_database_query (index, WITH_FAMILY ("SELECT ?, ?") OF_FAMILY, "ss",
                              options->session->agent, options->session->id);
  if (options->scope == DW_KEEP_ALL || index->context->config->keep_all)
    return dw_database_query (index, CANDIDATES ("sessions AS s"), "");
  return dw_database_query (
      index, WITH_FAMILY ("SELECT agent, id FROM library_state WHERE starred OR kept") OF_FAMILY,
      "");
}

static gint64
get_signature (sqlite3_stmt *row)
{
  DwUnpacker watched = dw_database_unpack (row, 4);
  gint64 state[] = { sqlite3_column_int64 (row, 2), sqlite3_column_int64 (row, 3) };

  return (gint64) dw_hash (watched.at, watched.at != NULL ? (gsize) (watched.end - watched.at) : 0,
                           dw_hash (state, sizeof state, 0));
}

/* From the columns root, key and member. */
static DwArchiveAddress
get_address (sqlite3_stmt *row, int first)
{
  return (DwArchiveAddress){ dw_sqlite_text (row, first), dw_sqlite_text (row, first + 1),
                             dw_sqlite_text (row, first + 2) };
}

static gboolean
is_due (const DwArchiveVersion *latest, gint64 signature, DwKeepScope scope)
{
  return latest == NULL || latest->signature != signature || scope == DW_KEEP_FAMILY ||
         (scope == DW_KEEP_ALL && !latest->is_checked);
}

/* Tasks, oldest session first: those are the next that an agent deletes. */
static GArray *
plan (DwIndex *index, DwArchive *archive, const DwKeepOptions *options, GError **error)
{
  g_autoptr (GHashTable) kept = dw_archive_list (archive, error);
  g_autoptr (GArray) tasks = g_array_new (FALSE, FALSE, sizeof (Task));
  sqlite3_stmt *rows;

  if (kept == NULL)
    return NULL;

  dw_database_begin (index);
  rows = query_candidates (index, options);
  while (dw_database_next (index, rows))
    {
      GPtrArray *versions = g_hash_table_lookup (kept, dw_sqlite_text (rows, 1));
      Task task = { sqlite3_column_int64 (rows, 0), get_signature (rows), versions == NULL,
                    sqlite3_column_int (rows, 8) };
      DwArchiveAddress address = get_address (rows, 5);

      if (is_due (versions != NULL
                      ? dw_archive_versions_get_previous (versions, &address, task.is_fragment)
                      : NULL,
                  task.signature, options->scope))
        g_array_append_val (tasks, task);
    }
  return dw_database_end (index, error) ? g_steal_pointer (&tasks) : NULL;
}

/* NULL, with no error, if another refresh has replaced the reading. That one then keeps the
 * session. */
static DwSession *
load_reading (DwIndex *index, gint64 reading_id, GPtrArray *sources, char **label, GError **error)
{
  g_autoptr (DwSession) session = NULL;
  sqlite3_stmt *found;

  dw_database_begin (index);
  session = dw_session_table_load (index, reading_id);
  found = dw_database_query (
      index,
      "SELECT sources, label FROM readings JOIN sessions USING (reading_id) WHERE reading_id = ?",
      "l", reading_id);
  if (dw_database_next (index, found))
    {
      for (DwUnpacker packed = dw_database_unpack (found, 0); dw_unpacker_has_more (&packed);)
        {
          DwSource *source = g_new0 (DwSource, 1);

          source->path = g_strdup (dw_unpack_string (&packed));
          source->format = (DwFormat) dw_unpack_number (&packed);
          g_ptr_array_add (sources, source);
        }
      *label = g_strdup (dw_sqlite_text (found, 1));
    }
  return dw_database_end (index, error) ? g_steal_pointer (&session) : NULL;
}

static void
run_task (DwIndex *index, DwArchive *archive, const Task *task, DwKeepScope scope,
          GCancellable *cancellable, GError **error)
{
  g_autoptr (GPtrArray) sources = g_ptr_array_new_with_free_func ((GDestroyNotify) dw_source_free);
  g_autofree char *label = NULL;
  g_autoptr (DwSession) session = load_reading (index, task->reading_id, sources, &label, error);
  g_autoptr (DwUnit) unit = NULL;
  DwKeepRequest request;

  /* A file that has just gone, or whose disk is not mounted, is an error only if it was named. */
  if (session != NULL)
    unit = dw_index_get_unit (index, session, scope == DW_KEEP_FAMILY ? error : NULL);
  if (unit == NULL || unit->kept_version != 0)
    return;

  request = (DwKeepRequest){
    session, unit, sources, task->signature, scope != DW_KEEP_WANTED, label, task->is_fragment
  };
  dw_archive_keep (archive, &request, cancellable, error);
}

static gboolean
run_tasks (DwIndex *index, DwArchive *archive, GArray *tasks, const DwKeepOptions *options,
           GCancellable *cancellable, GError **error)
{
  g_autoptr (GError) first = NULL;
  gint64 next_report = 0;
  guint n_failed = 0;

  for (guint i = 0; i < tasks->len && !g_cancellable_is_cancelled (cancellable); i++)
    {
      g_autoptr (GError) failure = NULL;

      run_task (index, archive, &g_array_index (tasks, Task, i), options->scope, cancellable,
                &failure);
      if (dw_archive_has_failed (archive))
        {
          g_propagate_error (error, g_steal_pointer (&failure));
          return FALSE;
        }
      if (failure != NULL && n_failed++ == 0)
        first = g_steal_pointer (&failure);
      if (options->progress != NULL &&
          (g_get_monotonic_time () >= next_report || i + 1 == tasks->len))
        {
          options->progress (i + 1, tasks->len, options->data);
          next_report = g_get_monotonic_time () + REPORT_INTERVAL;
        }
    }

  if (!dw_archive_commit (archive, error) ||
      g_cancellable_set_error_if_cancelled (cancellable, error))
    return FALSE;
  if (first != NULL)
    g_propagate_prefixed_error (error, g_steal_pointer (&first),
                                ngettext ("%u session could not be kept: ",
                                          "%u sessions could not be kept. The first: ", n_failed),
                                n_failed);
  return n_failed == 0;
}

static gboolean
adds_copies (GArray *tasks)
{
  for (guint i = 0; i < tasks->len; i++)
    if (g_array_index (tasks, Task, i).is_new)
      return TRUE;
  return FALSE;
}

static DwArchive *
lock_archive (DwIndex *index, const DwKeepOptions *options, GCancellable *cancellable,
              GError **error)
{
  g_autoptr (GCancellable) at_once = g_cancellable_new ();
  g_autoptr (GError) cause = NULL;
  DwArchive *archive;

  if (!options->never_wait)
    return dw_archive_open_to_write (index->context, cancellable, error);

  g_cancellable_cancel (at_once);
  archive = dw_archive_open_to_write (index->context, at_once, &cause);
  if (archive == NULL && !g_error_matches (cause, G_IO_ERROR, G_IO_ERROR_CANCELLED))
    g_propagate_error (error, g_steal_pointer (&cause));
  return archive;
}

/* The plan is made twice: first with no lock, because mostly there is nothing to do, and then with
 * it, because a session may have been forgotten in between. Returns whether it took the lock. */
static gboolean
keep_once (DwIndex *index, const DwKeepOptions *options, GCancellable *cancellable, GError **error)
{
  g_autoptr (DwArchive) archive = dw_archive_open (index->context, error);
  g_autoptr (GArray) tasks = archive != NULL ? plan (index, archive, options, error) : NULL;
  gboolean succeeded;

  if (tasks == NULL || tasks->len == 0)
    return FALSE;

  g_clear_pointer (&tasks, g_array_unref);
  dw_archive_free (archive);
  archive = lock_archive (index, options, cancellable, error);
  tasks = archive != NULL ? plan (index, archive, options, error) : NULL;
  if (tasks == NULL)
    return FALSE;

  succeeded = run_tasks (index, archive, tasks, options, cancellable, error);
  g_clear_pointer (&archive, dw_archive_free);
  if (adds_copies (tasks) && !g_cancellable_is_cancelled (cancellable))
    dw_library_sync_apply (index, FALSE, succeeded ? error : NULL);
  return TRUE;
}

static DwStamp
stamp_annotations (DwIndex *index)
{
  g_autofree char *path = dw_annotations_dup_path (index->context->config);
  DwStamp stamp = { 0 };

  dw_stamp_take (&stamp, path);
  return stamp;
}

/* A star that was set during a run found the copies locked, so another run follows for it. */
gboolean
dw_auto_keep_run (DwIndex *index, const DwKeepOptions *options, GCancellable *cancellable,
                  GError **error)
{
  GError *failure = NULL;
  DwKeepOptions next;
  DwStamp before;

  g_return_val_if_fail (index != NULL && options != NULL, FALSE);

  next = *options;
  before = stamp_annotations (index);
  while (keep_once (index, &next, cancellable, &failure) && failure == NULL)
    {
      DwStamp after = stamp_annotations (index);

      if (dw_stamp_equal (&before, &after) || !dw_library_sync_apply (index, FALSE, &failure))
        break;
      before = after;
      next.scope = DW_KEEP_WANTED;
    }
  if (failure == NULL)
    return TRUE;

  g_propagate_error (error, failure);
  return FALSE;
}

GPtrArray *
dw_auto_keep_list_family (DwIndex *index, const DwSession *session, GError **error)
{
  g_autoptr (GPtrArray) family = g_ptr_array_new_with_free_func ((GDestroyNotify) dw_session_unref);
  sqlite3_stmt *rows;

  g_return_val_if_fail (index != NULL && session != NULL, NULL);

  g_ptr_array_add (family, dw_session_ref ((DwSession *) session));
  dw_database_begin (index);
  rows =
      dw_database_query (index,
                         WITH_FAMILY ("SELECT ?1, ?2") DW_SESSION_SELECT
                         " WHERE is_listed AND id != ?2 AND (agent, id) IN (SELECT * FROM family)",
                         "ss", session->agent, session->id);
  while (dw_database_next (index, rows))
    g_ptr_array_add (family, dw_session_from_row (index, rows));
  return dw_database_end (index, error) ? g_steal_pointer (&family) : NULL;
}

gboolean
dw_auto_keep_choose_versions (DwIndex *index, const DwSession *session, GPtrArray *versions,
                              GPtrArray *chosen, GError **error)
{
  guint n_before = chosen->len;
  sqlite3_stmt *rows;

  dw_database_begin (index);
  rows = dw_database_query (index,
                            "SELECT root, key, member FROM sessions AS s JOIN fragments"
                            " USING (reading_id) JOIN units AS u ON u.reading_id = fragment_id"
                            " WHERE s.id = ? AND s.agent = ? ORDER BY position DESC",
                            "ss", session->id, session->agent);
  while (dw_database_next (index, rows))
    {
      DwArchiveAddress address = get_address (rows, 0);
      const DwArchiveVersion *version = dw_archive_versions_get_fullest_from (versions, &address);

      if (version != NULL)
        g_ptr_array_add (chosen, (gpointer) version);
    }

  if (chosen->len == n_before)
    g_ptr_array_add (chosen, (gpointer) dw_archive_versions_get_fullest (versions));
  return dw_database_end (index, error);
}
