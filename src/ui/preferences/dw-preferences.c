#include "preferences/dw-preferences.h"

#include "dw-dialogs.h"
#include "dw-ui.h"
#include "preferences/dw-agents-page.h"
#include "preferences/dw-general-page.h"

#include <glib/gi18n.h>

void
dw_preferences_show (GtkWindow *parent, DwService *service)
{
  AdwViewStack *pages = ADW_VIEW_STACK (adw_view_stack_new ());

  adw_view_stack_add_titled_with_icon (pages, dw_general_page_new (service), "general",
                                       _ ("General"), "emblem-system-symbolic");
  adw_view_stack_add_titled_with_icon (pages, dw_agents_page_new (service), "agents", _ ("Agents"),
                                       "folder-symbolic");
  dw_dialog_show_page (GTK_WIDGET (parent), _ ("Preferences"), GTK_WIDGET (pages), 640, 700);
}

GtkWidget *
dw_preferences_new_removable_row (const char *title, const char *subtitle, const char *action,
                                  GVariant *target)
{
  g_autofree char *name = g_strdup_printf (_ ("Stop Reading %s"), title);
  GtkWidget *row = dw_ui_new_row (title, subtitle);
  GtkWidget *button = g_object_new (GTK_TYPE_BUTTON, "icon-name", "list-remove-symbolic",
                                    "has-frame", FALSE, "valign", GTK_ALIGN_CENTER, "tooltip-text",
                                    name, "action-target", target, "action-name", action, NULL);

  dw_ui_set_name (button, name);
  adw_action_row_add_suffix (ADW_ACTION_ROW (row), button);
  return row;
}
