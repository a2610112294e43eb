#include "preferences/dw-preferences.h"

#include "common/dw-dialogs.h"
#include "preferences/dw-agents-page.h"
#include "preferences/dw-general-page.h"

#include <glib/gi18n.h>

void
dw_preferences_show (GtkWindow *parent, DwJobRunner *runner)
{
  AdwViewStack *pages = ADW_VIEW_STACK (adw_view_stack_new ());

  adw_view_stack_add_titled_with_icon (pages, dw_general_page_new (runner), "general",
                                       _ ("General"), "emblem-system-symbolic");
  adw_view_stack_add_titled_with_icon (pages, dw_agents_page_new (runner), "agents", _ ("Agents"),
                                       "folder-symbolic");
  dw_dialog_show_page (GTK_WIDGET (parent), _ ("Preferences"), GTK_WIDGET (pages), 640, 700);
}
