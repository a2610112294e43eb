/* Shows one row. It is made for that row and never reused. */
#pragma once

#include "transcript/dw-row-model.h"

#include <gtk/gtk.h>

G_BEGIN_DECLS

#define DW_TYPE_ROW_WIDGET (dw_row_widget_get_type ())
G_DECLARE_FINAL_TYPE (DwRowWidget, dw_row_widget, DW, ROW_WIDGET, GtkWidget)

/* It keeps the row's entry alive. */
GtkWidget *dw_row_widget_new (DwRowModel *model, DwRow *row, gboolean is_narrow);

/* Marks the matches of @query, which may be NULL; the one numbered @current stands out. */
void dw_row_widget_mark (GtkWidget *widget, DwQuery *query, int current);

/* Shows these bytes of the row's text as selected. */
void dw_row_widget_select (GtkWidget *widget, gsize start, gsize end);

/* The offset in the row's text that is nearest to a point of the ancestor @origin. */
gsize dw_row_widget_locate (GtkWidget *widget, GtkWidget *origin, double x, double y);

/* Gives the focus to the row's main button, if it has one. */
void dw_row_widget_focus (GtkWidget *widget);

G_END_DECLS
