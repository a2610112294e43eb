/* Puts a selection on a clipboard. Its events need not be loaded, so a job reads them. */
#pragma once

#include "transcript/dw-row-model.h"
#include "transcript/dw-selection.h"

#include <gtk/gtk.h>

G_BEGIN_DECLS

typedef enum
{
  DW_COPY_MARKDOWN,
  DW_COPY_PLAIN,
  DW_COPY_PRIMARY, /* Plain text for a middle click, with no confirmation. */
} DwCopyKind;

void dw_selection_copy (const DwSelection *selection, DwRowModel *model, DwCopyKind kind,
                        GtkWidget *widget, GCancellable *cancellable);

G_END_DECLS
