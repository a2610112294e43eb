/* A window with one record as the agent stored it. */
#pragma once

#include "transcript/dw-row-model.h"

#include <gtk/gtk.h>

G_BEGIN_DECLS

void dw_record_viewer_show (GtkWidget *parent, DwRowModel *model, DwEventId event);

/* Shows the record at @line of @path, which need not have an event, and reveals the nearest one. */
void dw_record_viewer_show_line (GtkWidget *parent, DwRowModel *model, const char *path,
                                 guint line);

G_END_DECLS
