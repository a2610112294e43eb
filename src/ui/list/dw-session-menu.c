#include "list/dw-session-menu.h"

#include <glib/gi18n.h>

static GMenu *
add_section (GMenu *menu)
{
  g_autoptr (GMenu) section = g_menu_new ();

  g_menu_append_section (menu, NULL, G_MENU_MODEL (section));
  return section;
}

void
dw_session_menu_show (GtkPopoverMenu *popover, GtkWidget *row, const DwSession *session)
{
  g_autoptr (GMenu) menu = g_menu_new ();
  GMenu *section = add_section (menu);
  graphene_rect_t bounds;

  g_menu_append (section, session->starred ? _ ("Un_star") : _ ("_Star"),
                 "win.session::session.star");
  g_menu_append (section, _ ("Re_name…"), "win.session::session.rename");
  g_menu_append (section, _ ("_Tags…"), "win.session::session.tags");
  section = add_section (menu);
  g_menu_append (section, _ ("_Resume"), "win.session::session.resume");
  g_menu_append (section, _ ("_Copy Resume Command"), "win.session::session.copy-command");
  g_menu_append (section, _ ("_Export…"), "win.session::session.export");

  if (!gtk_widget_compute_bounds (row, gtk_widget_get_parent (GTK_WIDGET (popover)), &bounds))
    return;
  gtk_popover_menu_set_menu_model (popover, G_MENU_MODEL (menu));
  gtk_popover_set_pointing_to (
      GTK_POPOVER (popover), &(GdkRectangle){ (int) bounds.origin.x, (int) bounds.origin.y,
                                              (int) bounds.size.width, (int) bounds.size.height });
  gtk_popover_popup (GTK_POPOVER (popover));
}
