#include "list/dw-session-model.h"

#include "base/dw-time.h"
#include "common/dw-widget-util.h"

#define FIRST_LIMIT 30
#define GROWTH 4

/* A slow search is not repeated for every line that an agent writes. */
#define REST_FACTOR 3

struct _DwSessionModel
{
  GObject parent_instance;
  DwJobRunner *runner;
  GListStore *items;
  DwCriteria criteria;
  GHashTable *unfolded;
  guint limit;

  DwListing *listing; /* The last one, without its items. */
  GError *error;

  GCancellable *cancellable;
  gboolean is_running;
  gboolean is_stale; /* The index changed since the last load began. */
  gboolean is_outdated;
  guint rest_source;
  guint midnight_source;
};

typedef struct
{
  DwCriteria criteria;
  GStrv unfolded;
  guint limit;
  gint64 took_ms;
} Load;

enum
{
  OUTDATED,
  UPDATING,
  UPDATED,
  N_SIGNALS,
};

static guint signals[N_SIGNALS];

G_DEFINE_FINAL_TYPE (DwSessionModel, dw_session_model, G_TYPE_OBJECT)

static void start_load (DwSessionModel *self);

static void
load_free (gpointer data)
{
  g_autofree Load *load = data;

  dw_criteria_clear (&load->criteria);
  g_strfreev (load->unfolded);
}

static gpointer
load_run (DwService *service, gpointer data, GCancellable *cancellable, GError **error)
{
  Load *load = data;
  gint64 started_at = g_get_monotonic_time ();
  DwListing *listing = dw_listing_load (service, &load->criteria, load->limit,
                                        (const char *const *) load->unfolded, cancellable, error);

  load->took_ms = (g_get_monotonic_time () - started_at) / G_TIME_SPAN_MILLISECOND;
  return listing;
}

static void
rest_over_cb (gpointer data)
{
  DwSessionModel *self = data;

  self->rest_source = 0;
  if (self->is_stale)
    start_load (self);
}

static void
load_done (GObject *object, GAsyncResult *task, gpointer owner)
{
  g_autoptr (GError) error = NULL;
  g_autoptr (DwListing) result = dw_job_runner_run_finish (task, &error);
  DwSessionModel *self = owner;
  const Load *load = dw_job_get_data (task);
  gboolean is_new = self->is_outdated;

  self->is_running = FALSE;
  self->is_outdated = FALSE;
  self->rest_source = g_timeout_add_once (load->took_ms * REST_FACTOR, rest_over_cb, self);
  g_clear_error (&self->error);
  self->error = error != NULL ? g_error_copy (error) : NULL;

  g_signal_emit (self, signals[UPDATING], 0);
  if (result != NULL)
    {
      DwListing previous = *self->listing;

      *self->listing = *(DwListing *) result;
      *(DwListing *) result = previous;
      dw_session_items_merge (self->items, self->listing->items);
      g_ptr_array_set_size (self->listing->items, 0);
    }
  else
    {
      self->listing->has_more = FALSE;
      g_list_store_remove_all (self->items);
    }
  g_signal_emit (self, signals[UPDATED], 0, is_new);
}

static void
start_load (DwSessionModel *self)
{
  static const DwJob job = { DW_LANE_LIST, load_run, load_free, (GDestroyNotify) dw_listing_free };
  g_autofree gpointer *keys = g_hash_table_get_keys_as_array (self->unfolded, NULL);
  Load *load = g_new0 (Load, 1);

  dw_criteria_copy (&load->criteria, &self->criteria);
  load->unfolded = g_strdupv ((char **) keys);
  load->limit = self->limit;

  self->is_running = TRUE;
  self->is_stale = FALSE;
  g_clear_handle_id (&self->rest_source, g_source_remove);
  dw_job_runner_run_async (self->runner, &job, load, dw_cancellable_renew (&self->cancellable),
                           load_done, self);
}

/* A load in flight is left to finish, or a busy index would keep the list from ever filling. */
static void
index_changed_cb (DwSessionModel *self)
{
  self->is_stale = TRUE;
  if (!self->is_running && self->rest_source == 0)
    start_load (self);
}

static gboolean midnight_cb (gpointer data);

static void
wait_for_midnight (DwSessionModel *self)
{
  gint64 left_ms = dw_time_parse_bound ("today", TRUE) - dw_time_now ();

  self->midnight_source = g_timeout_add_seconds (MAX (left_ms, 0) / 1000 + 2, midnight_cb, self);
}

/* "Today" becomes "Yesterday". */
static gboolean
midnight_cb (gpointer data)
{
  index_changed_cb (data);
  wait_for_midnight (data);
  return G_SOURCE_REMOVE;
}

GListModel *
dw_session_model_get_items (DwSessionModel *self)
{
  return G_LIST_MODEL (self->items);
}

const DwCriteria *
dw_session_model_get_criteria (DwSessionModel *self)
{
  return &self->criteria;
}

void
dw_session_model_set_criteria (DwSessionModel *self, const DwCriteria *criteria)
{
  dw_criteria_copy (&self->criteria, criteria);
  self->limit = FIRST_LIMIT;
  self->is_outdated = TRUE;
  start_load (self);
  g_signal_emit (self, signals[OUTDATED], 0);
}

void
dw_session_model_set_unfolded (DwSessionModel *self, const char *key, gboolean is_unfolded)
{
  if (is_unfolded ? g_hash_table_add (self->unfolded, g_strdup (key))
                  : g_hash_table_remove (self->unfolded, key))
    start_load (self);
}

void
dw_session_model_load_more (DwSessionModel *self)
{
  if (!self->listing->has_more || self->is_outdated ||
      g_list_model_get_n_items (G_LIST_MODEL (self->items)) < self->limit)
    return;
  self->limit *= GROWTH;
  start_load (self);
}

DwQuery *
dw_session_model_get_query (DwSessionModel *self, const char **text)
{
  *text = self->listing->query_text;
  return self->listing->query;
}

const GError *
dw_session_model_get_error (DwSessionModel *self)
{
  return self->error;
}

gboolean
dw_session_model_is_outdated (DwSessionModel *self)
{
  return self->is_outdated;
}

gboolean
dw_session_model_is_loading (DwSessionModel *self)
{
  return self->is_running || self->is_stale;
}

static void
dw_session_model_dispose (GObject *object)
{
  DwSessionModel *self = DW_SESSION_MODEL (object);

  g_cancellable_cancel (self->cancellable);
  g_clear_handle_id (&self->rest_source, g_source_remove);
  g_clear_handle_id (&self->midnight_source, g_source_remove);
  g_clear_object (&self->cancellable);
  g_clear_object (&self->items);
  g_clear_object (&self->runner);
  g_clear_pointer (&self->unfolded, g_hash_table_unref);
  g_clear_pointer (&self->listing, dw_listing_free);
  g_clear_error (&self->error);
  dw_criteria_clear (&self->criteria);
  G_OBJECT_CLASS (dw_session_model_parent_class)->dispose (object);
}

static void
dw_session_model_class_init (DwSessionModelClass *klass)
{
  G_OBJECT_CLASS (klass)->dispose = dw_session_model_dispose;
  signals[OUTDATED] = g_signal_new ("outdated", DW_TYPE_SESSION_MODEL, G_SIGNAL_RUN_LAST, 0, NULL,
                                    NULL, NULL, G_TYPE_NONE, 0);
  signals[UPDATING] = g_signal_new ("updating", DW_TYPE_SESSION_MODEL, G_SIGNAL_RUN_LAST, 0, NULL,
                                    NULL, NULL, G_TYPE_NONE, 0);
  signals[UPDATED] = g_signal_new ("updated", DW_TYPE_SESSION_MODEL, G_SIGNAL_RUN_LAST, 0, NULL,
                                   NULL, NULL, G_TYPE_NONE, 1, G_TYPE_BOOLEAN);
}

static void
dw_session_model_init (DwSessionModel *self)
{
  self->items = g_list_store_new (DW_TYPE_SESSION_ITEM);
  self->unfolded = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL);
  self->listing = g_new0 (DwListing, 1);
  self->listing->items = g_ptr_array_new ();
  wait_for_midnight (self);
}

DwSessionModel *
dw_session_model_new (DwJobRunner *runner)
{
  DwSessionModel *self = g_object_new (DW_TYPE_SESSION_MODEL, NULL);

  self->runner = g_object_ref (runner);
  dw_ui_connect (runner, "changed", index_changed_cb, self);
  dw_session_model_set_criteria (self, &(DwCriteria){ 0 });
  return self;
}
