#include "dw-ui.h"

#include "dw-resources.h"

static void
load_style_sheet (const char *name)
{
  g_autofree char *path = g_strconcat (DW_RESOURCE (""), name, NULL);
  g_autoptr (GtkCssProvider) provider = gtk_css_provider_new ();

  gtk_css_provider_load_from_resource (provider, path);
  gtk_style_context_add_provider_for_display (gdk_display_get_default (),
                                              GTK_STYLE_PROVIDER (provider),
                                              GTK_STYLE_PROVIDER_PRIORITY_APPLICATION);
}

void
dw_ui_init (void)
{
  static gboolean is_done;
  g_auto (GStrv) names = NULL;

  if (is_done)
    return;
  is_done = TRUE;

  adw_init ();
  names = g_resource_enumerate_children (dw_get_resource (), DW_RESOURCE (""), 0, NULL);
  for (char **name = names; *name != NULL; name++)
    if (g_str_has_suffix (*name, ".css"))
      load_style_sheet (*name);
  gtk_icon_theme_add_resource_path (gtk_icon_theme_get_for_display (gdk_display_get_default ()),
                                    DW_RESOURCE ("icons"));
}

void
dw_ui_toast (GtkWidget *widget, const char *text)
{
  GtkWidget *overlay = gtk_widget_get_ancestor (widget, ADW_TYPE_TOAST_OVERLAY);
  g_autofree char *markup = g_markup_escape_text (text, -1);

  if (overlay != NULL)
    adw_toast_overlay_add_toast (ADW_TOAST_OVERLAY (overlay), adw_toast_new (markup));
}

void
dw_ui_copy (GtkWidget *widget, const char *text, const char *confirmation)
{
  gdk_clipboard_set_text (gtk_widget_get_clipboard (widget), text);
  dw_ui_toast (widget, confirmation);
}

void
dw_ui_set_name (GtkWidget *widget, const char *name)
{
  gtk_accessible_update_property (GTK_ACCESSIBLE (widget), GTK_ACCESSIBLE_PROPERTY_LABEL, name, -1);
}

void
dw_ui_set_css_class (GtkWidget *widget, const char *css_class, gboolean is_set)
{
  if (is_set)
    gtk_widget_add_css_class (widget, css_class);
  else
    gtk_widget_remove_css_class (widget, css_class);
}
