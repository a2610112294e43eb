#include "session-bench/dw-session-stats-private.h"

#include "base/dw-glob.h"
#include "json/dw-json-writer.h"

#include <errno.h>

#define MAX_VERSION_CHARS 40

typedef struct
{
  DwSessionStats *session_stats;
  char *main_path;
  DwNaiveReader *naive;
  GArray *traces;
  GHashTable *borrowed_times; /* The keys of those records' places. */
  GHashTable *borrowed_models;
} Watch;

static void
watch_clear (Watch *self)
{
  g_free (self->main_path);
  dw_naive_reader_free (self->naive);
  g_array_unref (self->traces);
  g_hash_table_unref (self->borrowed_times);
  g_hash_table_unref (self->borrowed_models);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (Watch, watch_clear)

static void
cost_cb (const DwJson *value, gpointer data)
{
  ((DwSessionStats *) data)->has_cost |= dw_json_is_number (value);
}

static void
reasoning_tokens_cb (const DwJson *value, gpointer data)
{
  ((DwSessionStats *) data)->has_reasoning_tokens |= dw_json_double (value, NULL) > 0;
}

static void
version_cb (const DwJson *value, gpointer data)
{
  DwSessionStats *self = data;
  g_autofree char *number = dw_json_is_number (value) ? dw_json_to_text (value) : NULL;
  const char *text = number != NULL ? number : dw_json_string (value, NULL);

  if (self->format_version == NULL && !dw_text_is_blank (text))
    self->format_version = dw_text_to_line (text, MAX_VERSION_CHARS);
}

static void
note_place (GHashTable *places, const DwSelector *selector, const DwRecord *record)
{
  guint64 key = dw_place_get_key (record->place);

  if (dw_selector_run (selector, record, NULL, NULL) > 0)
    g_hash_table_add (places, g_memdup2 (&key, sizeof key));
}

static void
record_cb (gpointer data, const DwRecord *record)
{
  Watch *watch = data;
  DwSessionStats *self = watch->session_stats;
  DwSelector *const *selectors = self->traits->selectors;

  self->has_records = self->has_records || g_str_equal (record->path, watch->main_path);
  self->readable.total +=
      dw_selector_run (selectors[DW_TRAIT_SEALED_REASONING], record, NULL, NULL);
  dw_selector_run (selectors[DW_TRAIT_REASONING_TOKENS], record, reasoning_tokens_cb, self);
  dw_selector_run (selectors[DW_TRAIT_COST], record, cost_cb, self);
  dw_selector_run (selectors[DW_TRAIT_VERSION], record, version_cb, self);
  note_place (watch->borrowed_times, selectors[DW_TRAIT_BORROWED_TIME], record);
  note_place (watch->borrowed_models, selectors[DW_TRAIT_BORROWED_MODEL], record);
  dw_naive_reader_read (watch->naive, record);
}

static void
append_cb (gpointer data, DwEventId event, gint64 time, DwPlace place, guint32 image_value)
{
  g_array_append_val (((Watch *) data)->traces, ((DwTrace){ place }));
}

static void
update_cb (gpointer data, DwEventId event, DwEventKind kind, DwField field, const char *text,
           gsize length)
{
  Watch *watch = data;

  if (field == DW_FIELD_TEXT)
    g_array_index (watch->traces, DwTrace, event).text = dw_naive_reader_hash (text, length);
  else if (field == DW_FIELD_SUBAGENT && length > 0)
    watch->session_stats->has_thread = TRUE;
}

static void
count (DwRatio *ratio, gboolean holds)
{
  ratio->count += holds != FALSE;
  ratio->total++;
}

static void
count_event (Watch *watch, const DwOutlineItem *mark, DwPlace place)
{
  DwSessionStats *self = watch->session_stats;
  guint64 key = dw_place_get_key (place);

  if (mark->kind == DW_EVENT_USER || mark->kind == DW_EVENT_ASSISTANT ||
      mark->kind == DW_EVENT_TOOL)
    count (&self->timed, (mark->flags & DW_EVENT_HAS_TIME) != 0 &&
                             !g_hash_table_contains (watch->borrowed_times, &key));

  if (mark->kind == DW_EVENT_ASSISTANT)
    count (&self->attributed, (mark->flags & DW_EVENT_HAS_MODEL) != 0 &&
                                  !g_hash_table_contains (watch->borrowed_models, &key));
  else if (mark->kind == DW_EVENT_TOOL)
    count (&self->answered, (mark->flags & DW_EVENT_ANSWERED) != 0);
  else if (mark->kind == DW_EVENT_REASONING)
    count (&self->readable, TRUE);
  self->has_thread |= (mark->flags & DW_EVENT_ABANDONED) != 0;
}

/* What a fork inherits is graded in the session that it came from. */
static void
count_events (Watch *watch, const GArray *outline)
{
  DwSessionStats *self = watch->session_stats;
  guint32 source = G_MAXUINT32;

  for (guint i = 0; i < outline->len; i++)
    {
      const DwOutlineItem *mark = &g_array_index (outline, DwOutlineItem, i);
      DwPlace place = g_array_index (watch->traces, DwTrace, i).place;

      self->has_reply |= mark->kind == DW_EVENT_ASSISTANT || mark->kind == DW_EVENT_TOOL;
      if ((mark->flags & DW_EVENT_INHERITED) != 0)
        continue;

      count_event (watch, mark, place);
      if (mark->kind == DW_EVENT_USER || mark->kind == DW_EVENT_ASSISTANT)
        {
          self->is_split |= source != G_MAXUINT32 && source != place.source;
          source = place.source;
        }
    }
}

/* A store in which one file is the only one on the disk. */
typedef struct
{
  DwStore store;
  DwStore *whole;
  const char *path;
} LoneStore;

static gboolean
lone_has (DwStore *store, const char *path, GError **error)
{
  if (g_str_equal (path, ((LoneStore *) store)->path))
    return TRUE;

  g_set_error_literal (error, G_IO_ERROR, G_IO_ERROR_NOT_FOUND, path);
  return FALSE;
}

static GInputStream *
lone_open (DwStore *store, const char *path, GError **error)
{
  DwStore *whole = ((LoneStore *) store)->whole;

  return lone_has (store, path, error) ? whole->open (whole, path, error) : NULL;
}

static sqlite3 *
lone_open_database (DwStore *store, const char *path, GError **error)
{
  DwStore *whole = ((LoneStore *) store)->whole;

  return lone_has (store, path, error) ? whole->open_database (whole, path, error) : NULL;
}

static gboolean
lone_stamp (DwStore *store, const char *path, DwStamp *stamp)
{
  DwStore *whole = ((LoneStore *) store)->whole;

  *stamp = (DwStamp){ 0 };
  return lone_has (store, path, NULL) && whole->stamp (whole, path, stamp);
}

static GStrv
lone_find (DwStore *store, const char *glob, DwProblem **unlisted)
{
  const char *path = ((LoneStore *) store)->path;
  GStrv found = g_new0 (char *, 2);

  if (dw_glob_match (glob, path, NULL))
    found[0] = g_strdup (path);
  return found;
}

static void
lone_free (DwStore *store)
{
  g_free (store);
}

/* Reads a session from its main file or database alone. Fails as dw_pass_run() does. */
static DwReading *
read_lone_file (const DwUnit *unit, GCancellable *cancellable, GError **error)
{
  const DwFile *main = dw_unit_get_main (unit);
  LoneStore *store = g_new0 (LoneStore, 1);
  g_autoptr (DwUnit) lone = NULL;

  *store = (LoneStore){ { lone_open, lone_open_database, lone_stamp, lone_find, lone_free },
                        unit->store,
                        main->path };
  lone = dw_unit_new (unit->agent, unit->root, unit->machine, unit->key, &store->store);
  lone->member = g_strdup (unit->member);
  if (dw_unit_add_matched_file (lone, main->path, main->layout))
    return dw_pass_run (lone, NULL, cancellable, error);

  g_set_error (error, G_IO_ERROR, G_IO_ERROR_NOT_FOUND, "%s: %s", main->path, g_strerror (ENOENT));
  return NULL;
}

static gboolean
has_other_files (const DwReading *reading)
{
  guint n_files = 0;

  for (guint i = 0; i < reading->sources->len; i++)
    n_files += ((const DwSource *) reading->sources->pdata[i])->stamp.size > 0;
  return n_files > 1;
}

/* A value that changes when the main file is read alone came from another file. */
static gboolean
find_lacks (DwSessionStats *self, const DwUnit *unit, const DwReading *reading,
            GCancellable *cancellable, GError **error)
{
  const DwSession *session = self->session;
  g_autoptr (DwReading) lone = NULL;

  if (session->cwd == NULL || self->traits->spec->guessed_folder)
    self->lacks |= DW_LACKS_FOLDER;
  if (!has_other_files (reading))
    return TRUE;

  lone = read_lone_file (unit, cancellable, error);
  if (lone == NULL)
    return FALSE;

  if (g_strcmp0 (lone->session->title, session->title) != 0)
    self->lacks |= DW_LACKS_TITLE;
  if (lone->session->cwd == NULL)
    self->lacks |= DW_LACKS_FOLDER;
  if (lone->session->model == NULL && session->model != NULL)
    self->lacks |= DW_LACKS_MODEL;
  return TRUE;
}

DwSessionStats *
dw_session_stats_new (DwUnit *unit, const DwTraits *traits, GCancellable *cancellable,
                      GError **error)
{
  g_autoptr (DwSessionStats) self = g_new0 (DwSessionStats, 1);
  g_autoptr (DwSizeMeter) meter = dw_size_meter_new (unit, traits, FALSE, &self->stored);
  g_auto (Watch) watch = {
    self,
    g_build_filename (unit->root, dw_unit_get_main (unit)->path, NULL),
    dw_naive_reader_new (traits),
    g_array_new (FALSE, FALSE, sizeof (DwTrace)),
    g_hash_table_new_full (g_int64_hash, g_int64_equal, g_free, NULL),
    g_hash_table_new_full (g_int64_hash, g_int64_equal, g_free, NULL),
  };
  DwObserver observers[] = { dw_size_meter_observe (meter),
                             { .record = record_cb, .data = &watch } };
  DwSink sink = { append_cb, update_cb, &watch };
  DwPassOptions options = { &sink, observers, G_N_ELEMENTS (observers) };
  g_autoptr (DwReading) reading = NULL;

  self->traits = traits;
  reading = dw_pass_run (unit, &options, cancellable, error);
  if (reading == NULL || !dw_size_meter_finish (meter, reading, error))
    return NULL;

  self->session = dw_session_ref (reading->session);
  self->has_cost |= self->session->cost >= 0;
  self->has_thread |= self->session->parent_id != NULL || self->session->forked_from != NULL;
  if (self->has_records)
    self->naive = dw_naive_reader_compare (watch.naive, reading->outline, watch.traces);
  count_events (&watch, reading->outline);

  if (self->has_reply && self->session->parent_id == NULL &&
      !find_lacks (self, unit, reading, cancellable, error))
    return NULL;
  return g_steal_pointer (&self);
}

gboolean
dw_session_size_measure (DwUnit *unit, const DwTraits *traits, DwSessionSize *stored,
                         GCancellable *cancellable, GError **error)
{
  g_autoptr (DwSizeMeter) meter = dw_size_meter_new (unit, traits, TRUE, stored);
  DwObserver observer = dw_size_meter_observe (meter);
  DwPassOptions options = { NULL, &observer, 1 };
  g_autoptr (DwReading) reading = dw_pass_run (unit, &options, cancellable, error);

  return reading != NULL && dw_size_meter_finish (meter, reading, error);
}

void
dw_session_stats_free (DwSessionStats *self)
{
  g_clear_pointer (&self->session, dw_session_unref);
  dw_session_size_clear (&self->stored);
  g_free (self->format_version);
  g_free (self);
}
