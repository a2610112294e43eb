/* Lays out its children like words: side by side at their natural widths, on as many lines as they
 * need. Only a child that is wider than a whole line is made narrower. */
#pragma once

#include <gtk/gtk.h>

G_BEGIN_DECLS

/* Properties: "spacing" between children, and "line-spacing". */
#define DW_TYPE_WRAP_BOX (dw_wrap_box_get_type ())
G_DECLARE_FINAL_TYPE (DwWrapBox, dw_wrap_box, DW, WRAP_BOX, GtkWidget)

void dw_wrap_box_append (DwWrapBox *self, GtkWidget *child);

G_END_DECLS
