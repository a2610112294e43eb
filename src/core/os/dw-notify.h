/* The kernel's word that a folder's contents changed.
 *
 * GFileMonitor hides it when watches run out, and polls for folders that are missing, so this uses
 * inotify itself. On other systems no folder can be watched.
 */
#pragma once

#include <glib.h>

G_BEGIN_DECLS

typedef enum
{
  DW_NOTIFY_WRITTEN,
  DW_NOTIFY_NAMED, /* Something was made, removed or renamed. */
  DW_NOTIFY_LOST,  /* The folder itself is gone, or events were dropped. There is no name. */
} DwNotifyKind;

typedef void (*DwNotifyFunc) (int watch, DwNotifyKind kind, const char *name, gpointer data);

/* A descriptor to poll and to close, or -1. */
int dw_notify_open (void);

/* A watch, which is the same for two paths to one folder; or -1, with errno set. */
int dw_notify_add (int fd, const char *folder);
void dw_notify_remove (int fd, int watch);

/* Calls @func for events that are waiting. It never blocks. */
void dw_notify_read (int fd, DwNotifyFunc func, gpointer data);

G_END_DECLS
