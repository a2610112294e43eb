#include "usage/dw-usage-table.h"

#include "base/dw-text.h"
#include "common/dw-widget-util.h"
#include "common/dw-wording.h"
#include "usage/dw-usage-format.h"

#include <glib/gi18n.h>

#define FIRST_ROWS 10
#define MORE_ROWS 40

/* A row's widgets. They are filled anew when the figures change, so that the focus stays. */
typedef struct
{
  GtkWidget *row;
  GtkLabel *title;
  GtkLabel *detail;
  GtkLabel *tokens;
  GtkLabel *cost;
  GtkProgressBar *share;
} Line;

struct _DwUsageTable
{
  GtkBox parent_instance;
  DwUsageSummary *summary;
  DwUsageGrouping by;
  guint limit;

  GtkListBox *list;
  GArray *lines;
  GtkWidget *more_button;
};

G_DEFINE_FINAL_TYPE (DwUsageTable, dw_usage_table, GTK_TYPE_BOX)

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
fill_line (DwUsageTable *self, const Line *line, const DwUsageRow *row, gint64 most)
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
  gtk_list_box_row_set_activatable (GTK_LIST_BOX_ROW (line->row), row->key != NULL);
  dw_ui_set_name (line->row, name);
}

static GtkLabel *
add_label (GtkWidget *box, gboolean is_figure, const char *css_class)
{
  GtkWidget *label =
      g_object_new (GTK_TYPE_LABEL, "xalign", 0.0, "hexpand", !is_figure, "single-line-mode", TRUE,
                    "ellipsize", is_figure ? PANGO_ELLIPSIZE_NONE : PANGO_ELLIPSIZE_END, NULL);

  dw_ui_set_css_class (label, "numeric", is_figure);
  if (css_class != NULL)
    gtk_widget_add_css_class (label, css_class);
  gtk_box_append (GTK_BOX (box), label);
  return GTK_LABEL (label);
}

static void
add_line (DwUsageTable *self)
{
  GtkWidget *box = gtk_box_new (GTK_ORIENTATION_VERTICAL, 2);
  GtkWidget *upper = gtk_box_new (GTK_ORIENTATION_HORIZONTAL, 12);
  GtkWidget *lower = gtk_box_new (GTK_ORIENTATION_HORIZONTAL, 12);
  Line line = { g_object_new (GTK_TYPE_LIST_BOX_ROW, "child", box, NULL) };

  line.title = add_label (upper, FALSE, NULL);
  line.tokens = add_label (upper, TRUE, "heading");
  line.detail = add_label (lower, FALSE, "detail");
  line.cost = add_label (lower, TRUE, "small");
  line.share = g_object_new (GTK_TYPE_PROGRESS_BAR, "accessible-role",
                             GTK_ACCESSIBLE_ROLE_PRESENTATION, "margin-top", 4, NULL);

  gtk_widget_add_css_class (line.row, "usage-row");
  gtk_box_append (GTK_BOX (box), upper);
  gtk_box_append (GTK_BOX (box), lower);
  gtk_box_append (GTK_BOX (box), GTK_WIDGET (line.share));
  gtk_list_box_append (self->list, line.row);
  g_array_append_val (self->lines, line);
}

static void
update (DwUsageTable *self)
{
  guint n_rows = self->summary->rows[self->by]->len;
  guint n_shown = MIN (n_rows, self->limit);
  gint64 most = 1;

  for (guint i = 0; i < n_rows; i++)
    most = MAX (most, dw_tokens_get_total (&get_row (self, i)->sum.tokens));

  while (self->lines->len < n_shown)
    add_line (self);
  for (guint i = n_shown; i < self->lines->len; i++)
    gtk_list_box_remove (self->list, g_array_index (self->lines, Line, i).row);
  g_array_set_size (self->lines, n_shown);

  for (guint i = 0; i < n_shown; i++)
    fill_line (self, &g_array_index (self->lines, Line, i), get_row (self, i), most);
  gtk_widget_set_visible (self->more_button, n_shown < n_rows);
}

void
dw_usage_table_show (DwUsageTable *self, DwUsageSummary *summary)
{
  g_clear_pointer (&self->summary, dw_usage_summary_unref);
  self->summary = dw_usage_summary_ref (summary);
  update (self);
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
  guint next = self->lines->len;

  self->limit += MORE_ROWS;
  update (self);
  gtk_widget_grab_focus (g_array_index (self->lines, Line, next).row);
}

static void
tab_toggled_cb (DwUsageTable *self, GtkToggleButton *tab)
{
  if (!gtk_toggle_button_get_active (tab))
    return;
  self->by = GPOINTER_TO_INT (g_object_get_data (G_OBJECT (tab), "by"));
  self->limit = FIRST_ROWS;
  update (self);
}

static GtkWidget *
new_tabs (DwUsageTable *self)
{
  static const struct
  {
    DwUsageGrouping by;
    const char *label;
  } tabs[] = {
    { DW_USAGE_BY_MODEL, N_ ("By Model") },
    { DW_USAGE_BY_PROJECT, N_ ("By Project") },
    { DW_USAGE_BY_SESSION, N_ ("By Session") },
    { DW_USAGE_BY_DAY, N_ ("By Day") },
  };
  GtkWidget *box = g_object_new (GTK_TYPE_BOX, "css-classes",
                                 (const char *[]){ "linked", "usage-tabs", NULL }, NULL);

  for (guint i = 0; i < G_N_ELEMENTS (tabs); i++)
    {
      GtkWidget *tab = g_object_new (GTK_TYPE_TOGGLE_BUTTON, "label", _ (tabs[i].label), "hexpand",
                                     TRUE, "group", gtk_widget_get_first_child (box), "active",
                                     tabs[i].by == self->by, NULL);

      gtk_label_set_ellipsize (GTK_LABEL (gtk_button_get_child (GTK_BUTTON (tab))),
                               PANGO_ELLIPSIZE_END);
      g_object_set_data (G_OBJECT (tab), "by", GINT_TO_POINTER (tabs[i].by));
      dw_ui_connect (tab, "toggled", tab_toggled_cb, self);
      gtk_box_append (GTK_BOX (box), tab);
    }
  return g_object_new (ADW_TYPE_CLAMP, "child", box, "maximum-size", 440, NULL);
}

static void
dw_usage_table_finalize (GObject *object)
{
  DwUsageTable *self = DW_USAGE_TABLE (object);

  g_clear_pointer (&self->summary, dw_usage_summary_unref);
  g_array_unref (self->lines);
  G_OBJECT_CLASS (dw_usage_table_parent_class)->finalize (object);
}

static void
dw_usage_table_class_init (DwUsageTableClass *klass)
{
  G_OBJECT_CLASS (klass)->finalize = dw_usage_table_finalize;
}

static void
dw_usage_table_init (DwUsageTable *self)
{
  self->by = DW_USAGE_BY_MODEL;
  self->limit = FIRST_ROWS;
  self->lines = g_array_new (FALSE, FALSE, sizeof (Line));
  self->list = g_object_new (GTK_TYPE_LIST_BOX, "selection-mode", GTK_SELECTION_NONE, NULL);
  self->more_button = g_object_new (GTK_TYPE_BUTTON, "label", _ ("Show More"), "has-frame", FALSE,
                                    "halign", GTK_ALIGN_CENTER, NULL);

  g_object_set (self, "orientation", GTK_ORIENTATION_VERTICAL, "spacing", 12, NULL);
  gtk_widget_add_css_class (GTK_WIDGET (self->list), "boxed-list");
  gtk_box_append (GTK_BOX (self), new_tabs (self));
  gtk_box_append (GTK_BOX (self), GTK_WIDGET (self->list));
  gtk_box_append (GTK_BOX (self), self->more_button);
  dw_ui_connect (self->list, "row-activated", row_activated_cb, self);
  dw_ui_connect (self->more_button, "clicked", more_clicked_cb, self);
}
