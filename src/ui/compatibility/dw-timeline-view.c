#include "compatibility/dw-timeline-view-private.h"

#include "common/dw-widget-util.h"
#include "common/dw-wrap-box.h"
#include "compatibility/dw-findings-private.h"

#include <glib/gi18n.h>

struct _DwTimelineView
{
  GtkBox parent_instance;
};

/* One build. A new result fills the same widgets again, so they keep the focus. */
#define DW_TYPE_TIMELINE_ROW (dw_timeline_row_get_type ())
G_DECLARE_FINAL_TYPE (DwTimelineRow, dw_timeline_row, DW, TIMELINE_ROW, GtkBox)

struct _DwTimelineRow
{
  GtkBox parent_instance;
  GtkLabel *version;
  GtkWidget *verified;
  GtkWidget *installed;
  GtkWidget *latest;
  GtkLabel *evidence;
  DwFindings *findings;
  DwFindings *gaps;
};

G_DEFINE_FINAL_TYPE (DwTimelineView, dw_timeline_view, GTK_TYPE_BOX)
G_DEFINE_FINAL_TYPE (DwTimelineRow, dw_timeline_row, GTK_TYPE_BOX)

static void
dw_timeline_row_dispose (GObject *object)
{
  gtk_widget_dispose_template (GTK_WIDGET (object), DW_TYPE_TIMELINE_ROW);
  G_OBJECT_CLASS (dw_timeline_row_parent_class)->dispose (object);
}

static void
dw_timeline_row_class_init (DwTimelineRowClass *klass)
{
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS (klass);

  G_OBJECT_CLASS (klass)->dispose = dw_timeline_row_dispose;
  g_type_ensure (DW_TYPE_FINDINGS);
  g_type_ensure (DW_TYPE_WRAP_BOX);
  gtk_widget_class_set_template_from_resource (widget_class,
                                               DW_RESOURCE ("compatibility/dw-timeline-row.ui"));
  gtk_widget_class_bind_template_child (widget_class, DwTimelineRow, version);
  gtk_widget_class_bind_template_child (widget_class, DwTimelineRow, verified);
  gtk_widget_class_bind_template_child (widget_class, DwTimelineRow, installed);
  gtk_widget_class_bind_template_child (widget_class, DwTimelineRow, latest);
  gtk_widget_class_bind_template_child (widget_class, DwTimelineRow, evidence);
  gtk_widget_class_bind_template_child (widget_class, DwTimelineRow, findings);
  gtk_widget_class_bind_template_child (widget_class, DwTimelineRow, gaps);
}

static void
dw_timeline_row_init (DwTimelineRow *self)
{
  gtk_widget_init_template (GTK_WIDGET (self));
}

static void
fill_row (DwTimelineRow *row, const char *agent, const DwTimelineEntry *entry)
{
  g_autoptr (GString) evidence = g_string_new (NULL);

  for (guint i = 0; i < entry->evidence->len; i++)
    g_string_append_printf (evidence, i > 0 ? "\n%s" : "%s", (char *) entry->evidence->pdata[i]);
  if (entry->evidence->len + entry->findings->len + entry->gaps->len == 0)
    g_string_append (evidence, _ ("Nothing is known of what it writes."));

  gtk_label_set_text (row->version,
                      entry->version != NULL ? entry->version : _ ("Build not named"));
  gtk_widget_set_visible (row->verified, entry->is_verified);
  gtk_widget_set_visible (row->installed, entry->is_installed);
  gtk_widget_set_visible (row->latest, entry->is_latest);
  dw_ui_set_label (row->evidence, evidence->str);
  dw_findings_set (row->findings, agent, entry->findings);
  dw_findings_set (row->gaps, agent, entry->gaps);
  dw_ui_set_css_class (GTK_WIDGET (row), "lossy", dw_finding_array_has_breaking (entry->findings));
}

void
dw_timeline_view_set_result (DwTimelineView *self, const DwAgentResult *result)
{
  g_autoptr (GPtrArray) timeline = dw_timeline_new (result);
  GtkWidget *row = gtk_widget_get_first_child (GTK_WIDGET (self));

  for (guint i = 0; i < timeline->len; i++, row = gtk_widget_get_next_sibling (row))
    {
      if (row == NULL)
        {
          row = g_object_new (DW_TYPE_TIMELINE_ROW, NULL);
          gtk_box_append (GTK_BOX (self), row);
        }
      fill_row (DW_TIMELINE_ROW (row), result->agent, timeline->pdata[i]);
    }

  while (row != NULL)
    {
      GtkWidget *spare = row;

      row = gtk_widget_get_next_sibling (row);
      gtk_box_remove (GTK_BOX (self), spare);
    }
}

static void
dw_timeline_view_class_init (DwTimelineViewClass *klass)
{
  gtk_widget_class_set_css_name (GTK_WIDGET_CLASS (klass), "timeline");
}

static void
dw_timeline_view_init (DwTimelineView *self)
{
  gtk_orientable_set_orientation (GTK_ORIENTABLE (self), GTK_ORIENTATION_VERTICAL);
}
