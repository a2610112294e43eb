#include "transcript/dw-row-model.h"

#include "common/dw-widget-util.h"
#include "common/dw-wording.h"
#include "transcript/dw-entry-load.h"

/* Enough folded lines to fill a tall window on either side of a jump. */
#define N_AHEAD 48
#define MAX_ENTRIES 512
#define MAX_BYTES ((gsize) 16 * 1024 * 1024)

#define ESTIMATED_FOLD_HEIGHT 28.0F
#define ESTIMATED_MESSAGE_HEIGHT 110.0F

/* Only the transcript lane touches @transcript. Its jobs run in order, and the last frees this. */
typedef struct
{
  char *agent;
  char *id;
  DwTranscript *transcript;
  DwService *service; /* The one that opened @transcript. */
} Source;

typedef struct
{
  DwEventId event;
  DwQuery *query;
  DwField field;
  guint nth;
} Reveal;

struct _DwRowModel
{
  GObject parent_instance;
  DwJobRunner *runner;
  Source *source;
  GCancellable *cancellable;
  DwSession *session;
  DwFoldState *folds;
  guint chip_counts[DW_N_CHIPS];
  guint n_hidden;
  GHashTable *entries; /* DwEntry by event. */
  GArray *heights;     /* A float for each event; 0 until it has been loaded. */
  guint revision;

  DwEventId first_wanted;
  DwEventId last_wanted;
  Reveal reveal;
  guint reveal_serial;
  DwEventId unfolded; /* What the last match unfolded, which the next one folds again. */
  DwEventDisplay unfolded_choices;
  gboolean is_opening;
  gboolean must_reopen;
  gboolean is_loading;
  gboolean is_stale; /* The source can load nothing until it has been opened again. */
};

#define HEIGHT(self, event) g_array_index ((self)->heights, float, event)

typedef struct
{
  Source *source;
  DwSession *session;
  GArray *outline;
} Opening;

typedef struct
{
  Source *source;
  guint revision;
  GArray *specs;
  GPtrArray *entries;
  Reveal reveal;
  guint reveal_serial;
  DwEntry *revealed; /* Set beforehand if it is already loaded. */
  DwTranscriptPosition position;
} Batch;

enum
{
  OPENED,
  FAILED,
  FOLDS_CHANGED,
  LOADED,
  REVEALED,
  N_SIGNALS,
};

static guint signals[N_SIGNALS];

G_DEFINE_FINAL_TYPE (DwRowModel, dw_row_model, G_TYPE_OBJECT)

static void load_more (DwRowModel *self);
static void open_source (DwRowModel *self);

static void
emit_folds_changed (DwRowModel *self)
{
  dw_fold_state_count (self->folds, self->chip_counts, &self->n_hidden);
  g_signal_emit (self, signals[FOLDS_CHANGED], 0);
}

static void
reveal_clear (Reveal *reveal)
{
  g_clear_pointer (&reveal->query, dw_query_unref);
  reveal->event = DW_EVENT_NONE;
}

static void
batch_free (gpointer data)
{
  g_autofree Batch *batch = data;

  g_array_unref (batch->specs);
  g_ptr_array_unref (batch->entries);
  g_clear_pointer (&batch->revealed, dw_entry_unref);
  reveal_clear (&batch->reveal);
}

static gpointer
load_worker (DwService *service, gpointer data, GCancellable *cancellable, GError **error)
{
  Batch *batch = data;

  for (guint i = 0; i < batch->specs->len && !g_cancellable_is_cancelled (cancellable); i++)
    {
      DwEntry *entry =
          dw_entry_load (batch->source->transcript, &g_array_index (batch->specs, DwEntrySpec, i));

      if (entry == NULL)
        break;
      g_ptr_array_add (batch->entries, entry);
      if (entry->spec.event == batch->reveal.event && batch->revealed == NULL)
        batch->revealed = dw_entry_ref (entry);
    }

  if (batch->revealed != NULL)
    batch->position = dw_entry_locate (batch->revealed, batch->reveal.query, batch->reveal.field,
                                       batch->reveal.nth);
  return NULL;
}

/* An entry that has not changed keeps its rows, and so its widgets and their selection. */
static void
store_entry (DwRowModel *self, DwEntry *entry, guint revision)
{
  DwEventId event = entry->spec.event;
  DwEntry *old = dw_row_model_get_entry (self, event);

  if (old != NULL && old->digest == entry->digest)
    old->revision = revision;
  else if (event < self->heights->len)
    {
      entry->revision = revision;
      g_hash_table_insert (self->entries, GUINT_TO_POINTER (event), dw_entry_ref (entry));
      HEIGHT (self, event) = 0;
      for (guint i = 0; i < entry->rows->len; i++)
        HEIGHT (self, event) += ((DwRow *) entry->rows->pdata[i])->height;
    }
}

/* A call shows what its diff or its view stands for only for a match that these lack. */
static gboolean
try_input (DwRowModel *self, const Batch *batch)
{
  if (batch->position.match >= 0 || batch->reveal.query == NULL ||
      (batch->reveal.field != DW_FIELD_INPUT && batch->reveal.field != DW_FIELD_OUTPUT) ||
      (batch->revealed->spec.display & DW_DISPLAY_WITH_INPUT))
    return FALSE;
  dw_fold_state_choose (self->folds, batch->reveal.event, DW_DISPLAY_WITH_INPUT, TRUE);
  self->unfolded_choices |= DW_DISPLAY_WITH_INPUT;
  return TRUE;
}

static void
loaded_cb (GObject *object, GAsyncResult *task, gpointer owner)
{
  DwRowModel *self = owner;
  Batch *batch = dw_job_get_data (task);

  self->is_loading = FALSE;
  for (guint i = 0; i < batch->entries->len; i++)
    store_entry (self, batch->entries->pdata[i], batch->revision);

  if (batch->entries->len < batch->specs->len && batch->revision == self->revision)
    {
      self->is_stale = TRUE;
      open_source (self);
    }
  if (batch->revealed != NULL && batch->reveal_serial == self->reveal_serial &&
      !try_input (self, batch))
    {
      reveal_clear (&self->reveal);
      g_signal_emit (self, signals[REVEALED], 0, &batch->position);
    }
  g_signal_emit (self, signals[LOADED], 0);
  load_more (self);
}

static const DwJob load_job = { DW_LANE_TRANSCRIPT, load_worker, batch_free };

static DwEventId
reach (DwRowModel *self, DwEventId event, int direction)
{
  for (int i = 0; i < N_AHEAD; i++)
    {
      DwEventId next = dw_fold_state_step (self->folds, event, direction);

      if (next == DW_EVENT_NONE)
        break;
      event = next;
    }
  return event;
}

static void
drop_outside (DwRowModel *self, DwEventId first, DwEventId last)
{
  GHashTableIter iter;
  DwEntry *entry;
  gsize size = 0;

  g_hash_table_iter_init (&iter, self->entries);
  while (g_hash_table_iter_next (&iter, NULL, (gpointer *) &entry))
    size += entry->size;
  if (size < MAX_BYTES && g_hash_table_size (self->entries) < MAX_ENTRIES)
    return;

  g_hash_table_iter_init (&iter, self->entries);
  while (g_hash_table_iter_next (&iter, NULL, (gpointer *) &entry))
    if (entry->spec.event < first || entry->spec.event > last)
      g_hash_table_iter_remove (&iter);
}

static GArray *
list_missing (DwRowModel *self, DwEventId first, DwEventId last)
{
  GArray *specs = g_array_new (FALSE, FALSE, sizeof (DwEntrySpec));

  for (DwEventId event = dw_fold_state_step (self->folds, first - 1, 1); event <= last;
       event = dw_fold_state_step (self->folds, event, 1))
    if (!dw_row_model_is_current (self, dw_row_model_get_entry (self, event)))
      {
        DwEntrySpec spec = dw_fold_state_get_spec (self->folds, event);

        g_array_append_val (specs, spec);
      }
  return specs;
}

static void
load_more (DwRowModel *self)
{
  gboolean is_revealing;
  g_autoptr (GArray) specs = NULL;
  DwEventId first;
  DwEventId last;
  DwEntry *entry;
  Batch *batch;

  if (!(dw_fold_state_get_display (self->folds, self->reveal.event) & DW_DISPLAY_VISIBLE))
    reveal_clear (&self->reveal);
  is_revealing = dw_row_model_is_revealing (self);
  if (self->is_loading || self->is_stale || (!is_revealing && self->last_wanted == DW_EVENT_NONE))
    return;

  first = reach (self, is_revealing ? self->reveal.event : self->first_wanted, -1);
  last = reach (self, is_revealing ? self->reveal.event : self->last_wanted, 1);
  specs = list_missing (self, first, last);
  if (specs->len == 0 && !is_revealing)
    return;
  if (!is_revealing)
    drop_outside (self, first, last);

  batch = g_new0 (Batch, 1);
  batch->source = self->source;
  batch->revision = self->revision;
  batch->specs = g_steal_pointer (&specs);
  batch->entries = g_ptr_array_new_with_free_func ((GDestroyNotify) dw_entry_unref);
  batch->reveal = self->reveal;
  batch->reveal_serial = self->reveal_serial;
  if (self->reveal.query != NULL)
    dw_query_ref (self->reveal.query);
  entry = dw_row_model_get_entry (self, self->reveal.event);
  if (dw_row_model_is_current (self, entry))
    batch->revealed = dw_entry_ref (entry);

  self->is_loading = TRUE;
  dw_job_runner_run_async (self->runner, &load_job, batch, self->cancellable, loaded_cb, self);
}

static void
opening_free (gpointer data)
{
  g_autofree Opening *opening = data;

  g_clear_pointer (&opening->session, dw_session_unref);
  g_clear_pointer (&opening->outline, g_array_unref);
}

static void
source_close (Source *source)
{
  g_clear_pointer (&source->transcript, dw_transcript_free);
  g_clear_pointer (&source->service, dw_service_unref);
}

static gpointer
open_worker (DwService *service, gpointer data, GCancellable *cancellable, GError **error)
{
  Opening *opening = data;
  Source *source = opening->source;
  DwTranscript *transcript =
      dw_service_open_transcript (service, source->agent, source->id, NULL, error);

  if (transcript != NULL)
    {
      source_close (source);
      source->transcript = transcript;
      source->service = dw_service_ref (service);
      opening->session = dw_session_ref (dw_transcript_get_session (transcript));
      opening->outline = g_array_ref (dw_transcript_get_outline (transcript));
    }
  return NULL;
}

static void
adopt (DwRowModel *self, const Opening *opening)
{
  gboolean has_grown = self->session != NULL && opening->outline->len > self->folds->outline->len;

  g_clear_pointer (&self->session, dw_session_unref);
  self->session = dw_session_ref (opening->session);
  self->revision++;
  self->is_stale = FALSE;
  g_array_set_size (self->heights, opening->outline->len);
  dw_fold_state_set_outline (self->folds, opening->outline);
  dw_fold_state_update (self->folds);
  g_signal_emit (self, signals[OPENED], 0, has_grown);
  emit_folds_changed (self);
  load_more (self);
}

static void
opened_cb (GObject *object, GAsyncResult *task, gpointer owner)
{
  g_autoptr (GError) error = NULL;
  gpointer data = dw_job_get_data (task);
  DwRowModel *self = owner;

  dw_job_runner_run_finish (task, &error);
  self->is_opening = FALSE;
  if (error != NULL)
    g_signal_emit (self, signals[FAILED], 0, error);
  else
    adopt (self, data);
  if (self->must_reopen)
    open_source (self);
}

static const DwJob open_job = { DW_LANE_TRANSCRIPT, open_worker, opening_free };

static void
open_source (DwRowModel *self)
{
  Opening *opening;

  self->must_reopen = self->is_opening;
  if (self->is_opening)
    return;

  opening = g_new0 (Opening, 1);
  opening->source = self->source;
  self->is_opening = TRUE;
  dw_job_runner_run_async (self->runner, &open_job, opening, self->cancellable, opened_cb, self);
}

static gpointer
close_worker (DwService *service, gpointer data, GCancellable *cancellable, GError **error)
{
  source_close (data);
  return NULL;
}

static void
source_free (gpointer data)
{
  g_autofree Source *source = data;

  g_free (source->agent);
  g_free (source->id);
}

static const DwJob close_job = { DW_LANE_TRANSCRIPT, close_worker, source_free };

static void
dw_row_model_finalize (GObject *object)
{
  DwRowModel *self = DW_ROW_MODEL (object);

  g_cancellable_cancel (self->cancellable);
  dw_job_runner_run_async (self->runner, &close_job, self->source, NULL, NULL, NULL);

  reveal_clear (&self->reveal);
  g_clear_pointer (&self->session, dw_session_unref);
  g_hash_table_unref (self->entries);
  g_array_unref (self->heights);
  dw_fold_state_free (self->folds);
  g_object_unref (self->cancellable);
  g_object_unref (self->runner);
  G_OBJECT_CLASS (dw_row_model_parent_class)->finalize (object);
}

static guint
add_signal (const char *name, GType parameter)
{
  return g_signal_new (name, DW_TYPE_ROW_MODEL, G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL, G_TYPE_NONE,
                       parameter != G_TYPE_NONE, parameter);
}

static void
dw_row_model_class_init (DwRowModelClass *klass)
{
  G_OBJECT_CLASS (klass)->finalize = dw_row_model_finalize;

  signals[OPENED] = add_signal ("opened", G_TYPE_BOOLEAN);
  signals[FAILED] = add_signal ("failed", G_TYPE_ERROR);
  signals[FOLDS_CHANGED] = add_signal ("folds-changed", G_TYPE_NONE);
  signals[LOADED] = add_signal ("loaded", G_TYPE_NONE);
  signals[REVEALED] = add_signal ("revealed", G_TYPE_POINTER);
}

static void
dw_row_model_init (DwRowModel *self)
{
  self->cancellable = g_cancellable_new ();
  self->folds = dw_fold_state_new ();
  self->entries = g_hash_table_new_full (NULL, NULL, NULL, (GDestroyNotify) dw_entry_unref);
  self->heights = g_array_new (FALSE, TRUE, sizeof (float));
  self->last_wanted = self->reveal.event = DW_EVENT_NONE;
}

DwRowModel *
dw_row_model_new (DwJobRunner *runner, const char *agent, const char *id)
{
  DwRowModel *self = g_object_new (DW_TYPE_ROW_MODEL, NULL);

  self->runner = g_object_ref (runner);
  self->source = g_new0 (Source, 1);
  self->source->agent = g_strdup (agent);
  self->source->id = g_strdup (id);
  dw_ui_connect (runner, "changed", open_source, self);
  open_source (self);
  return self;
}

DwJobRunner *
dw_row_model_get_runner (DwRowModel *self)
{
  return self->runner;
}

DwSession *
dw_row_model_get_session (DwRowModel *self)
{
  return self->session;
}

const char *
dw_row_model_get_agent_name (DwRowModel *self)
{
  return dw_wording_agent (dw_job_runner_get_context (self->runner), self->source->agent);
}

DwFoldState *
dw_row_model_get_fold_state (DwRowModel *self)
{
  return self->folds;
}

void
dw_row_model_refold (DwRowModel *self)
{
  dw_fold_state_update (self->folds);
  emit_folds_changed (self);
}

guint
dw_row_model_count_chip (DwRowModel *self, DwChips chip)
{
  g_return_val_if_fail (chip != 0 && chip < 1U << DW_N_CHIPS, 0);

  return self->chip_counts[g_bit_nth_lsf (chip, -1)];
}

guint
dw_row_model_count_hidden (DwRowModel *self)
{
  return self->n_hidden;
}

static void
unfold_for_match (DwRowModel *self, DwEventId event)
{
  DwEventDisplay choices = DW_DISPLAY_UNFOLDED | DW_DISPLAY_WHOLE;

  dw_fold_state_choose (self->folds, self->unfolded, self->unfolded_choices, FALSE);
  self->unfolded = event;
  self->unfolded_choices = choices & ~dw_fold_state_get_display (self->folds, event);
  dw_fold_state_choose (self->folds, event, choices, TRUE);
}

void
dw_row_model_reveal (DwRowModel *self, DwEventId event, DwQuery *query, DwField field, guint nth)
{
  if (event >= self->folds->outline->len)
    return;

  reveal_clear (&self->reveal);
  self->reveal = (Reveal){ event, query != NULL ? dw_query_ref (query) : NULL, field, nth };
  self->reveal_serial++;

  if (query != NULL)
    unfold_for_match (self, event);
  dw_fold_state_uncover (self->folds, event);
  emit_folds_changed (self);
  load_more (self);
}

void
dw_row_model_want (DwRowModel *self, DwEventId first, DwEventId last)
{
  self->first_wanted = first;
  self->last_wanted = last;
  load_more (self);
}

DwEntry *
dw_row_model_get_entry (DwRowModel *self, DwEventId event)
{
  return g_hash_table_lookup (self->entries, GUINT_TO_POINTER (event));
}

gboolean
dw_row_model_is_current (DwRowModel *self, const DwEntry *entry)
{
  DwEntrySpec spec;

  if (entry == NULL || entry->revision != self->revision ||
      entry->spec.event >= self->folds->outline->len)
    return FALSE;
  spec = dw_fold_state_get_spec (self->folds, entry->spec.event);
  return memcmp (&spec, &entry->spec, sizeof spec) == 0;
}

gboolean
dw_row_model_is_revealing (DwRowModel *self)
{
  return self->reveal.event != DW_EVENT_NONE;
}

void
dw_row_model_set_height (DwRowModel *self, DwRow *row, int height)
{
  DwEventId event = row->entry->spec.event;

  if (event < self->heights->len && dw_row_model_get_entry (self, event) == row->entry)
    HEIGHT (self, event) += (float) height - row->height;
  row->height = (float) height;
}

static double
measure_event (DwRowModel *self, DwEventId event)
{
  DwEventKind kind = g_array_index (self->folds->outline, DwOutlineItem, event).kind;

  if (!(dw_fold_state_get_display (self->folds, event) & DW_DISPLAY_VISIBLE))
    return 0;
  if (HEIGHT (self, event) > 0)
    return HEIGHT (self, event);
  return kind == DW_EVENT_USER || kind == DW_EVENT_ASSISTANT ? ESTIMATED_MESSAGE_HEIGHT
                                                             : ESTIMATED_FOLD_HEIGHT;
}

static double
measure_span (DwRowModel *self, DwEventId first, DwEventId end, const DwEntry *entry,
              guint first_row, guint end_row)
{
  double height = 0;

  for (DwEventId event = first; event < MIN (end, self->heights->len); event++)
    height += measure_event (self, event);
  for (guint i = first_row; i < end_row; i++)
    height += ((DwRow *) entry->rows->pdata[i])->height;
  return height;
}

double
dw_row_model_measure_before (DwRowModel *self, const DwRow *row)
{
  return measure_span (self, 0, row->entry->spec.event, row->entry, 0, row->index);
}

double
dw_row_model_measure_after (DwRowModel *self, const DwRow *row)
{
  return measure_span (self, row->entry->spec.event + 1, DW_EVENT_NONE, row->entry, row->index + 1,
                       row->entry->rows->len);
}

DwTranscriptPosition
dw_row_model_locate (DwRowModel *self, double offset)
{
  DwTranscriptPosition position = { .match = -1 };
  DwEntry *entry;

  while (position.event + 1 < self->heights->len && offset >= measure_event (self, position.event))
    offset -= measure_event (self, position.event++);

  entry = dw_row_model_get_entry (self, position.event);
  for (guint i = 0; entry != NULL && i < entry->rows->len && offset > 0; i++)
    {
      double height = MAX (((DwRow *) entry->rows->pdata[i])->height, 1);

      position.row = i;
      position.fraction = MIN (offset / height, 1);
      offset -= height;
    }
  return position;
}
