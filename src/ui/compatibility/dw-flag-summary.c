#include "compatibility/dw-sidebar-private.h"

#include "common/dw-widget-util.h"
#include "common/dw-wrap-box.h"
#include "compatibility/dw-flag-style-private.h"

/* Harmless drift is no part of the summary. */
#define N_PARTS DW_FLAG_HARMLESS

typedef struct
{
  GtkToggleButton *toggle;
  GtkLabel *label;
  guint count;
} Part;

struct _DwFlagSummary
{
  AdwBin parent_instance;
  DwFlag filter;
  Part parts[N_PARTS];
  GtkLabel *all_clear;
};

enum
{
  PROP_FILTER = 1,
};

G_DEFINE_FINAL_TYPE (DwFlagSummary, dw_flag_summary, ADW_TYPE_BIN)

/* The toggle that is down stays, even at 0, so that it can be released. */
static void
update_parts (DwFlagSummary *self)
{
  gboolean has_parts = FALSE;

  for (DwFlag flag = 0; flag < N_PARTS; flag++)
    {
      const Part *part = &self->parts[flag];
      g_autofree char *text = dw_flag_describe_count (flag, part->count);
      gboolean is_shown = part->count > 0 || flag == self->filter;

      gtk_label_set_text (part->label, text);
      dw_ui_set_name (GTK_WIDGET (part->toggle), text);
      gtk_toggle_button_set_active (part->toggle, flag == self->filter);
      gtk_widget_set_visible (GTK_WIDGET (part->toggle), is_shown);
      has_parts |= is_shown;
    }
  gtk_widget_set_visible (GTK_WIDGET (self->all_clear), !has_parts);
}

static void
set_filter (DwFlagSummary *self, DwFlag filter)
{
  self->filter = filter;
  update_parts (self);
  g_object_notify (G_OBJECT (self), "filter");
}

static void
part_clicked_cb (DwFlagSummary *self, GtkToggleButton *toggle)
{
  DwFlag flag = 0;

  while (self->parts[flag].toggle != toggle)
    flag++;
  set_filter (self, flag == self->filter ? DW_N_FLAGS : flag);
}

static GtkWidget *
part_init (Part *part, const DwFlagStyle *style)
{
  GtkWidget *box = gtk_box_new (GTK_ORIENTATION_HORIZONTAL, 5);

  part->label = GTK_LABEL (gtk_label_new (NULL));
  part->toggle = g_object_new (GTK_TYPE_TOGGLE_BUTTON, "child", box, "visible", FALSE, NULL);
  gtk_box_append (GTK_BOX (box), gtk_image_new_from_icon_name (style->icon_name));
  gtk_box_append (GTK_BOX (box), GTK_WIDGET (part->label));
  gtk_widget_add_css_class (GTK_WIDGET (part->toggle), style->css_class);
  return GTK_WIDGET (part->toggle);
}

static void
dw_flag_summary_get_property (GObject *object, guint id, GValue *value, GParamSpec *pspec)
{
  g_value_set_uint (value, DW_FLAG_SUMMARY (object)->filter);
}

static void
dw_flag_summary_class_init (DwFlagSummaryClass *klass)
{
  G_OBJECT_CLASS (klass)->get_property = dw_flag_summary_get_property;
  g_object_class_install_property (G_OBJECT_CLASS (klass), PROP_FILTER,
                                   g_param_spec_uint ("filter", NULL, NULL, 0, DW_N_FLAGS,
                                                      DW_N_FLAGS,
                                                      G_PARAM_READABLE | G_PARAM_STATIC_STRINGS));
  gtk_widget_class_set_css_name (GTK_WIDGET_CLASS (klass), "flagsummary");
}

static void
dw_flag_summary_init (DwFlagSummary *self)
{
  DwWrapBox *box = g_object_new (DW_TYPE_WRAP_BOX, "spacing", 5, "line-spacing", 5, NULL);

  self->filter = DW_N_FLAGS;
  for (DwFlag flag = 0; flag < N_PARTS; flag++)
    {
      dw_wrap_box_append (box, part_init (&self->parts[flag], dw_flag_get_style (flag)));
      dw_ui_connect (self->parts[flag].toggle, "clicked", part_clicked_cb, self);
    }
  self->all_clear = GTK_LABEL (dw_ui_new_paragraph ("", "all-clear"));
  dw_wrap_box_append (box, GTK_WIDGET (self->all_clear));
  adw_bin_set_child (ADW_BIN (self), GTK_WIDGET (box));
}

void
dw_flag_summary_set_report (DwFlagSummary *self, const DwCheckReport *report)
{
  for (DwFlag flag = 0; flag < N_PARTS; flag++)
    self->parts[flag].count = dw_check_report_count_flag (report, flag);
  gtk_label_set_text (self->all_clear, dw_check_report_get_all_clear (report));
  update_parts (self);
}

DwFlag
dw_flag_summary_get_filter (DwFlagSummary *self)
{
  return self->filter;
}

void
dw_flag_summary_clear_filter (DwFlagSummary *self)
{
  set_filter (self, DW_N_FLAGS);
}
