#include "list/dw-session-figures.h"

#include "jobs/dw-reloader.h"

#define REST_FACTOR 10
#define LONGEST_REST_MS 30000

struct _DwSessionFigures
{
  GObject parent_instance;
  DwJobRunner *runner;
  GListModel *items;
  DwReloader *reloader;
  DwFilter *filter;
  guint n_items; /* At the last update. */

  GHashTable *costs;   /* DwUsageSum by key. NULL, like the next, until it is loaded. */
  GHashTable *digests; /* By day. */
};

/* The input and the output of one load. */
typedef struct
{
  DwFilter *filter;
  GPtrArray *sessions;
  DwDay first_day;

  GHashTable *costs;
  GHashTable *digests;
} Load;

G_DEFINE_FINAL_TYPE (DwSessionFigures, dw_session_figures, G_TYPE_OBJECT)

static void
load_free (gpointer data)
{
  g_autofree Load *load = data;

  dw_filter_free (load->filter);
  g_ptr_array_unref (load->sessions);
  g_clear_pointer (&load->costs, g_hash_table_unref);
  g_clear_pointer (&load->digests, g_hash_table_unref);
}

static gpointer
load_run (DwService *service, gpointer data, GCancellable *cancellable, GError **error)
{
  Load *load = data;
  g_autoptr (DwUsageReport) report = dw_service_price (
      service, (DwSession *const *) load->sessions->pdata, load->sessions->len, cancellable, error);
  g_autoptr (GPtrArray) rows = NULL;

  if (report == NULL)
    return NULL;

  rows = dw_usage_report_group (report, DW_USAGE_BY_SESSION);
  load->costs = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, g_free);
  for (guint i = 0; i < rows->len; i++)
    {
      const DwUsageRow *row = rows->pdata[i];

      g_hash_table_insert (load->costs, g_strdup (row->key),
                           g_memdup2 (&row->sum, sizeof row->sum));
    }
  if (load->first_day != DW_DAY_UNKNOWN)
    load->digests = dw_service_digest (service, load->filter, load->first_day, cancellable, error);
  return NULL;
}

static gconstpointer
look_up (GHashTable *table, gconstpointer key)
{
  return table != NULL ? g_hash_table_lookup (table, key) : NULL;
}

static void
apply (DwSessionFigures *self)
{
  for (guint i = 0; i < g_list_model_get_n_items (self->items); i++)
    {
      g_autoptr (DwSessionItem) item = g_list_model_get_item (self->items, i);
      DwDay day = dw_session_item_get_fields (item)->day;

      dw_session_item_set_figures (item, look_up (self->costs, dw_session_item_get_key (item)),
                                   look_up (self->digests, GUINT_TO_POINTER (day)));
    }
}

/* A failure leaves the figures out. The list itself tells what is wrong with the index. */
static void
loaded_cb (GObject *object, GAsyncResult *task, gpointer owner)
{
  DwSessionFigures *self = owner;
  Load *load = dw_job_get_data (task);

  dw_reloader_done (self->reloader, task);
  dw_job_runner_run_finish (task, NULL);
  g_clear_pointer (&self->costs, g_hash_table_unref);
  g_clear_pointer (&self->digests, g_hash_table_unref);
  self->costs = g_steal_pointer (&load->costs);
  self->digests = g_steal_pointer (&load->digests);
  apply (self);
}

static void
start_load (gpointer owner, GCancellable *cancellable)
{
  static const DwJob job = { DW_LANE_SUMMARY, load_run, load_free };
  DwSessionFigures *self = owner;
  Load *load = g_new0 (Load, 1);

  load->filter = dw_filter_copy (self->filter);
  load->sessions = g_ptr_array_new_with_free_func ((GDestroyNotify) dw_session_unref);
  for (guint i = 0; i < g_list_model_get_n_items (self->items); i++)
    {
      g_autoptr (DwSessionItem) item = g_list_model_get_item (self->items, i);
      const DwSessionFields *fields = dw_session_item_get_fields (item);

      g_ptr_array_add (load->sessions, dw_session_ref (fields->session));
      if (fields->day != DW_DAY_UNKNOWN)
        load->first_day = fields->day;
    }
  dw_job_runner_run_async (self->runner, &job, load, cancellable, loaded_cb, self);
}

void
dw_session_figures_update (DwSessionFigures *self, const DwFilter *filter)
{
  g_autoptr (DwFilter) previous = self->filter;
  guint n_before = self->n_items;
  gboolean is_same;

  self->filter = dw_filter_copy (filter);
  self->filter->limit = 0;
  self->n_items = g_list_model_get_n_items (self->items);
  is_same = dw_filter_equal (previous, self->filter);
  if (!is_same)
    g_clear_pointer (&self->digests, g_hash_table_unref);
  apply (self);

  if (is_same && self->n_items == n_before)
    dw_reloader_invalidate (self->reloader);
  else
    dw_reloader_restart (self->reloader);
}

static void
dw_session_figures_finalize (GObject *object)
{
  DwSessionFigures *self = DW_SESSION_FIGURES (object);

  dw_reloader_free (self->reloader);
  g_object_unref (self->runner);
  g_object_unref (self->items);
  dw_filter_free (self->filter);
  g_clear_pointer (&self->costs, g_hash_table_unref);
  g_clear_pointer (&self->digests, g_hash_table_unref);
  G_OBJECT_CLASS (dw_session_figures_parent_class)->finalize (object);
}

static void
dw_session_figures_class_init (DwSessionFiguresClass *klass)
{
  G_OBJECT_CLASS (klass)->finalize = dw_session_figures_finalize;
}

static void
dw_session_figures_init (DwSessionFigures *self)
{
  self->filter = dw_filter_new ();
  self->reloader = dw_reloader_new (start_load, self, REST_FACTOR, LONGEST_REST_MS);
}

DwSessionFigures *
dw_session_figures_new (DwJobRunner *runner, GListModel *items)
{
  DwSessionFigures *self = g_object_new (DW_TYPE_SESSION_FIGURES, NULL);

  self->runner = g_object_ref (runner);
  self->items = g_object_ref (items);
  return self;
}
