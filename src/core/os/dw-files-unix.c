#include "os/dw-files.h"

#include "os/dw-file-stream.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <glib/gi18n.h>
#include <glib/gstdio.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#ifdef __APPLE__
#define st_mtim st_mtimespec
#define st_ctim st_ctimespec
#endif

/* The end of the year 2200, well inside what 64 bits of nanoseconds hold. */
#define LAST_SECOND G_GINT64_CONSTANT (7289654399)

#define LOCK_RETRY_US 10000

struct DwFileLock
{
  int fd;
};

typedef struct Ancestor
{
  const struct Ancestor *parent;
  dev_t device;
  ino_t inode;
} Ancestor;

typedef struct
{
  const DwWalker *walker;
  gpointer data;
  GString *path;
  gsize root_length;
} Walk;

gboolean
dw_files_fail (GError **error, const char *path)
{
  int code = errno;
  g_autofree char *name = g_filename_display_name (path);
  /* Unlike g_strerror(), this is in the thread's language. */
  g_autofree char *cause = g_locale_to_utf8 (strerror (code), -1, NULL, NULL, NULL);

  g_set_error (error, G_IO_ERROR, (int) g_io_error_from_errno (code), "%s: %s", name, cause);
  return FALSE;
}

static gint64
nanoseconds (struct timespec time)
{
  return CLAMP ((gint64) time.tv_sec, 0, LAST_SECOND) * 1000000000 + time.tv_nsec;
}

gboolean
dw_stamp_take (DwStamp *self, const char *path)
{
  struct stat status;

  *self = (DwStamp){ 0 };
  if (stat (path, &status) != 0)
    return FALSE;

  self->size = status.st_size;
  self->mtime_ns = nanoseconds (status.st_mtim);
  self->ctime_ns = nanoseconds (status.st_ctim);
  self->inode = status.st_ino;
  return TRUE;
}

gboolean
dw_stamp_equal (const DwStamp *a, const DwStamp *b)
{
  return memcmp (a, b, sizeof *a) == 0;
}

gboolean
dw_files_are_same (const char *a, const char *b)
{
  struct stat first;
  struct stat second;

  return stat (a, &first) == 0 && stat (b, &second) == 0 && first.st_dev == second.st_dev &&
         first.st_ino == second.st_ino;
}

const char *
dw_path_get_below (const char *path, const char *folder)
{
  gsize length = strlen (folder);

  return g_str_has_prefix (path, folder) && path[length] == '/' ? path + length + 1 : NULL;
}

static const char *
relative_path (const Walk *walk)
{
  return walk->path->str + MIN (walk->root_length + 1, walk->path->len);
}

static int
entry_type (const struct dirent *entry, const char *path)
{
  struct stat status;

  if (entry->d_type != DT_LNK && entry->d_type != DT_UNKNOWN)
    return entry->d_type;
  if (stat (path, &status) != 0)
    return DT_UNKNOWN;
  if (S_ISDIR (status.st_mode))
    return DT_DIR;
  return S_ISREG (status.st_mode) ? DT_REG : DT_UNKNOWN;
}

static gboolean
is_loop (DIR *folder, Ancestor *self)
{
  struct stat status;

  if (fstat (dirfd (folder), &status) != 0)
    return TRUE;

  self->device = status.st_dev;
  self->inode = status.st_ino;
  for (const Ancestor *up = self->parent; up != NULL; up = up->parent)
    if (up->device == self->device && up->inode == self->inode)
      return TRUE;
  return FALSE;
}

static void
report_unreadable (const Walk *walk)
{
  g_autoptr (GError) error = NULL;

  if (errno == ENOENT || errno == ENOTDIR || walk->walker->fail == NULL)
    return;

  dw_files_fail (&error, walk->path->str);
  walk->walker->fail (relative_path (walk), error, walk->data);
}

static void
walk_folder (Walk *walk, const Ancestor *parent)
{
  DIR *folder = opendir (walk->path->str);
  Ancestor self = { .parent = parent };
  gsize length = walk->path->len;
  const struct dirent *entry;

  if (folder == NULL)
    {
      report_unreadable (walk);
      return;
    }

  for (gboolean loop = is_loop (folder, &self); !loop && (entry = readdir (folder)) != NULL;)
    {
      int type;

      if (g_str_equal (entry->d_name, ".") || g_str_equal (entry->d_name, ".."))
        continue;

      g_string_append_c (walk->path, '/');
      g_string_append (walk->path, entry->d_name);
      type = entry_type (entry, walk->path->str);
      if (type == DT_REG)
        walk->walker->visit (relative_path (walk), walk->data);
      else if (type == DT_DIR && (walk->walker->enter == NULL ||
                                  walk->walker->enter (relative_path (walk), walk->data)))
        walk_folder (walk, &self);
      g_string_truncate (walk->path, length);
    }
  closedir (folder);
}

void
dw_files_walk (const char *root, const DwWalker *walker, gpointer data)
{
  g_autoptr (GString) path = g_string_new (root);
  Walk walk = { walker, data, path, path->len };

  walk_folder (&walk, NULL);
}

GInputStream *
dw_files_open (const char *path, GError **error)
{
  int fd = open (path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
  struct stat status;

  if (fd < 0)
    {
      dw_files_fail (error, path);
      return NULL;
    }

  if (fstat (fd, &status) != 0 || !S_ISREG (status.st_mode))
    {
      g_autofree char *name = g_filename_display_name (path);

      close (fd);
      g_set_error (error, G_IO_ERROR, G_IO_ERROR_NOT_REGULAR_FILE, _ ("%s: not a regular file"),
                   name);
      return NULL;
    }
  return dw_file_stream_new (fd);
}

gboolean
dw_files_make_private_folder (const char *path, GError **error)
{
  return g_mkdir_with_parents (path, 0700) == 0 || dw_files_fail (error, path);
}

gboolean
dw_files_write_private (const char *path, const char *data, gssize length, GError **error)
{
  g_autofree char *folder = g_path_get_dirname (path);

  return dw_files_make_private_folder (folder, error) &&
         g_file_set_contents_full (path, data, length,
                                   G_FILE_SET_CONTENTS_CONSISTENT | G_FILE_SET_CONTENTS_DURABLE,
                                   0600, error);
}

gboolean
dw_files_remove_tree (const char *path, GError **error)
{
  struct stat status;

  if (lstat (path, &status) != 0)
    return errno == ENOENT || dw_files_fail (error, path);

  if (S_ISDIR (status.st_mode))
    {
      g_autoptr (GDir) folder = NULL;
      const char *name;

      /* Some tools unpack read-only folders. */
      g_chmod (path, 0700);
      folder = g_dir_open (path, 0, NULL);
      while (folder != NULL && (name = g_dir_read_name (folder)) != NULL)
        {
          g_autofree char *child = g_build_filename (path, name, NULL);

          if (!dw_files_remove_tree (child, error))
            return FALSE;
        }
    }
  return g_remove (path) == 0 || dw_files_fail (error, path);
}

DwFileLock *
dw_file_lock_take (const char *path, GCancellable *cancellable, GError **error)
{
  g_autofree char *folder = g_path_get_dirname (path);
  g_autoptr (DwFileLock) self = NULL;

  if (!dw_files_make_private_folder (folder, error))
    return NULL;

  self = g_new (DwFileLock, 1);
  self->fd = open (path, O_RDWR | O_CREAT | O_CLOEXEC, 0600);
  while (self->fd < 0 || flock (self->fd, LOCK_EX | LOCK_NB) != 0)
    {
      if (self->fd < 0 || errno != EWOULDBLOCK)
        {
          dw_files_fail (error, path);
          return NULL;
        }
      if (g_cancellable_set_error_if_cancelled (cancellable, error))
        return NULL;
      g_usleep (LOCK_RETRY_US);
    }
  return g_steal_pointer (&self);
}

void
dw_file_lock_free (DwFileLock *self)
{
  if (self->fd >= 0)
    close (self->fd);
  g_free (self);
}
