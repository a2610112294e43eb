/* Message dialogs and file choosers. Newer toolkits replace them, so they are made only here.
 * Each is modal to the window around @parent, and all text is plain. */
#pragma once

#include <adwaita.h>

G_BEGIN_DECLS

/* These are called only if the user confirms, and only while @parent is alive. */
typedef void (*DwConfirmFunc) (GtkWidget *parent, gpointer data);
typedef void (*DwChosenFunc) (GtkWidget *parent, const char *path, gpointer data);

void dw_dialog_show_error (GtkWidget *parent, const char *heading, const char *body);

/* Offers Cancel and @action, a label with a mnemonic. Returns the dialog, which is shown. */
GtkWidget *dw_dialog_confirm (GtkWidget *parent, const char *heading, const char *body,
                              const char *action, AdwResponseAppearance appearance,
                              DwConfirmFunc func, gpointer data, GDestroyNotify free_data);

void dw_dialog_save_file (GtkWidget *parent, const char *title, const char *suggested_name,
                          DwChosenFunc func, gpointer data, GDestroyNotify free_data);
void dw_dialog_open_file (GtkWidget *parent, const char *title, DwChosenFunc func, gpointer data,
                          GDestroyNotify free_data);
void dw_dialog_choose_folder (GtkWidget *parent, const char *title, DwChosenFunc func,
                              gpointer data, GDestroyNotify free_data);

/* Shows @content below a header bar, in a window that Escape closes. Returns that window. */
GtkWindow *dw_dialog_show_page (GtkWidget *parent, const char *title, GtkWidget *content, int width,
                                int height);

void dw_dialog_show_about (GtkWidget *parent);

G_END_DECLS
