/* What every pane shares. */
#pragma once

#include <adwaita.h>

G_BEGIN_DECLS

#define DW_RESOURCE(name) "/dev/driftwood/Driftwood/" name

/* Starts libadwaita, and loads the icons and every style sheet of the resource bundle. */
void dw_ui_init (void);

/* Shows plain @text in the nearest toast overlay around @widget. */
void dw_ui_toast (GtkWidget *widget, const char *text);

/* Copies @text to the clipboard, and shows @confirmation as a toast. */
void dw_ui_copy (GtkWidget *widget, const char *text, const char *confirmation);

/* Gives @widget the name that a screen reader says. */
void dw_ui_set_name (GtkWidget *widget, const char *name);

void dw_ui_set_css_class (GtkWidget *widget, const char *css_class, gboolean is_set);

G_END_DECLS
