/* Scrolls through a row model, with widgets only for the rows near the screen.
 *
 * GtkListView measures some 200 rows however few are visible, and moves its content when rows above
 * change height. This list pins one row to a position, and lets its estimates move the ends of the
 * scroll range instead.
 *
 * "adapted" is emitted when it becomes narrow or wide, and when it nears or leaves the end.
 * The action "transcript.hold" keeps the top of the view where it is through the next change,
 * rather than following the end.
 */
#pragma once

#include "transcript/dw-row-model.h"

#include <gtk/gtk.h>

G_BEGIN_DECLS

#define DW_TYPE_ROW_LIST (dw_row_list_get_type ())
G_DECLARE_FINAL_TYPE (DwRowList, dw_row_list, DW, ROW_LIST, GtkWidget)

/* It shows the start, and then goes wherever the model reveals. @model may be NULL. */
void dw_row_list_set_model (DwRowList *self, DwRowModel *model);

/* At the end, it follows a growing session until the user scrolls up. */
void dw_row_list_go_to_start (DwRowList *self);
void dw_row_list_go_to_end (DwRowList *self);

/* What is on the screen: @position lies @y pixels below its top. */
typedef struct
{
  DwTranscriptPosition position;
  double y;
} DwViewpoint;

DwViewpoint dw_row_list_get_viewpoint (DwRowList *self);
void dw_row_list_set_viewpoint (DwRowList *self, const DwViewpoint *viewpoint);

/* Marks every match of @query, which may be NULL. */
void dw_row_list_set_query (DwRowList *self, DwQuery *query);

/* The event that was last revealed if it is on the screen, else the one at the top. */
DwEventId dw_row_list_get_current (DwRowList *self);

gboolean dw_row_list_is_narrow (DwRowList *self);

/* Whether more than a screen lies below. */
gboolean dw_row_list_is_far_from_end (DwRowList *self);

/* Whether the screen is full of the rows that belong there. */
gboolean dw_row_list_is_settled (DwRowList *self);

G_END_DECLS
