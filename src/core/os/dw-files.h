#pragma once

#include <gio/gio.h>

G_BEGIN_DECLS

/* What tells a changed file from an unchanged one. All zero for a file that is absent. */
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

/* The rest of @path if it lies below @folder, else NULL. Both must be canonical. */
const char *dw_path_get_below (const char *path, const char *folder);

/* Paths are relative to the root of the walk. */
typedef struct
{
  gboolean (*enter) (const char *folder, gpointer data); /* NULL enters every folder. */
  void (*visit) (const char *path, gpointer data);       /* Regular files only. */
  void (*fail) (const char *folder, const GError *error, gpointer data); /* May be NULL. */
} DwWalker;

/* Follows symbolic links, but never into a folder that it is already inside. */
void dw_files_walk (const char *root, const DwWalker *walker, gpointer data);

/* Opens a regular file for reading, and refuses anything that could block, such as a FIFO. */
GInputStream *dw_files_open (const char *path, GError **error);

/* Makes @path and its parents, mode 0700. */
gboolean dw_files_make_private_folder (const char *path, GError **error);

/* Replaces @path atomically and durably, mode 0600, making its folder if need be. */
gboolean dw_files_write_private (const char *path, const char *data, gssize length, GError **error);

/* Removes a file or a folder with all in it. Links are removed, not followed. */
gboolean dw_files_remove_tree (const char *path, GError **error);

/* Holds an exclusive lock on @path, made if need be, until it is freed or the process ends. Waits
 * for whichever thread or process has it. */
typedef struct DwFileLock DwFileLock;

DwFileLock *dw_file_lock_take (const char *path, GCancellable *cancellable, GError **error);
void dw_file_lock_free (DwFileLock *self);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (DwFileLock, dw_file_lock_free)

/* Sets @error from errno as "@path: cause", and returns FALSE. */
gboolean dw_files_fail (GError **error, const char *path);

G_END_DECLS
