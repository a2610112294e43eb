/* The user's desktop, for a process that has no window. */
#pragma once

#include <gio/gio.h>

G_BEGIN_DECLS

/* Shows a notification. Both strings are plain text. Blocks, and fails if nobody can show it. */
gboolean dw_desktop_notify (const char *title, const char *body, GCancellable *cancellable,
                            GError **error);

G_END_DECLS
