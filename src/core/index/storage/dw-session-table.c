#include "index/storage/dw-session-table-private.h"

#include "index/refresh/dw-library-sync-private.h"

static char *
dup_text (sqlite3_stmt *row, int *column)
{
  return g_strdup (dw_sqlite_text (row, (*column)++));
}

static gint64
get_number (sqlite3_stmt *row, int *column)
{
  return sqlite3_column_int64 (row, (*column)++);
}

static GStrv
dup_list (sqlite3_stmt *row, int *column)
{
  DwUnpacker packed = dw_database_unpack (row, (*column)++);
  GPtrArray *strings = g_ptr_array_new ();

  while (dw_unpacker_has_more (&packed))
    g_ptr_array_add (strings, g_strdup (dw_unpack_string (&packed)));
  g_ptr_array_add (strings, NULL);
  return (GStrv) g_ptr_array_free (strings, FALSE);
}

GBytes *
dw_session_pack_list (const char *const *strings)
{
  GString *packed;

  if (strings == NULL || *strings == NULL)
    return NULL;

  for (packed = g_string_new (NULL); *strings != NULL; strings++)
    dw_pack_string (packed, *strings);
  return g_string_free_to_bytes (packed);
}

static void
set_kept (DwSession *session, DwKeptFlags flags)
{
  session->kept = flags != 0;
  session->is_only_mirrored = session->kept && (flags & DW_KEPT_FOR_GOOD) == 0;
}

static void
apply_pending_marks (DwIndex *index, DwSession *session, const char *own_title)
{
  DwLibraryMarks marks = dw_library_sync_get_pending (index, session->agent, session->id);

  session->starred = marks.starred;
  set_kept (session, marks.kept);
  g_free (session->title);
  session->title = g_strdup (marks.name != NULL ? marks.name : own_title);
  g_strfreev (session->tags);
  session->tags = marks.tags != NULL ? g_strdupv ((GStrv) marks.tags) : g_new0 (char *, 1);
}

DwSession *
dw_session_from_row (DwIndex *index, sqlite3_stmt *row)
{
  DwSession *self = dw_session_new (dw_sqlite_text (row, 1));
  char **texts[] = {
    &self->id,          &self->title,          &self->cwd,       &self->project, &self->branch,
    &self->model,       &self->writer_version, &self->machine,   &self->path,    &self->parent_id,
    &self->forked_from, &self->orchestrator,   &self->resume_key
  };
  int column = 2;

  self->reading_id = sqlite3_column_int64 (row, 0);
  for (gsize i = 0; i < G_N_ELEMENTS (texts); i++)
    *texts[i] = dup_text (row, &column);

  self->started_at = get_number (row, &column);
  self->updated_at = get_number (row, &column);
  self->has_tokens = get_number (row, &column) != 0;
  self->tokens.input = get_number (row, &column);
  self->tokens.output = get_number (row, &column);
  self->tokens.cache_read = get_number (row, &column);
  self->tokens.cache_write = get_number (row, &column);
  self->cost = sqlite3_column_double (row, column++);
  self->prompts = (guint) get_number (row, &column);
  self->n_events = (guint) get_number (row, &column);
  self->n_errors = (guint) get_number (row, &column);
  self->n_unreadable = (guint) get_number (row, &column);
  self->n_unread = (guint) get_number (row, &column);
  self->n_images = (guint) get_number (row, &column);
  self->has_failed = get_number (row, &column) != 0;
  self->starred = get_number (row, &column) != 0;
  set_kept (self, (DwKeptFlags) get_number (row, &column));
  self->missing = get_number (row, &column) != 0;
  self->tags = dup_list (row, &column);
  self->tools = dup_list (row, &column);
  self->edited_files = dup_list (row, &column);
  self->n_subagents = (guint) get_number (row, &column);
  if (dw_library_sync_is_pending (index))
    apply_pending_marks (index, self, dw_sqlite_text (row, column));
  return self;
}

DwSession *
dw_session_table_load (DwIndex *index, gint64 reading_id)
{
  sqlite3_stmt *found =
      dw_database_query (index, DW_SESSION_SELECT " WHERE reading_id = ?", "l", reading_id);

  return dw_database_next (index, found) ? dw_session_from_row (index, found) : NULL;
}

void
dw_session_table_store (DwIndex *index, gint64 reading_id, const DwUnit *unit,
                        const DwSession *session)
{
  g_autoptr (GBytes) tools = dw_session_pack_list ((const char *const *) session->tools);
  g_autoptr (GBytes) files = dw_session_pack_list ((const char *const *) session->edited_files);

  dw_database_run (
      index,
      "INSERT OR IGNORE INTO sessions (reading_id, agent, is_listed, is_stand_in, priority,"
      " has_tokens, cost, missing, is_joined, layout) VALUES (?, ?, 0, ?, ?, 0, ?, ?, ?, ?)",
      "lsiidiis", reading_id, session->agent, unit->agent->spec->orchestrator,
      dw_unit_get_main (unit)->layout->priority, DW_COST_UNKNOWN, unit->kept_version != 0,
      unit->fragments != NULL, dw_unit_get_main (unit)->layout->name);
  dw_database_run (
      index,
      "UPDATE sessions SET id = ?, title = ?, own_parent_id = ?, forked_from = ?,"
      " cwd = ?, project = ?, branch = ?, model = ?, writer_version = ?, machine = ?,"
      " path = ?, own_orchestrator = ?, started_at = ?, updated_at = ?, prompts = ?,"
      " n_events = ?, n_errors = ?, n_unreadable = ?, n_unread = ?, tools = ?, edited_files = ?,"
      " resume_key = ?, n_images = ?, has_failed = ? WHERE reading_id = ?",
      "sssssssssssslliiiiibbsiil", session->id, session->title, session->parent_id,
      session->forked_from, session->cwd, session->project, session->branch, session->model,
      session->writer_version, session->machine, session->path, session->orchestrator,
      session->started_at, session->updated_at, session->prompts, session->n_events,
      session->n_errors, session->n_unreadable, session->n_unread, tools, files,
      session->resume_key, session->n_images, session->has_failed, reading_id);
}

#define LIBRARY_STATE_OF_S                                                                         \
  "FROM library_state WHERE library_state.id = s.id AND library_state.agent = s.agent"
#define LABELS_OF_S "FROM labels AS l WHERE l.id = s.id AND coalesce (l.agent, s.agent) = s.agent"

/* An orchestrator's own record of a session stands in only while no agent has one. Nothing here
 * may depend on the order in which units were read. */
void
dw_session_relist (DwIndex *index, const char *id)
{
  dw_database_run (
      index,
      "UPDATE sessions AS s SET"
      " is_listed = NOT is_overhead AND"
      " reading_id = (SELECT reading_id FROM sessions AS o WHERE o.id = s.id AND "
      "o.agent = s.agent AND o.reading_id > 0"
      "   ORDER BY is_joined DESC, " DW_SESSION_RANK " LIMIT 1)"
      "  AND NOT (is_stand_in AND EXISTS (SELECT 1 FROM sessions AS o WHERE o.id = s.id"
      "   AND NOT o.is_stand_in AND o.reading_id > 0)),"
      " (starred, kept, name, tags) = (SELECT total (starred) > 0, coalesce (kept, 0), name,"
      "  tags " LIBRARY_STATE_OF_S "),"
      " label = coalesce ((SELECT l.title " LABELS_OF_S " AND l.title IS NOT NULL"
      "   ORDER BY l.orchestrator IS NULL, l.source, l.rowid DESC),"
      "  (SELECT label " LIBRARY_STATE_OF_S ")),"
      " orchestrator = coalesce ((SELECT min (l.orchestrator) " LABELS_OF_S "), own_orchestrator),"
      " parent_id = coalesce (own_parent_id, (SELECT l.parent_id " LABELS_OF_S
      "   AND l.parent_id != s.id AND s.forked_from IS NULL ORDER BY (SELECT started_at"
      "   FROM sessions AS p WHERE p.reading_id = l.reading_id), l.parent_id))"
      " WHERE id = ?",
      "s", id);
}
