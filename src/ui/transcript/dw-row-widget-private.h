/* Between a row's widget and the files that build each type of content. */
#pragma once

#include "common/dw-widget-util.h"
#include "transcript/dw-row-widget.h"

G_BEGIN_DECLS

#define DW_LINE_HEIGHT 1.12

struct _DwRowWidget
{
  GtkWidget parent_instance;
  DwRowModel *model;
  DwRow *row;
  gboolean is_narrow;

  GtkWidget *body;
  GtkWidget *tools;  /* The event's buttons, in the margin beside its first row. */
  GtkWidget *button; /* The main one, or NULL. */
  GArray *pieces;

  DwQuery *query;
  int current;
  gsize selection_start;
  gsize selection_end;
  guint colour_id;
  GCancellable *cancellable; /* Cancelled when the widget goes. */
};

/* Makes @label the piece that shows the row's text from @offset on, so that it gets marks. */
void dw_row_widget_add_piece (DwRowWidget *self, GtkWidget *label, gsize offset);

/* A piece that wraps. It shows @markup, or else @length bytes at @offset. */
GtkWidget *dw_row_widget_new_text (DwRowWidget *self, gsize offset, gsize length,
                                   const char *markup);

/* Shows the row's colours, which have just been worked out. */
void dw_row_widget_repaint (DwRowWidget *self);

/* A button that turns the event's @choice on or off. */
GtkWidget *dw_row_widget_new_toggle (DwRowWidget *self, DwEventDisplay choice, GtkWidget *child);

GtkWidget *dw_row_widget_new_tool (const char *icon, const char *name, const char *action);

GtkWidget *dw_row_build_turn (DwRowWidget *self);
GtkWidget *dw_row_build_prose (DwRowWidget *self);
GtkWidget *dw_row_build_note (DwRowWidget *self);
GtkWidget *dw_row_build_unread (DwRowWidget *self);
GtkWidget *dw_row_build_table (DwRowWidget *self);
GtkWidget *dw_row_build_code (DwRowWidget *self);
GtkWidget *dw_row_build_diff (DwRowWidget *self);
GtkWidget *dw_row_build_fold (DwRowWidget *self);
GtkWidget *dw_row_build_run (DwRowWidget *self);
GtkWidget *dw_row_build_more (DwRowWidget *self);
GtkWidget *dw_row_build_divider (DwRowWidget *self);
GtkWidget *dw_row_build_image (DwRowWidget *self);

G_END_DECLS
