/* The reader's way to its sources, and the observers' view of them. */
#include "base/dw-zstd.h"
#include "pass/dw-pass-private.h"
#include "records/dw-records.h"

#include <glib/gi18n.h>
#include <string.h>

#define MAX_PROBLEMS 20

struct DwRecordIter
{
  DwPass *pass;
  DwRecords *records;
  DwFormat format;
  DwOpenFlags flags;
  const char *stream;
  char *path; /* Absolute. */
  guint32 source;
  gboolean is_log;
  gboolean is_at_end;
  GInputStream *frames;  /* For a compressed log, what @records reads. */
  gboolean was_observed; /* Only the fingerprint has yet to see its records. */
  gboolean is_done;
  GArray *values; /* The current record, mapped. */
};

static char *
absolute_path (DwPass *self, const char *path)
{
  DwStore *store = self->unit->store;
  g_autofree char *root = store->dup_root != NULL ? store->dup_root (store, path) : NULL;

  return g_build_filename (root != NULL ? root : self->unit->root, path, NULL);
}

/* Paths come from records, and records are not to be trusted. */
static gboolean
stays_below_root (const char *path)
{
  if (path == NULL || *path == '/')
    return FALSE;

  for (const char *dots = path; (dots = strstr (dots, "..")) != NULL; dots++)
    if ((dots == path || strchr ("/\\", dots[-1]) != NULL) && strchr ("/\\", dots[2]) != NULL)
      return FALSE;
  return TRUE;
}

guint32
dw_pass_use_source (DwPass *self, const char *path, DwFormat format, DwOpenFlags flags)
{
  GPtrArray *sources = self->reading->sources;
  DwSource *source;
  gpointer position;

  if (g_hash_table_lookup_extended (self->source_positions, path, NULL, &position))
    {
      source = sources->pdata[GPOINTER_TO_UINT (position)];
      /* In a database it is single tables that are borrowed. */
      source->flags = (source->flags & flags) |
                      (format == DW_FORMAT_SQLITE ? (source->flags | flags) & DW_OPEN_BORROWED : 0);
      return GPOINTER_TO_UINT (position);
    }

  source = g_new0 (DwSource, 1);
  source->path = g_strdup (path);
  source->format = format;
  source->flags = flags;
  dw_unit_stamp (self->unit, path, format, &source->stamp);
  g_hash_table_insert (self->source_positions, source->path, GUINT_TO_POINTER (sources->len));
  g_ptr_array_add (sources, source);
  return sources->len - 1;
}

void
dw_pass_keep_problem (DwPass *self, const char *path, guint line, const char *message)
{
  if (self->reading->problems->len < MAX_PROBLEMS)
    g_ptr_array_add (self->reading->problems, dw_problem_new (path, line, message));
}

static void
fingerprint_record (DwPass *self, const DwRecord *record)
{
  const DwJsonTracer *tracer;

  if (self->fingerprinter.record == NULL || dw_pass_is_before_log (self))
    return;

  tracer = dw_json_set_tracer (NULL);
  self->fingerprinter.record (self->fingerprinter.data, record);
  dw_pass_collect_unread (self, record);
  dw_json_set_tracer (tracer);
}

static void
observe_record (DwPass *self, const DwRecord *record)
{
  for (guint i = 0; i < self->options.n_observers && !dw_pass_is_before_log (self); i++)
    if (self->options.observers[i].record != NULL)
      self->options.observers[i].record (self->options.observers[i].data, record);
}

static void
report_record (DwPass *self, const DwRecord *record, const GError *error)
{
  if (dw_pass_is_before_log (self))
    return;

  self->reading->session->n_unreadable++;
  dw_pass_keep_problem (self, record->path, record->place.line, error->message);
  if (self->fingerprinter.bad_record != NULL)
    self->fingerprinter.bad_record (self->fingerprinter.data, record, error);
  for (guint i = 0; i < self->options.n_observers; i++)
    if (self->options.observers[i].bad_record != NULL)
      self->options.observers[i].bad_record (self->options.observers[i].data, record, error);
}

/* Whether the content could not be had, as opposed to being other than the reader expects. */
static gboolean
is_access_error (const GError *error, DwFormat format)
{
  if (error->domain != G_IO_ERROR)
    return FALSE;
  if (format == DW_FORMAT_SQLITE)
    return error->code != G_IO_ERROR_FAILED;
  return error->code != G_IO_ERROR_INVALID_DATA && error->code != G_IO_ERROR_PARTIAL_INPUT &&
         error->code != G_IO_ERROR_MESSAGE_TOO_LARGE && error->code != G_IO_ERROR_NOT_REGULAR_FILE;
}

static void
report_source (DwPass *self, const char *stream, const char *path, DwFormat format,
               const GError *error)
{
  if (g_error_matches (error, G_IO_ERROR, G_IO_ERROR_NOT_FOUND) ||
      g_error_matches (error, G_IO_ERROR, G_IO_ERROR_NOT_DIRECTORY) || self->failure != NULL)
    return;

  if (g_error_matches (error, G_IO_ERROR, G_IO_ERROR_BUSY))
    {
      self->failure = g_error_copy (error);
      return;
    }

  if (self->reading->source_error == NULL && is_access_error (error, format))
    self->reading->source_error = dw_problem_new (path, 0, error->message);
  self->is_cut_short = TRUE;
  self->reading->session->n_unreadable++;
  dw_pass_keep_problem (self, path, 0, error->message);
  if (self->fingerprinter.bad_source != NULL)
    self->fingerprinter.bad_source (self->fingerprinter.data, g_intern_string (stream), path,
                                    error);
  for (guint i = 0; i < self->options.n_observers; i++)
    if (self->options.observers[i].bad_source != NULL)
      self->options.observers[i].bad_source (self->options.observers[i].data,
                                             g_intern_string (stream), path, error);
}

static void
report_path (DwPass *self, const char *stream, const char *path, DwFormat format,
             const GError *error)
{
  g_autofree char *absolute = absolute_path (self, path);

  report_source (self, stream, absolute, format, error);
}

static DwRecordIter *
iter_new (DwPass *self, DwRecords *records, guint32 source, const char *stream, DwFormat format,
          DwOpenFlags flags)
{
  DwRecordIter *iter = g_new0 (DwRecordIter, 1);

  iter->pass = self;
  iter->records = records;
  iter->format = format;
  iter->flags = flags;
  iter->stream = g_intern_string (stream);
  iter->path = absolute_path (self, ((DwSource *) self->reading->sources->pdata[source])->path);
  iter->source = source;
  iter->values = g_array_new (FALSE, FALSE, sizeof (DwJson));
  if ((flags & DW_OPEN_BORROWED) != 0)
    dw_pass_note_borrowed_source (self, source, stream, FALSE);
  return iter;
}

static DwRecordIter *
open_source (DwPass *self, guint32 source, const char *stream, DwFormat format, DwOpenFlags flags)
{
  const char *path = ((DwSource *) self->reading->sources->pdata[source])->path;
  g_autoptr (GError) error = NULL;
  g_autoptr (GInputStream) input = dw_store_read (self->unit->store, path, 0, &error);

  if (input == NULL)
    {
      if ((flags & DW_OPEN_CHANGING) == 0)
        report_path (self, stream, path, format, error);
      return NULL;
    }
  return iter_new (self,
                   format == DW_FORMAT_DOCUMENT ? dw_records_new_document (input)
                                                : dw_records_new_lines (input, 0, 0),
                   source, stream, format, flags);
}

DwRecordIter *
dw_pass_open_path (DwPass *self, const char *path, const char *stream, DwFormat format,
                   DwOpenFlags flags)
{
  guint32 source;

  g_return_val_if_fail (format == DW_FORMAT_LINES || format == DW_FORMAT_DOCUMENT, NULL);
  g_return_val_if_fail (format == DW_FORMAT_DOCUMENT || (flags & DW_OPEN_CHANGING) == 0, NULL);
  if (!stays_below_root (path) || self->failure != NULL)
    return NULL;

  /* The checkpoint has what came of these lines, which may be many. */
  source = dw_pass_use_source (self, path, format, flags);
  if (format == DW_FORMAT_LINES && dw_pass_is_before_log (self) &&
      source < self->log.n_earlier_sources)
    return NULL;

  if ((flags & DW_OPEN_CHANGING) != 0)
    g_array_append_val (self->changing, ((DwChangingSource){ source, g_intern_string (stream) }));
  return open_source (self, source, stream, format, flags);
}

DwRecordIter *
dw_pass_open (DwPass *self, const DwFile *file, DwOpenFlags flags)
{
  if (file == NULL)
    return NULL;
  return dw_pass_open_path (self, file->path, file->layout->name, file->layout->format, flags);
}

DwRecordIter *
dw_pass_open_log (DwPass *self, const DwFile *file, DwOpenFlags flags, DwStateFunc keep_state,
                  gpointer data)
{
  g_autoptr (GError) error = NULL;
  g_autoptr (GInputStream) stored = NULL;
  g_autoptr (GInputStream) frames = NULL;
  const DwLogEnd *end = &self->log.end;
  DwRecordIter *iter;
  guint32 source;

  if (file == NULL || file->layout->format != DW_FORMAT_LINES || self->log.is_open)
    return dw_pass_open (self, file, flags);

  source = dw_pass_use_source (self, file->path, DW_FORMAT_LINES, flags);
  if (!dw_pass_begin_log (self, source, keep_state, data))
    return NULL;

  stored = dw_store_read_stored (self->unit->store, file->path, end->stored_offset, &error);
  if (stored == NULL)
    {
      report_path (self, file->layout->name, file->path, DW_FORMAT_LINES, error);
      dw_pass_restart (self);
      return NULL;
    }

  if (dw_zstd_is_named (file->path))
    frames = dw_zstd_stream_new_for_log (stored, end->stored_offset > 0);
  iter = iter_new (
      self, dw_records_new_lines (frames != NULL ? frames : stored, end->offset, end->newlines),
      source, file->layout->name, DW_FORMAT_LINES, flags);
  iter->is_log = TRUE;
  iter->frames = frames;
  return iter;
}

void
dw_record_iter_end_log (DwRecordIter *self)
{
  DwLogEnd end;

  if (self == NULL || !self->is_log || !self->is_at_end)
    return;

  end = (DwLogEnd){ self->records->offset, self->records->offset, self->records->newlines };
  if (self->frames != NULL)
    {
      const DwLogEnd *earlier = &self->pass->log.end;
      gint64 size = dw_zstd_stream_get_stored_size (self->frames, end.offset - earlier->offset);

      end.stored_offset = size >= 0 ? earlier->stored_offset + size : -1;
    }
  dw_pass_end_log (self->pass, end);
}

void
dw_pass_finish_sources (DwPass *self)
{
  for (guint i = 0; i < self->changing->len; i++)
    {
      const DwChangingSource *changing = &g_array_index (self->changing, DwChangingSource, i);
      g_autoptr (DwRecordIter) iter = open_source (self, changing->source, changing->stream,
                                                   DW_FORMAT_DOCUMENT, DW_OPEN_DEFAULT);

      if (iter != NULL)
        iter->was_observed = TRUE;
      dw_record_iter_next (iter);
    }
}

static sqlite3 *
get_database (DwPass *self, const DwFile *file, DwOpenFlags flags)
{
  g_autoptr (GError) error = NULL;
  gpointer db;

  if (file == NULL || self->failure != NULL)
    return NULL;
  if (g_hash_table_lookup_extended (self->databases, file->path, NULL, &db))
    return db;

  dw_pass_use_source (self, file->path, DW_FORMAT_SQLITE, flags);
  db = dw_store_open_tables (self->unit->store, file->path, file->layout->tables, &error);
  if (db == NULL)
    report_path (self, file->layout->name, file->path, DW_FORMAT_SQLITE, error);

  g_hash_table_insert (self->databases, g_strdup (file->path), db);
  return db;
}

gboolean
dw_pass_has_column (DwPass *self, const DwFile *file, const char *table, const char *column)
{
  static const char sql[] = "SELECT 1 FROM pragma_table_info (?1) WHERE ?2 IS NULL OR name = ?2";
  g_autoptr (GError) error = NULL;
  sqlite3 *db = get_database (self, file, DW_OPEN_QUIET | DW_OPEN_UNWATCHED);
  g_autoptr (sqlite3_stmt) statement = db != NULL ? dw_sqlite_prepare (db, sql, &error) : NULL;
  gboolean found = FALSE;

  if (statement != NULL)
    {
      dw_sqlite_bind (statement, "ss", table, column);
      found = dw_sqlite_next (statement, &error);
    }
  if (error != NULL && is_access_error (error, DW_FORMAT_SQLITE))
    report_path (self, table, file->path, DW_FORMAT_SQLITE, error);
  return found;
}

DwRecordIter *
dw_pass_open_query (DwPass *self, const DwFile *file, const char *table, const char *sql,
                    const char *argument, DwOpenFlags flags)
{
  g_autoptr (GError) error = NULL;
  sqlite3 *db = get_database (self, file, flags);
  sqlite3_stmt *statement = db != NULL ? dw_sqlite_prepare (db, sql, &error) : NULL;
  const DwTableSpec *spec = db != NULL ? dw_table_spec_find (file->layout->tables, table) : NULL;

  if (statement == NULL)
    {
      if (error != NULL && (error->code != G_IO_ERROR_FAILED || spec == NULL || !spec->optional ||
                            dw_pass_has_column (self, file, table, NULL)))
        report_path (self, table, file->path, DW_FORMAT_SQLITE, error);
      return NULL;
    }

  sqlite3_bind_text (statement, 1, argument, -1, SQLITE_TRANSIENT);
  return iter_new (self, dw_records_new_rows (statement, spec),
                   dw_pass_use_source (self, file->path, DW_FORMAT_SQLITE, flags), table,
                   DW_FORMAT_SQLITE, flags);
}

DwRecordIter *
dw_pass_open_table (DwPass *self, const DwFile *file, const char *table, DwOpenFlags flags)
{
  const DwTableSpec *spec = file != NULL ? dw_table_spec_find (file->layout->tables, table) : NULL;
  const char *where = spec != NULL ? spec->where : NULL;
  const char *order = spec != NULL ? spec->order : NULL;
  g_autofree char *from = dw_table_spec_dup_from (spec != NULL ? spec : &(DwTableSpec){ table });
  g_autofree char *sql =
      g_strdup_printf ("SELECT * FROM %s WHERE %s%s%s", from, where != NULL ? where : "1",
                       order != NULL ? " ORDER BY " : "", order != NULL ? order : "");

  return dw_pass_open_query (self, file, table, sql, self->unit->member, flags);
}

static void
note_borrowed (DwRecordIter *self, const DwRecord *record, DwRecordsStatus status,
               const GError *error)
{
  gboolean is_claimed = (self->flags & DW_OPEN_CLAIMED) != 0;
  sqlite3_stmt *row = dw_records_get_row (self->records);

  if (status == DW_RECORDS_GOOD || (status == DW_RECORDS_BAD && row != NULL && is_claimed))
    dw_pass_note_borrowed_record (self->pass, record, row, is_claimed);
  else if (status == DW_RECORDS_FAILED)
    dw_pass_note_borrowed_source (self->pass, self->source, self->stream,
                                  is_access_error (error, self->format));
}

static gboolean
has_stopped (DwPass *self)
{
  return self->failure != NULL ||
         g_cancellable_set_error_if_cancelled (self->cancellable, &self->failure);
}

const DwJson *
dw_record_iter_next (DwRecordIter *self)
{
  while (self != NULL && !self->is_done && !has_stopped (self->pass))
    {
      DwRecord record = { self->stream, self->path, { self->source } };
      g_autoptr (GError) error = NULL;
      DwRecordsStatus status = self->records->next (self->records, &record, &error);
      gboolean is_quiet = (self->flags & DW_OPEN_QUIET) != 0;
      gboolean is_early = (self->flags & DW_OPEN_CHANGING) != 0;

      self->is_at_end = status == DW_RECORDS_END;
      if ((self->flags & DW_OPEN_EDITS) == 0)
        dw_record_iter_end_log (self);
      if (record.place.offset < 0)
        record.place.offset = -++self->pass->n_unplaced;
      if ((self->flags & DW_OPEN_BORROWED) != 0)
        note_borrowed (self, &record, status, error);

      if (status == DW_RECORDS_GOOD)
        {
          record.json = dw_mappings_apply (self->pass->mappings, record.json, self->values);
          self->pass->place = record.place;
          if (!is_quiet && !is_early)
            fingerprint_record (self->pass, &record);
          if (!is_quiet && !self->was_observed)
            observe_record (self->pass, &record);
          return record.json;
        }

      /* Another session's bad lines are counted there. */
      if (status == DW_RECORDS_BAD && !is_early && (!is_quiet || self->format != DW_FORMAT_LINES))
        report_record (self->pass, &record, error);
      else if (status == DW_RECORDS_FAILED && !is_early)
        report_source (self->pass, self->stream, self->path, self->format, error);
      self->is_done = status != DW_RECORDS_BAD;
    }
  return NULL;
}

const guint8 *
dw_record_iter_get_column (DwRecordIter *self, const char *name, gsize *size)
{
  return dw_records_get_column (self->records, name, size);
}

void
dw_record_iter_free (DwRecordIter *self)
{
  if (self == NULL)
    return;

  dw_records_free (self->records);
  g_array_unref (self->values);
  g_free (self->path);
  g_free (self);
}

DwJson *
dw_record_iter_take_first (DwRecordIter *self)
{
  g_autoptr (DwRecordIter) iter = self;

  return dw_json_copy (dw_record_iter_next (iter));
}

DwJson *
dw_record_iter_claim_first (DwRecordIter *self, const char *paths)
{
  g_autoptr (DwRecordIter) iter = self;
  const DwJson *record = dw_record_iter_next (iter);

  if (record != NULL)
    dw_pass_claim (iter->pass, paths);
  return dw_json_copy (record);
}

GBytes *
dw_pass_load (DwPass *self, const char *path, DwOpenFlags flags)
{
  g_autoptr (GError) error = NULL;
  g_autoptr (GInputStream) input = NULL;
  GBytes *content = NULL;
  guint32 source;

  if (!stays_below_root (path) || has_stopped (self))
    return NULL;

  source = dw_pass_use_source (self, path, DW_FORMAT_BYTES, flags);
  input = dw_store_read (self->unit->store, path, 0, &error);
  if (input != NULL)
    content = dw_records_read_all (input, &error);

  if (content == NULL)
    {
      const DwLayout *layout = dw_agent_match_layout (self->unit->agent, path, NULL);

      report_path (self, layout != NULL ? layout->name : "file", path, DW_FORMAT_BYTES, error);
    }
  else if (self->place.line == 0)
    self->place.source = source;

  if (content != NULL && (flags & DW_OPEN_BORROWED) != 0)
    dw_pass_note_borrowed_source (self, source, NULL, FALSE);
  return content;
}

static char *
current_path (DwPass *self)
{
  GPtrArray *sources = self->reading->sources;

  if (self->place.source >= sources->len)
    return absolute_path (self, dw_unit_get_main (self->unit)->path);
  return absolute_path (self, ((DwSource *) sources->pdata[self->place.source])->path);
}

static gboolean
is_in_borrowed_file (DwPass *self)
{
  GPtrArray *sources = self->reading->sources;
  const DwSource *source =
      self->place.source < sources->len ? sources->pdata[self->place.source] : NULL;

  return source != NULL && source->format == DW_FORMAT_BYTES &&
         (source->flags & DW_OPEN_BORROWED) != 0;
}

const DwJson *
dw_pass_submit (DwPass *self, const char *stream, const char *json, gssize length)
{
  g_autoptr (GError) error = NULL;
  g_autofree char *path = current_path (self);
  DwRecord record = { g_intern_string (stream), path, self->place, json };

  if (json == NULL || has_stopped (self))
    return NULL;

  record.place.offset = -++self->n_unplaced;
  record.place.line = MAX (record.place.line, 1);
  record.length = length < 0 ? strlen (json) : (gsize) length;
  record.json = dw_json_parser_parse (self->submitted_parser, json, (gssize) record.length, &error);
  if (record.json == NULL)
    {
      report_record (self, &record, error);
      return NULL;
    }

  if (is_in_borrowed_file (self))
    dw_pass_note_borrowed_record (self, &record, NULL, FALSE);
  record.json = dw_mappings_apply (self->mappings, record.json, self->submitted_values);
  self->place = record.place;
  fingerprint_record (self, &record);
  observe_record (self, &record);
  return record.json;
}

GStrv
dw_pass_find (DwPass *self, const char *glob)
{
  if (!stays_below_root (glob))
    return g_new0 (char *, 1);
  return self->unit->store->find (self->unit->store, glob, &self->reading->source_error);
}

void
dw_pass_report (DwPass *self, const char *stream, const char *message)
{
  g_autoptr (GError) error = g_error_new_literal (G_IO_ERROR, G_IO_ERROR_INVALID_DATA, message);
  g_autofree char *path = current_path (self);
  DwRecord record = { g_intern_string (stream), path, self->place, "" };

  /* Before any record has been read, it is the source itself that is bad. */
  if (self->place.line == 0)
    report_source (self, stream, path, DW_FORMAT_BYTES, error);
  else
    report_record (self, &record, error);
}

DwPlace
dw_pass_get_place (DwPass *self)
{
  return self->place;
}

void
dw_pass_set_place (DwPass *self, DwPlace place)
{
  self->place = place;
}
