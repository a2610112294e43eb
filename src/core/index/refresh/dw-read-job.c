#include "index/refresh/dw-read-job-private.h"

#include "base/dw-zstd.h"
#include "fingerprint/dw-fingerprint.h"
#include "os/dw-locale.h"
#include "records/dw-row-digest.h"
#include "records/dw-unread-tables.h"

/* A smaller session is read again faster than its checkpoint is stored. */
#define MIN_SIZE_TO_RESUME ((gint64) 1024 * 1024)

/* If a smaller one does grow again, reading it whole that once takes a few hundredths of a second.
 */
#define MIN_SIZE_IF_OVER (8 * MIN_SIZE_TO_RESUME)

typedef struct
{
  DwReadJob *job;
  DwChunkFunc func;
  gpointer data;
  DwChunkBuilder *builders[DW_N_TIERS];
  GArray *entries;
  DwActionLog *actions;
  DwEventId first_event;
  gboolean reached_back; /* An event changed whose page is not here. */
} Run;

DwReadJob *
dw_read_job_new (DwUnit *unit)
{
  DwReadJob *self = g_new0 (DwReadJob, 1);

  self->unit = dw_unit_ref (unit);
  return self;
}

static void
resume_state_free (DwResumeState *self)
{
  g_clear_pointer (&self->checkpoint, g_bytes_unref);
  g_array_unref (self->entries);
  g_free (self);
}

void
dw_read_job_clear (DwReadJob *self)
{
  g_clear_pointer (&self->resume, resume_state_free);
  g_clear_error (&self->error);
  g_clear_pointer (&self->reading, dw_reading_free);
  g_clear_pointer (&self->outline, g_bytes_unref);
  g_clear_pointer (&self->actions, g_bytes_unref);
  g_clear_pointer (&self->fingerprint, g_bytes_unref);
  g_clear_pointer (&self->checkpoint, g_bytes_unref);
  g_clear_pointer (&self->pages, g_ptr_array_unref);
  g_clear_pointer (&self->children, g_ptr_array_unref);
  g_clear_pointer (&self->unread_tables, g_free);
  self->has_stored_chunks = FALSE;
  self->n_chunks = 0;
}

void
dw_read_job_free (DwReadJob *self)
{
  dw_read_job_clear (self);
  g_clear_pointer (&self->unit, dw_unit_unref);
  g_clear_pointer (&self->fragment_ids, g_array_unref);
  g_free (self);
}

static void
append_cb (gpointer data, DwEventId event, gint64 time, DwPlace place, guint32 image_value)
{
  Run *run = data;
  DwPageEntry entry = { time, place, image_value };

  run->reached_back |= event < run->first_event;
  if (run->reached_back)
    return;

  g_array_set_size (run->entries, event - run->first_event);
  g_array_append_val (run->entries, entry);
}

static void
hand_over (Run *run, DwTier tier)
{
  if (run->builders[tier] == NULL)
    return;

  dw_chunk_builder_finish (run->builders[tier]);
  run->func (g_steal_pointer (&run->builders[tier]), run->data);
}

static DwPieceRef
add_piece (Run *run, const DwPiece *piece)
{
  DwTier tier = dw_tier_of (piece->kind, piece->field);

  if (run->builders[tier] != NULL &&
      !dw_chunk_builder_has_room (run->builders[tier], piece->length))
    hand_over (run, tier);
  if (run->builders[tier] == NULL)
    run->builders[tier] = dw_chunk_builder_new (++run->job->n_chunks, tier);

  dw_chunk_builder_add (run->builders[tier], piece);
  return (DwPieceRef){ run->builders[tier]->number, run->builders[tier]->n_pieces - 1 };
}

static void
update_cb (gpointer data, DwEventId event, DwEventKind kind, DwField field, const char *text,
           gsize length)
{
  Run *run = data;
  DwPiece piece = { event, kind, field, text, length };

  if (event < run->first_event || event - run->first_event >= run->entries->len)
    {
      run->reached_back = TRUE;
      return;
    }

  g_array_index (run->entries, DwPageEntry, event - run->first_event).fields[field] =
      length > 0 ? add_piece (run, &piece) : (DwPieceRef){ 0 };
  dw_action_log_note (run->actions, &piece);
  if (field == DW_FIELD_SUBAGENT && length > 0)
    g_ptr_array_add (run->job->children, g_strndup (text, length));
}

static void
reopen_cb (gpointer data, DwEventId first)
{
  dw_action_log_take_back (((Run *) data)->actions, first);
}

static void
repeat_cb (gpointer data, DwEventId event, DwEventKind kind, DwField field, const char *text,
           gsize length)
{
  dw_action_log_note (((Run *) data)->actions, &(DwPiece){ event, kind, field, text, length });
}

static GBytes *
compress (GBytes *bytes)
{
  return dw_zstd_compress (g_bytes_get_data (bytes, NULL), g_bytes_get_size (bytes), 1);
}

static void
keep_fingerprint (DwReadJob *self, DwFingerprint *fingerprint)
{
  g_autoptr (GBytes) saved = dw_fingerprint_save (fingerprint);

  self->fingerprint = compress (saved);
}

gboolean
dw_read_job_is_worth_resuming (const DwReadJob *self)
{
  const DwUnit *unit = self->unit;
  gint64 size = 0;

  for (guint i = 0; i < unit->files->len; i++)
    size += ((const DwFile *) unit->files->pdata[i])->stamp.size;
  return size >= (self->is_likely_over ? MIN_SIZE_IF_OVER : MIN_SIZE_TO_RESUME);
}

static void
keep_outcome (DwReadJob *self, GArray *entries)
{
  const DwReading *reading = self->reading;

  self->pages = g_ptr_array_new_with_free_func ((GDestroyNotify) g_bytes_unref);
  for (guint first = 0; first < entries->len; first += DW_PAGE_EVENTS)
    g_ptr_array_add (self->pages, dw_page_pack (&g_array_index (entries, DwPageEntry, first),
                                                MIN (entries->len - first, DW_PAGE_EVENTS)));

  self->outline =
      dw_zstd_compress (reading->outline->data, reading->outline->len * sizeof (DwOutlineItem), 1);
  if (reading->checkpoint != NULL && reading->is_listed)
    self->checkpoint = compress (reading->checkpoint);
}

static gint64
digest_rows (const DwUnit *unit)
{
  const DwFile *file = dw_unit_get_main (unit);
  g_autoptr (DwRowDigester) digester = NULL;

  if (unit->member == NULL || file->layout->format != DW_FORMAT_SQLITE || unit->kept_version != 0 ||
      unit->fragments != NULL)
    return 0;

  digester = dw_row_digester_new (unit->store, file->path, file->layout->tables);
  return dw_row_digester_get (digester, unit->member);
}

static void
read_unit (Run *run, GCancellable *cancellable)
{
  DwReadJob *self = run->job;
  DwSink sink = { append_cb, update_cb, run, reopen_cb, repeat_cb };
  DwPassOptions options = { &sink, .needs_no_checkpoint = !dw_read_job_is_worth_resuming (self) };

  if (self->resume != NULL)
    {
      options.checkpoint = self->resume->checkpoint;
      self->n_chunks = self->resume->n_chunks;
      run->first_event = self->resume->first_page * DW_PAGE_EVENTS;
      g_array_append_vals (run->entries, self->resume->entries->data, self->resume->entries->len);
    }

  self->digest = digest_rows (self->unit);
  self->children = g_ptr_array_new_with_free_func (g_free);
  self->reading = dw_pass_run (self->unit, &options, cancellable, &self->error);
  for (DwTier tier = 0; tier < DW_N_TIERS; tier++)
    hand_over (run, tier);
}

gboolean
dw_read_job_check_tables (DwReadJob *self, GError **error)
{
  const DwFile *file = dw_unit_get_main (self->unit);
  g_autoptr (GError) failure = NULL;
  g_auto (GStrv) names = NULL;

  if (file->layout->format != DW_FORMAT_SQLITE || self->unit->member != NULL ||
      self->unit->kept_version != 0 || self->unit->fragments != NULL)
    return TRUE;

  names = dw_unread_tables_find (self->unit->store, file->path, file->layout->tables,
                                 file->layout->other_tables, &failure);
  if (names != NULL && names[0] != NULL)
    self->unread_tables = g_strjoinv (", ", names);
  if (!g_error_matches (failure, G_IO_ERROR, G_IO_ERROR_BUSY))
    return TRUE;

  g_propagate_error (error, g_steal_pointer (&failure));
  return FALSE;
}

void
dw_read_job_run (DwReadJob *self, DwChunkFunc func, gpointer data, GCancellable *cancellable)
{
  DW_UNTRANSLATED_BLOCK;
  g_autoptr (GArray) entries = g_array_new (FALSE, FALSE, sizeof (DwPageEntry));
  g_autoptr (DwActionLog) actions = dw_action_log_new ();
  Run run = { .job = self, .func = func, .data = data, .entries = entries, .actions = actions };

  if (dw_read_job_check_tables (self, &self->error))
    read_unit (&run, cancellable);
  if (self->error != NULL)
    return;

  if (run.reached_back || (self->resume != NULL && !self->reading->is_listed))
    {
      g_set_error_literal (&self->error, G_IO_ERROR, G_IO_ERROR_WRONG_ETAG,
                           "The session must be read again from its start");
      return;
    }

  keep_fingerprint (self, self->reading->fingerprint);
  keep_outcome (self, entries);
  self->actions = dw_action_log_dup_packed (actions);
}

void
dw_read_job_fail_source (DwReadJob *self, const GError *cause)
{
  g_autoptr (DwFingerprint) fingerprint =
      dw_fingerprint_new (self->unit->agent->spec->fingerprint, NULL);
  DwObserver observer = dw_fingerprint_observe (fingerprint);
  const DwFile *file = dw_unit_get_main (self->unit);
  g_autofree char *path = g_build_filename (self->unit->root, file->path, NULL);

  observer.bad_source (observer.data, file->layout->name, path, cause);
  keep_fingerprint (self, fingerprint);
  self->error = g_error_copy (cause);
}
