#include "session-bench/dw-cell-view.h"

#include "common/dw-widget-util.h"

#include <glib/gi18n.h>

static const struct
{
  const char *icon;
  const char *sign;
  const char *css_class;
} looks[] = {
  [DW_CELL_NOT_RUN] = { NULL, "?", "not-run" },
  [DW_CELL_PASS] = { "object-select-symbolic", NULL, "pass" },
  [DW_CELL_FAIL] = { "window-close-symbolic", NULL, "fail" },
  [DW_CELL_NOT_APPLICABLE] = { NULL, "–", "unscored" },
  [DW_CELL_UNTESTED] = { NULL, "·", "unscored" },
};

GtkWidget *
dw_cell_mark_new (DwCellState state)
{
  GtkWidget *mark = looks[state].icon != NULL ? gtk_image_new_from_icon_name (looks[state].icon)
                                              : gtk_label_new (looks[state].sign);

  gtk_widget_set_valign (mark, GTK_ALIGN_CENTER);
  gtk_widget_add_css_class (mark, "gate-mark");
  gtk_widget_add_css_class (mark, looks[state].css_class);
  dw_ui_set_name (mark, dw_cell_state_get_label (state));
  return mark;
}

/* Whatever the evidence is shown in would cover the session, so it goes. */
static void
open_session_cb (GtkWidget *page, GtkWidget *button)
{
  GtkWidget *popover = gtk_widget_get_ancestor (button, GTK_TYPE_POPOVER);
  GtkRoot *root = gtk_widget_get_root (button);
  g_autofree char *name = g_strdup (g_object_get_data (G_OBJECT (button), "session"));

  if (popover != NULL)
    gtk_popover_popdown (GTK_POPOVER (popover));
  else if (root != gtk_widget_get_root (page))
    gtk_window_close (GTK_WINDOW (root));
  gtk_widget_activate_action (page, "win.open-session", "s", name);
}

static void
add_text (GtkBox *box, const char *text, const char *css_class)
{
  if (text != NULL && *text != '\0')
    gtk_box_append (box, dw_ui_new_paragraph (text, css_class));
}

static void
add_button (GtkBox *box, GtkWidget *button)
{
  gtk_widget_set_halign (button, GTK_ALIGN_START);
  gtk_box_append (box, button);
}

GtkWidget *
dw_cell_evidence_new (const DwCell *cell, GtkWidget *page)
{
  GtkBox *box = GTK_BOX (gtk_box_new (GTK_ORIENTATION_VERTICAL, 4));
  g_autofree char *source = dw_cell_dup_source (cell);

  gtk_widget_add_css_class (GTK_WIDGET (box), "gate-evidence");
  add_text (box, cell->message, NULL);
  for (guint i = 0; i < cell->notes->len; i++)
    add_text (box, cell->notes->pdata[i], "small");
  add_text (box, source, "detail");

  if (cell->link != NULL)
    add_button (box, gtk_link_button_new_with_label (cell->link, _ ("The vendor’s documentation")));
  if (cell->session != NULL)
    {
      GtkWidget *button = gtk_button_new_with_label (_ ("Show a Session"));

      g_object_set_data_full (G_OBJECT (button), "session", g_strdup (cell->session), g_free);
      dw_ui_connect (button, "clicked", open_session_cb, page);
      add_button (box, button);
    }
  return GTK_WIDGET (box);
}
