/* Signals when folders may have changed.
 *
 * "changed" is emitted on the default main context, once for a burst of writes. If some folder has
 * no watch, or the system's notifications can miss changes, it is also emitted on a timer that
 * slows down while nothing is found.
 */
#pragma once

#include "os/dw-notify.h"

G_BEGIN_DECLS

#define DW_TYPE_WATCHER (dw_watcher_get_type ())
G_DECLARE_FINAL_TYPE (DwWatcher, dw_watcher, DW, WATCHER, GObject)

/* The system's watches are shared by all of a user's programs, so it takes at most @max_watches,
 * for the folders that changed last. */
DwWatcher *dw_watcher_new (guint max_watches);
DwWatcher *dw_watcher_new_with_backend (guint max_watches, DwNotifyBackend backend);

/* Call it after each scan, from any one thread at a time; it blocks. A folder that does not exist
 * is waited for. @found_changes keeps the timer quick. */
void dw_watcher_set_folders (DwWatcher *self, GPtrArray *folders, gboolean found_changes);

/* Whether every folder has a watch. */
gboolean dw_watcher_is_complete (DwWatcher *self);

/* Whether a change was noticed, and its "changed" is still to come. The timer does not count. */
gboolean dw_watcher_is_pending (DwWatcher *self);

G_END_DECLS
