/* A window with one record as the agent stored it. */
#pragma once

#include "transcript/dw-row-model.h"
#include "transcript/dw-session-view.h"

#include <gtk/gtk.h>

G_BEGIN_DECLS

void dw_record_viewer_show (GtkWidget *parent, DwRowModel *model, DwEventId event);

/* Shows the record at the target's line, which need not have an event, with its key marked. It
 * reveals the nearest event too. */
void dw_record_viewer_show_line (GtkWidget *parent, DwRowModel *model, const DwTarget *target);

G_END_DECLS
