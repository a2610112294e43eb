#include "usage/dw-usage-page-private.h"

#include "common/dw-widget-util.h"
#include "common/dw-wording.h"

#include <glib/gi18n.h>

#define FIRST_ROWS 10
#define MORE_ROWS 40

#define DW_TYPE_USAGE_TABLE_ROW (dw_usage_table_row_get_type ())
G_DECLARE_FINAL_TYPE (DwUsageTableRow, dw_usage_table_row, DW, USAGE_TABLE_ROW, GtkListBoxRow)

/* A row is filled again when the figures change, so that it keeps the focus. */
struct _DwUsageTableRow
{
  GtkListBoxRow parent_instance;
  GtkLabel *title;
  GtkLabel *detail;
  GtkLabel *tokens;
  GtkLabel *cost;
  GtkProgressBar *share;
};

struct _DwUsageTable
{
  GtkBox parent_instance;
  DwUsageSummary *summary;
  DwUsageGrouping by;
  guint limit;

  GtkListBox *list;
  GtkWidget *more_button;
};

enum
{
  PROP_SUMMARY = 1,
  PROP_GROUPING,
  N_PROPS,
};

static GParamSpec *properties[N_PROPS];

GType dw_usage_grouping_get_type (void);

G_DEFINE_ENUM_TYPE (DwUsageGrouping, dw_usage_grouping,
                    G_DEFINE_ENUM_VALUE (DW_USAGE_BY_MODEL, "model"),
                    G_DEFINE_ENUM_VALUE (DW_USAGE_BY_PROJECT, "project"),
                    G_DEFINE_ENUM_VALUE (DW_USAGE_BY_SESSION, "session"),
                    G_DEFINE_ENUM_VALUE (DW_USAGE_BY_DAY, "day"))

G_DEFINE_FINAL_TYPE (DwUsageTableRow, dw_usage_table_row, GTK_TYPE_LIST_BOX_ROW)
G_DEFINE_FINAL_TYPE (DwUsageTable, dw_usage_table, GTK_TYPE_BOX)

static void
dw_usage_table_row_dispose (GObject *object)
{
  DwUsageTableRow *self = DW_USAGE_TABLE_ROW (object);

  gtk_list_box_row_set_child (GTK_LIST_BOX_ROW (self), NULL);
  gtk_widget_dispose_template (GTK_WIDGET (self), DW_TYPE_USAGE_TABLE_ROW);
  G_OBJECT_CLASS (dw_usage_table_row_parent_class)->dispose (object);
}

static void
dw_usage_table_row_class_init (DwUsageTableRowClass *klass)
{
  GObjectClass *object_class = G_OBJECT_CLASS (klass);
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS (klass);

  object_class->dispose = dw_usage_table_row_dispose;

  gtk_widget_class_set_template_from_resource (widget_class,
                                               DW_RESOURCE ("usage/dw-usage-table-row.ui"));
  gtk_widget_class_bind_template_child (widget_class, DwUsageTableRow, title);
  gtk_widget_class_bind_template_child (widget_class, DwUsageTableRow, detail);
  gtk_widget_class_bind_template_child (widget_class, DwUsageTableRow, tokens);
  gtk_widget_class_bind_template_child (widget_class, DwUsageTableRow, cost);
  gtk_widget_class_bind_template_child (widget_class, DwUsageTableRow, share);
}

static void
dw_usage_table_row_init (DwUsageTableRow *self)
{
  gtk_widget_init_template (GTK_WIDGET (self));
}

/* The latest day comes first. */
static const DwUsageRow *
get_row (DwUsageTable *self, guint position)
{
  GPtrArray *rows = self->summary->rows[self->by];

  return rows->pdata[self->by == DW_USAGE_BY_DAY ? rows->len - 1 - position : position];
}

static char *
dup_title (DwUsageTable *self, const DwUsageRow *row)
{
  const char *title = row->run->session->title;

  if (row->key == NULL)
    return g_strdup (_ ("Not recorded"));
  if (self->by == DW_USAGE_BY_DAY)
    return dw_series_word_days (row->run->day, row->run->day);
  if (self->by == DW_USAGE_BY_PROJECT)
    return dw_wording_project (row->key);
  if (self->by == DW_USAGE_BY_SESSION)
    return g_strdup (title != NULL ? title : _ ("Untitled session"));
  return dw_text_to_line (row->key, DW_TITLE_MAX_CHARS);
}

static char *
dup_detail (DwUsageTable *self, const DwUsageRow *row)
{
  const DwSession *session = row->run->session;
  g_autofree char *input = dw_usage_word_count (row->sum.tokens.input);
  g_autofree char *output = dw_usage_word_count (row->sum.tokens.output);
  g_autofree char *cached =
      dw_usage_word_count (row->sum.tokens.cache_read + row->sum.tokens.cache_write);
  g_autofree char *project =
      session->project != NULL ? dw_wording_project (session->project) : NULL;
  const char *agent = dw_wording_agent (self->summary->context, session->agent);

  if (self->by == DW_USAGE_BY_SESSION)
    return g_strjoin (" · ", agent, project != NULL ? project : session->machine,
                      project != NULL ? session->machine : NULL, NULL);
  if (self->by == DW_USAGE_BY_PROJECT && row->key != NULL)
    return dw_wording_path (row->key);
  return g_strdup_printf (_ ("%s input · %s output · %s cache"), input, output, cached);
}

static void
fill_row (DwUsageTable *self, DwUsageTableRow *line, const DwUsageRow *row, gint64 most)
{
  gint64 total = dw_tokens_get_total (&row->sum.tokens);
  g_autofree char *title = dup_title (self, row);
  g_autofree char *detail = dup_detail (self, row);
  g_autofree char *tokens = dw_usage_word_count (total);
  g_autofree char *cost = dw_usage_word_cost (&row->sum);
  /* Translators: a row as a screen reader says it, as in "shop: 1.2M tokens, cost $3.40". */
  g_autofree char *name = g_strdup_printf (_ ("%s: %s tokens, cost %s"), title, tokens, cost);

  gtk_label_set_text (line->title, title);
  gtk_label_set_text (line->detail, detail);
  gtk_label_set_text (line->tokens, tokens);
  gtk_label_set_text (line->cost,
                      row->sum.cost > 0 || row->sum.estimate >= 0 ? cost : _ ("Cost unknown"));
  gtk_progress_bar_set_fraction (line->share, (double) total / (double) most);
  gtk_list_box_row_set_activatable (GTK_LIST_BOX_ROW (line), row->key != NULL);
  dw_ui_set_name (GTK_WIDGET (line), name);
}

static void
update (DwUsageTable *self)
{
  guint n_rows = self->summary != NULL ? self->summary->rows[self->by]->len : 0;
  guint n_shown = MIN (n_rows, self->limit);
  GtkListBoxRow *spare;
  gint64 most = 1;

  for (guint i = 0; i < n_rows; i++)
    most = MAX (most, dw_tokens_get_total (&get_row (self, i)->sum.tokens));

  while ((spare = gtk_list_box_get_row_at_index (self->list, (int) n_shown)) != NULL)
    gtk_list_box_remove (self->list, GTK_WIDGET (spare));
  for (guint i = 0; i < n_shown; i++)
    {
      gpointer line = gtk_list_box_get_row_at_index (self->list, (int) i);

      if (line == NULL)
        {
          line = g_object_new (DW_TYPE_USAGE_TABLE_ROW, NULL);
          gtk_list_box_append (self->list, line);
        }
      fill_row (self, line, get_row (self, i), most);
    }
  gtk_widget_set_visible (self->more_button, n_shown < n_rows);
}

static void
row_activated_cb (DwUsageTable *self, GtkListBoxRow *widget)
{
  const DwUsageRow *row = get_row (self, (guint) gtk_list_box_row_get_index (widget));
  g_autofree char *query = NULL;

  if (self->by == DW_USAGE_BY_SESSION)
    {
      gtk_widget_activate_action (GTK_WIDGET (self), "win.open-session", "s", row->key);
      return;
    }

  if (self->by == DW_USAGE_BY_DAY)
    query = dw_usage_summary_query_days (self->summary, row->run->day, row->run->day);
  else
    query =
        dw_usage_summary_query_value (self->summary, dw_usage_grouping_names[self->by], row->key);
  gtk_widget_activate_action (GTK_WIDGET (self), "win.search", "s", query);
}

static void
more_clicked_cb (DwUsageTable *self)
{
  int next = (int) self->limit;

  self->limit += MORE_ROWS;
  update (self);
  gtk_widget_grab_focus (GTK_WIDGET (gtk_list_box_get_row_at_index (self->list, next)));
}

static void
dw_usage_table_get_property (GObject *object, guint id, GValue *value, GParamSpec *pspec)
{
  DwUsageTable *self = DW_USAGE_TABLE (object);

  switch (id)
    {
    case PROP_SUMMARY:
      g_value_set_boxed (value, self->summary);
      break;
    case PROP_GROUPING:
      g_value_set_enum (value, self->by);
      break;
    default:
      G_OBJECT_WARN_INVALID_PROPERTY_ID (object, id, pspec);
    }
}

static void
dw_usage_table_set_property (GObject *object, guint id, const GValue *value, GParamSpec *pspec)
{
  DwUsageTable *self = DW_USAGE_TABLE (object);

  switch (id)
    {
    case PROP_SUMMARY:
      g_clear_pointer (&self->summary, dw_usage_summary_unref);
      self->summary = g_value_dup_boxed (value);
      update (self);
      break;
    case PROP_GROUPING:
      self->by = g_value_get_enum (value);
      self->limit = FIRST_ROWS;
      update (self);
      break;
    default:
      G_OBJECT_WARN_INVALID_PROPERTY_ID (object, id, pspec);
    }
}

static void
dw_usage_table_dispose (GObject *object)
{
  DwUsageTable *self = DW_USAGE_TABLE (object);

  gtk_widget_dispose_template (GTK_WIDGET (self), DW_TYPE_USAGE_TABLE);
  g_clear_pointer (&self->summary, dw_usage_summary_unref);
  G_OBJECT_CLASS (dw_usage_table_parent_class)->dispose (object);
}

static void
dw_usage_table_class_init (DwUsageTableClass *klass)
{
  GObjectClass *object_class = G_OBJECT_CLASS (klass);
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS (klass);

  object_class->dispose = dw_usage_table_dispose;
  object_class->get_property = dw_usage_table_get_property;
  object_class->set_property = dw_usage_table_set_property;

  properties[PROP_SUMMARY] = g_param_spec_boxed ("summary", NULL, NULL, DW_TYPE_USAGE_SUMMARY,
                                                 G_PARAM_READWRITE | G_PARAM_STATIC_STRINGS);
  properties[PROP_GROUPING] =
      g_param_spec_enum ("grouping", NULL, NULL, dw_usage_grouping_get_type (), DW_USAGE_BY_MODEL,
                         G_PARAM_READWRITE | G_PARAM_STATIC_STRINGS);
  g_object_class_install_properties (object_class, N_PROPS, properties);
  gtk_widget_class_install_property_action (widget_class, "table.group-by", "grouping");

  gtk_widget_class_set_template_from_resource (widget_class,
                                               DW_RESOURCE ("usage/dw-usage-table.ui"));
  gtk_widget_class_bind_template_child (widget_class, DwUsageTable, list);
  gtk_widget_class_bind_template_child (widget_class, DwUsageTable, more_button);
  gtk_widget_class_bind_template_callback (widget_class, row_activated_cb);
  gtk_widget_class_bind_template_callback (widget_class, more_clicked_cb);
}

static void
dw_usage_table_init (DwUsageTable *self)
{
  self->by = DW_USAGE_BY_MODEL;
  self->limit = FIRST_ROWS;
  gtk_widget_init_template (GTK_WIDGET (self));
}
