/* File system notifications for the entries of folders. Subfolders are not included.
 *
 * Events arrive on the default main context. Watches may be added and removed on another thread,
 * one at a time, provided that it has no main context of its own.
 */
#pragma once

#include <gio/gio.h>

G_BEGIN_DECLS

typedef enum
{
  DW_NOTIFY_BACKEND_DEFAULT, /* inotify on Linux, GFileMonitor elsewhere. */
  DW_NOTIFY_BACKEND_GIO,     /* GFileMonitor on any system. */
} DwNotifyBackend;

typedef enum
{
  DW_NOTIFY_WRITTEN,
  DW_NOTIFY_NAMED, /* An entry was created, removed or renamed. */
  DW_NOTIFY_LOST,  /* The folder itself is gone, or events were dropped. There is no name. */
} DwNotifyKind;

/* Failures of dw_notify_add(). */
#define DW_NOTIFY_UNREADABLE (-1)
#define DW_NOTIFY_EXHAUSTED (-2)

typedef void (*DwNotifyFunc) (int watch, DwNotifyKind kind, const char *name, gpointer data);

typedef struct DwNotify DwNotify;

DwNotify *dw_notify_new (DwNotifyBackend backend, DwNotifyFunc func, gpointer data);
void dw_notify_free (DwNotify *self);

/* Whether every change in a watched folder is reported. If not, the caller must poll as well. */
gboolean dw_notify_is_reliable (const DwNotify *self);

/* How many folders the caller should watch at most. */
guint dw_notify_get_limit (const DwNotify *self);

/* Returns the id of a watch, which is the same for two paths to one folder, or a negative failure.
 * Call it again after each scan, so that new files are followed. Without @wants_writes,
 * DW_NOTIFY_WRITTEN may be left out. Blocks. */
int dw_notify_add (DwNotify *self, const char *folder, gboolean wants_writes);
void dw_notify_remove (DwNotify *self, int watch);

G_END_DECLS
