/* Files and folders: what GLib lacks, or does too slowly for a scan. */
#pragma once

#include "os/dw-paths.h"

#include <gio/gio.h>

G_BEGIN_DECLS

/* The metadata by which a change to a file is detected. All zero for a file that is absent. */
typedef struct
{
  gint64 size;
  gint64 mtime_ns;
  gint64 ctime_ns; /* Catches a rewrite that restores the size and the modification time. */
  guint64 inode;
} DwStamp;

gboolean dw_stamp_take (DwStamp *self, const char *path);
gboolean dw_stamp_equal (const DwStamp *a, const DwStamp *b);

static inline gint64
dw_stamp_get_time (const DwStamp *self)
{
  return self->mtime_ns / 1000000;
}

/* Whether two paths lead to one file or folder. */
gboolean dw_files_are_same (const char *a, const char *b);

/* A text that is equal for all the paths that lead to one file. NULL if @path leads nowhere. */
char *dw_files_dup_id (const char *path);

/* Tells a file that is gone from one that is out of reach. Returns the folder or link on the way to
 * the absolute @path that cannot be passed, and sets @error to why. NULL if @path is there, or is
 * known not to be. A broken link to a folder is in the way: its disk may not be mounted. */
char *dw_files_find_obstacle (const char *path, GError **error);

/* Whether anything has this name, even a broken link. */
gboolean dw_files_exists (const char *path);

/* The permission bits, such as 0600. */
gboolean dw_files_get_mode (const char *path, guint *mode, GError **error);

/* Paths are relative to the root of the walk. */
typedef struct
{
  gboolean (*enter) (const char *folder, gpointer data); /* NULL enters every folder. */
  void (*visit) (const char *path, gpointer data);       /* Regular files only. */

  /* For a folder that cannot be listed, or an entry that cannot be examined. May be NULL. */
  void (*fail) (const char *path, const GError *error, gpointer data);
} DwWalker;

/* Follows symbolic links, but never into a folder that it is already inside. */
void dw_files_walk (const char *root, const DwWalker *walker, gpointer data);

/* Opens a regular file for reading, and refuses anything that could block, such as a FIFO. */
GInputStream *dw_files_open (const char *path, GError **error);

/* Looks ahead in such a stream without keeping what it reads: whether more than @limit bytes lie
 * before the end, or with @in_line before the next newline. FALSE for any other kind of stream. */
gboolean dw_file_stream_exceeds (GInputStream *stream, gsize limit, gboolean in_line);

/* Makes @path and its parents, mode 0700. */
gboolean dw_files_make_private_folder (const char *path, GError **error);

/* Fails with G_IO_ERROR_NOT_DIRECTORY if @path is a link or a file, is someone else's, or is open
 * to others. The caller words that error. @path must not end in a slash. */
gboolean dw_files_check_private_folder (const char *path, GError **error);

/* Replaces @path atomically and durably, mode 0600, making its folder if need be. */
gboolean dw_files_write_private (const char *path, const char *data, gssize length, GError **error);

/* Writes a new file durably, mode 0600, making its folder if need be. It gets its name only once it
 * is whole, and fails with G_IO_ERROR_EXISTS if the name is taken. Hard links are not needed. */
gboolean dw_files_create (const char *path, GInputStream *contents, GError **error);

/* Appends in one write, so that others may append too. Makes the file if need be, mode 0600. */
gboolean dw_files_append (const char *path, const char *text, GError **error);

/* Removes a file or a folder with all in it. Links are removed, not followed. */
gboolean dw_files_remove_tree (const char *path, GError **error);

/* An exclusive lock among threads and processes, held until it is freed or the process ends. */
typedef struct DwFileLock DwFileLock;

/* Makes the file and its folder if need be, and waits for as long as another has the lock. */
DwFileLock *dw_file_lock_take (const char *path, GCancellable *cancellable, GError **error);

/* Locks a file or folder that exists. G_IO_ERROR_BUSY if another still has the lock after
 * @timeout_ms, which may be 0. */
DwFileLock *dw_file_lock_try (const char *path, guint timeout_ms, GError **error);
void dw_file_lock_free (DwFileLock *self);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (DwFileLock, dw_file_lock_free)

/* Sets @error from errno as "@path: cause", and returns FALSE. */
gboolean dw_files_fail (GError **error, const char *path);

G_END_DECLS
