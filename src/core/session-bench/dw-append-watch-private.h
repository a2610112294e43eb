/* Polls the JSON Lines files in some folders, many times a second, to see whether a running agent
 * only ever appends to them. */
#pragma once

#include <glib.h>

G_BEGIN_DECLS

typedef struct DwAppendWatch DwAppendWatch;

typedef enum
{
  DW_GROWTH_UNSEEN, /* The file was seen in one state at most. */
  DW_GROWTH_APPENDED,
  DW_GROWTH_REWRITTEN,
} DwGrowth;

/* Takes @folders, which need not exist yet, and starts a thread. */
DwAppendWatch *dw_append_watch_new (GStrv folders);
void dw_append_watch_free (DwAppendWatch *self);

/* Polls once more, joins the thread, and returns how the file at @path grew. */
DwGrowth dw_append_watch_finish (DwAppendWatch *self, const char *path);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (DwAppendWatch, dw_append_watch_free)

G_END_DECLS
