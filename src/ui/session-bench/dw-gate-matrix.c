#include "session-bench/dw-gate-matrix.h"

#include "common/dw-widget-util.h"
#include "session-bench/dw-cell-view.h"

#include <glib/gi18n.h>

static const DwCellState legend[] = { DW_CELL_PASS, DW_CELL_FAIL, DW_CELL_NOT_RUN,
                                      DW_CELL_NOT_APPLICABLE, DW_CELL_UNTESTED };

typedef struct
{
  const DwCard *card;
  DwGateId gate;
} Position;

static void
create_popover_cb (GtkMenuButton *button, gpointer data)
{
  const Position *at = data;
  const DwGate *gate = &dw_gates[at->gate];
  const DwCell *cell = &at->card->cells[at->gate];
  g_autofree char *title = NULL;
  g_autofree char *verdict = NULL;
  GtkBox *box;

  if (gtk_menu_button_get_popover (button) != NULL)
    return;

  title = g_strdup_printf ("%s · %s", gate->id, _ (gate->name));
  verdict = g_strdup_printf (C_ ("agent and verdict", "%s: %s"), at->card->name,
                             dw_cell_state_get_label (cell->state));
  box = g_object_new (GTK_TYPE_BOX, "orientation", GTK_ORIENTATION_VERTICAL, "spacing", 2,
                      "width-request", 290, NULL);
  gtk_widget_add_css_class (GTK_WIDGET (box), "gate-popover");
  gtk_box_append (box, dw_ui_new_paragraph (title, "heading"));
  gtk_box_append (box, dw_ui_new_paragraph (_ (gate->rule), "detail"));
  gtk_box_append (box, gtk_separator_new (GTK_ORIENTATION_HORIZONTAL));
  gtk_box_append (box, dw_ui_new_paragraph (verdict, "heading"));
  gtk_box_append (box, dw_cell_evidence_new (cell, GTK_WIDGET (button)));
  gtk_menu_button_set_popover (
      button, g_object_new (GTK_TYPE_POPOVER, "child",
                            g_object_new (ADW_TYPE_CLAMP, "maximum-size", 310,
                                          "tightening-threshold", 310, "child", box, NULL),
                            NULL));
}

static GtkWidget *
cell_new (const DwCard *card, DwGateId gate)
{
  DwCellState state = card->cells[gate].state;
  g_autofree char *name =
      g_strdup_printf (C_ ("agent, gate and verdict", "%s, %s: %s"), card->name,
                       _ (dw_gates[gate].name), dw_cell_state_get_label (state));
  GtkWidget *button = g_object_new (GTK_TYPE_MENU_BUTTON, "child", dw_cell_mark_new (state),
                                    "has-frame", FALSE, "tooltip-text", name, NULL);

  dw_ui_set_name (button, name);
  gtk_menu_button_set_create_popup_func (GTK_MENU_BUTTON (button), create_popover_cb,
                                         g_memdup2 (&(Position){ card, gate }, sizeof (Position)),
                                         g_free);
  return button;
}

static GtkWidget *
area_new (const DwBoard *board, const DwArea *area)
{
  GtkGrid *grid = g_object_new (GTK_TYPE_GRID, "column-homogeneous", TRUE, "hexpand", TRUE, NULL);
  GtkWidget *title = g_object_new (GTK_TYPE_LABEL, "label", _ (area->name), "ellipsize",
                                   PANGO_ELLIPSIZE_END, NULL);

  gtk_widget_add_css_class (title, "gate-area");
  gtk_grid_attach (grid, title, 0, 0, (int) (area->last - area->first) + 1, 1);
  for (DwGateId gate = area->first; gate <= area->last; gate++)
    {
      int column = (int) (gate - area->first);
      GtkWidget *id = g_object_new (GTK_TYPE_LABEL, "label", dw_gates[gate].id, "tooltip-text",
                                    _ (dw_gates[gate].name), NULL);

      gtk_widget_add_css_class (id, "detail");
      gtk_grid_attach (grid, id, column, 1, 1, 1);
      for (guint i = 0; i < board->cards->len; i++)
        gtk_grid_attach (grid, cell_new (board->cards->pdata[i], gate), column, (int) i + 2, 1, 1);
    }
  return GTK_WIDGET (grid);
}

/* Each name is as tall as its row's first cell, and both columns end on one line. */
static GtkWidget *
names_new (const DwBoard *board, GtkGrid *first_area)
{
  GtkWidget *names = g_object_new (GTK_TYPE_BOX, "orientation", GTK_ORIENTATION_VERTICAL, "valign",
                                   GTK_ALIGN_END, NULL);

  gtk_widget_add_css_class (names, "gate-names");
  for (guint i = 0; i < board->cards->len; i++)
    {
      g_autoptr (GtkSizeGroup) heights = gtk_size_group_new (GTK_SIZE_GROUP_VERTICAL);
      GtkWidget *name =
          g_object_new (GTK_TYPE_LABEL, "label", ((const DwCard *) board->cards->pdata[i])->name,
                        "xalign", 0.0, NULL);

      gtk_size_group_add_widget (heights, name);
      gtk_size_group_add_widget (heights, gtk_grid_get_child_at (first_area, 0, (int) i + 2));
      gtk_box_append (GTK_BOX (names), name);
    }
  return names;
}

static GtkWidget *
legend_new (void)
{
  GtkWidget *items =
      g_object_new (GTK_TYPE_FLOW_BOX, "selection-mode", GTK_SELECTION_NONE, "column-spacing", 12,
                    "row-spacing", 4, "can-focus", FALSE, "can-target", FALSE,
                    "max-children-per-line", (guint) G_N_ELEMENTS (legend), NULL);

  gtk_widget_add_css_class (items, "gate-legend");
  for (gsize i = 0; i < G_N_ELEMENTS (legend); i++)
    {
      GtkBox *item = GTK_BOX (gtk_box_new (GTK_ORIENTATION_HORIZONTAL, 6));
      GtkWidget *label = gtk_label_new (dw_cell_state_get_label (legend[i]));

      gtk_widget_add_css_class (label, "detail");
      gtk_box_append (item, dw_cell_mark_new (legend[i]));
      gtk_box_append (item, label);
      gtk_flow_box_append (GTK_FLOW_BOX (items), GTK_WIDGET (item));
    }
  return g_object_new (ADW_TYPE_CLAMP, "child", items, "tightening-threshold", 600, NULL);
}

GtkWidget *
dw_gate_matrix_new (const DwBoard *board)
{
  GtkBox *whole = GTK_BOX (gtk_box_new (GTK_ORIENTATION_VERTICAL, 8));
  GtkWidget *table = gtk_box_new (GTK_ORIENTATION_HORIZONTAL, 0);
  GtkWidget *areas = gtk_box_new (GTK_ORIENTATION_HORIZONTAL, 10);
  GtkWidget *viewport =
      g_object_new (GTK_TYPE_VIEWPORT, "scroll-to-focus", TRUE, "child", areas, NULL);

  for (guint i = 0; i < DW_N_AREAS; i++)
    gtk_box_append (GTK_BOX (areas), area_new (board, &dw_areas[i]));

  gtk_widget_add_css_class (areas, "gate-areas");
  gtk_widget_set_css_classes (table, (const char *[]){ "card", "gate-matrix", NULL });
  gtk_box_append (GTK_BOX (table),
                  names_new (board, GTK_GRID (gtk_widget_get_first_child (areas))));
  gtk_box_append (GTK_BOX (table),
                  g_object_new (GTK_TYPE_SCROLLED_WINDOW, "vscrollbar-policy", GTK_POLICY_NEVER,
                                "hexpand", TRUE, "child", viewport, NULL));
  gtk_box_append (whole, table);
  gtk_box_append (whole, legend_new ());
  return GTK_WIDGET (whole);
}
