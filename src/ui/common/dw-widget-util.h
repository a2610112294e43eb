/* What every pane shares. */
#pragma once

#include "os/dw-system.h"

#include <adwaita.h>

G_BEGIN_DECLS

#define DW_RESOURCE(name) "/dev/driftwood/Driftwood/" name

/* The modifier of most shortcuts. GTK takes "<Primary>" for Control on every system. */
#if DW_ON_MACOS
#define DW_PRIMARY "<Meta>"
#else
#define DW_PRIMARY "<Primary>"
#endif

/* Calls @func with @self first, until either object is disposed. */
#define dw_ui_connect(source, signal, func, self)                                                  \
  g_signal_connect_object (source, signal, G_CALLBACK (func), self, G_CONNECT_SWAPPED)

/* Starts libadwaita, and loads the icons and every style sheet of the resource bundle. */
void dw_ui_init (void);

/* Markup that shows @text as it is. It may be NULL, or name a file in any bytes. */
char *dw_ui_to_markup (const char *text);

/* Shows plain @text in the nearest toast overlay around @widget. */
void dw_ui_toast (GtkWidget *widget, const char *text);

/* Copies @text to the clipboard, and shows @confirmation as a toast. */
void dw_ui_copy (GtkWidget *widget, const char *text, const char *confirmation);

/* Gives @widget the name that a screen reader says. */
void dw_ui_set_name (GtkWidget *widget, const char *name);

void dw_ui_set_css_class (GtkWidget *widget, const char *css_class, gboolean is_set);

/* Sets plain text, and hides the label if there is none. */
void dw_ui_set_label (GtkLabel *label, const char *text);

/* A label of plain text that wraps. @css_class may be NULL. */
GtkWidget *dw_ui_new_paragraph (const char *text, const char *css_class);

/* Both texts are plain. */
void dw_ui_set_status (AdwStatusPage *page, const char *title, const char *description);

/* An action row of plain text. @subtitle may be NULL. */
GtkWidget *dw_ui_new_row (const char *title, const char *subtitle);

void dw_ui_clear_list (GtkListBox *list);

/* A dot in the colour of the agent with that key; see dw-agent-colours.h. */
GtkWidget *dw_ui_new_agent_dot (const char *agent);
void dw_ui_set_agent_dot (GtkWidget *dot, const char *agent);

G_END_DECLS
