#include "transcript/dw-chip-bar.h"

#include "common/dw-widget-util.h"

#include <glib/gi18n.h>

struct _DwChipBar
{
  GtkBox parent_instance;
  DwRowModel *model;
  GtkToggleButton *buttons[DW_N_CHIPS];
  GtkLabel *counts[DW_N_CHIPS];
  gboolean is_updating;
};

G_DEFINE_FINAL_TYPE (DwChipBar, dw_chip_bar, GTK_TYPE_BOX)

/* In the order of DwChips. */
static const char *const names[DW_N_CHIPS] = { N_ ("You"), N_ ("Agent"), N_ ("Tools"),
                                               N_ ("Errors") };

static void
planned_cb (DwChipBar *self)
{
  const DwFoldState *folds = dw_row_model_get_fold_state (self->model);
  guint counts[DW_N_CHIPS];
  guint n_hidden;

  dw_fold_state_count (folds, counts, &n_hidden);
  self->is_updating = TRUE;
  for (guint i = 0; i < DW_N_CHIPS; i++)
    {
      g_autofree char *count = g_strdup_printf ("%'u", counts[i]);
      gboolean is_on = (folds->chips >> i) & 1;

      gtk_label_set_text (self->counts[i], count);
      gtk_accessible_update_property (GTK_ACCESSIBLE (self->buttons[i]),
                                      GTK_ACCESSIBLE_PROPERTY_DESCRIPTION, count, -1);
      gtk_toggle_button_set_active (self->buttons[i], is_on);
      gtk_widget_set_sensitive (GTK_WIDGET (self->buttons[i]), is_on || counts[i] > 0);
    }
  self->is_updating = FALSE;
}

static void
toggled_cb (DwChipBar *self)
{
  DwChips chips = 0;

  if (self->is_updating || self->model == NULL)
    return;
  for (guint i = 0; i < DW_N_CHIPS; i++)
    chips |= gtk_toggle_button_get_active (self->buttons[i]) ? 1U << i : 0;
  dw_row_model_get_fold_state (self->model)->chips = chips;
  dw_row_model_refold (self->model);
}

static void
dw_chip_bar_dispose (GObject *object)
{
  dw_chip_bar_set_model (DW_CHIP_BAR (object), NULL);
  G_OBJECT_CLASS (dw_chip_bar_parent_class)->dispose (object);
}

static void
dw_chip_bar_class_init (DwChipBarClass *klass)
{
  G_OBJECT_CLASS (klass)->dispose = dw_chip_bar_dispose;
  gtk_widget_class_set_css_name (GTK_WIDGET_CLASS (klass), "chips");
}

static void
dw_chip_bar_init (DwChipBar *self)
{
  for (guint i = 0; i < DW_N_CHIPS; i++)
    {
      GtkWidget *box = g_object_new (GTK_TYPE_BOX, "spacing", 6, "halign", GTK_ALIGN_CENTER, NULL);
      GtkWidget *count = gtk_label_new (NULL);
      GtkWidget *button =
          g_object_new (GTK_TYPE_TOGGLE_BUTTON, "child", box, "valign", GTK_ALIGN_CENTER, NULL);

      gtk_widget_add_css_class (count, "count");
      gtk_box_append (GTK_BOX (box), gtk_label_new (_ (names[i])));
      gtk_box_append (GTK_BOX (box), count);
      dw_ui_set_name (button, _ (names[i]));
      dw_ui_connect (button, "toggled", toggled_cb, self);
      gtk_box_append (GTK_BOX (self), button);
      self->buttons[i] = GTK_TOGGLE_BUTTON (button);
      self->counts[i] = GTK_LABEL (count);
    }
}

void
dw_chip_bar_set_model (DwChipBar *self, DwRowModel *model)
{
  if (self->model != NULL)
    g_signal_handlers_disconnect_by_data (self->model, self);
  if (g_set_object (&self->model, model) && model != NULL)
    dw_ui_connect (model, "planned", planned_cb, self);
}

void
dw_chip_bar_set_narrow (DwChipBar *self, gboolean is_narrow)
{
  for (guint i = 0; i < DW_N_CHIPS; i++)
    gtk_widget_set_visible (GTK_WIDGET (self->counts[i]), !is_narrow);
}
