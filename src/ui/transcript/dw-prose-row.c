/* Rows of words: who speaks, what they say, and Driftwood's own notes. */
#include "common/dw-wording.h"
#include "transcript/dw-row-widget-private.h"

#include <glib/gi18n.h>

#define MAX_HEADING_STYLE 3

static void
append_label (GtkWidget *box, const char *text, const char *css_class)
{
  GtkWidget *label = g_object_new (GTK_TYPE_LABEL, "label", text, "ellipsize", PANGO_ELLIPSIZE_END,
                                   "valign", GTK_ALIGN_BASELINE, NULL);

  gtk_widget_add_css_class (label, css_class);
  gtk_box_append (GTK_BOX (box), label);
}

/* The day is said only where it differs from the day on which the session began. */
static char *
format_time (gint64 time, gint64 started_at)
{
  g_autofree char *day = dw_wording_day (time, time - 400 * DW_TIME_DAY);
  g_autofree char *first_day = dw_wording_day (started_at, time - 400 * DW_TIME_DAY);

  return g_str_equal (day, first_day) ? dw_wording_time (time, time, FALSE)
                                      : dw_wording_moment (time);
}

GtkWidget *
dw_row_build_turn (DwRowWidget *self)
{
  const DwEntry *entry = self->row->entry;
  const DwSession *session = dw_row_model_get_session (self->model);
  GtkWidget *box = g_object_new (GTK_TYPE_BOX, "spacing", 8, "accessible-role",
                                 GTK_ACCESSIBLE_ROLE_HEADING, NULL);
  const char *speaker = entry->spec.display & DW_DISPLAY_YOURS
                            ? dw_session_get_prompter (session)
                            : dw_row_model_get_agent_name (self->model);

  dw_ui_set_name (box, speaker);
  append_label (box, speaker, "speaker");
  if (entry->event->time != DW_TIME_UNKNOWN)
    {
      g_autofree char *time = format_time (entry->event->time, session->started_at);

      append_label (box, time, "time");
    }
  if (entry->spec.flags & DW_EVENT_ABANDONED)
    append_label (box, _ ("Rewound"), "tag");
  if (entry->spec.flags & DW_EVENT_INHERITED)
    append_label (box, _ ("Inherited"), "tag");
  return box;
}

static GtkWidget *
put_after (GtkWidget *marker, GtkWidget *text)
{
  GtkWidget *box = gtk_box_new (GTK_ORIENTATION_HORIZONTAL, 0);

  gtk_widget_add_css_class (marker, "marker");
  gtk_widget_set_valign (marker, GTK_ALIGN_START);
  gtk_box_append (GTK_BOX (box), marker);
  gtk_box_append (GTK_BOX (box), text);
  return box;
}

static GtkWidget *
new_notice_icon (const DwEvent *event)
{
  GtkWidget *icon = gtk_image_new_from_icon_name (
      event->flags & DW_EVENT_ERROR ? "dialog-warning-symbolic" : "dw-info-symbolic");

  dw_ui_set_name (icon, dw_event_get_label (event));
  return icon;
}

static GtkWidget *
new_check_mark (gboolean is_checked)
{
  GtkWidget *icon =
      gtk_image_new_from_icon_name (is_checked ? "dw-checked-symbolic" : "dw-unchecked-symbolic");

  dw_ui_set_name (icon, is_checked ? _ ("Checked") : _ ("Not checked"));
  dw_ui_set_css_class (icon, "checked", is_checked);
  return icon;
}

static GtkWidget *
new_list_marker (const char *text)
{
  GtkWidget *label = g_object_new (GTK_TYPE_LABEL, "label", text, "xalign", 1.0, NULL);
  PangoAttrList *list = pango_attr_list_new ();

  pango_attr_list_insert (list, pango_attr_line_height_new (DW_LINE_HEIGHT));
  gtk_label_set_attributes (GTK_LABEL (label), list);
  pango_attr_list_unref (list);
  return label;
}

GtkWidget *
dw_row_build_prose (DwRowWidget *self)
{
  const DwRow *row = self->row;
  GtkWidget *text = dw_row_widget_new_text (self, 0, strlen (row->text), row->markup);

  if (row->heading > 0)
    {
      g_autofree char *css_class = g_strdup_printf ("h%u", MIN (row->heading, MAX_HEADING_STYLE));

      gtk_widget_add_css_class (text, css_class);
    }
  dw_ui_set_css_class (GTK_WIDGET (self), "item", row->indent > 0);

  if (row->entry->event->kind == DW_EVENT_NOTICE && row->offset == 0)
    return put_after (new_notice_icon (row->entry->event), text);
  if (g_strcmp0 (row->label, DW_MARKER_CHECKED) == 0 ||
      g_strcmp0 (row->label, DW_MARKER_UNCHECKED) == 0)
    return put_after (new_check_mark (g_str_equal (row->label, DW_MARKER_CHECKED)), text);
  return row->label != NULL ? put_after (new_list_marker (row->label), text) : text;
}

GtkWidget *
dw_row_build_note (DwRowWidget *self)
{
  return dw_ui_new_paragraph (self->row->text, "dim-label");
}

GtkWidget *
dw_row_build_unread (DwRowWidget *self)
{
  GtkWidget *box = gtk_box_new (GTK_ORIENTATION_HORIZONTAL, 6);

  gtk_box_append (GTK_BOX (box),
                  g_object_new (GTK_TYPE_IMAGE, "icon-name", "dialog-question-symbolic",
                                "accessible-role", GTK_ACCESSIBLE_ROLE_PRESENTATION, NULL));
  append_label (box, self->row->label, "unread-title");
  append_label (box, self->row->text, "time");
  return box;
}
