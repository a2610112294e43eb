#include "os/dw-files.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <glib/gi18n.h>
#include <glib/gstdio.h>
#include <stdio.h>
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

#define LOCK_SLOWEST_RETRY_US 8000

/* Where a new file is written before it gets its name. The name is fixed, so that the next try
 * removes what a crash left. */
#define PARTIAL_NAME ".driftwood-restoring"
#define PARTIAL_LOCK_WAIT_MS 60000

#define BLOCK_SIZE ((gsize) 256 * 1024)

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

char *
dw_files_dup_id (const char *path)
{
  struct stat status;

  if (stat (path, &status) != 0)
    return NULL;
  return g_strdup_printf ("%" G_GUINT64_FORMAT ":%" G_GUINT64_FORMAT, (guint64) status.st_dev,
                          (guint64) status.st_ino);
}

static gboolean
means_absent (int code)
{
  return code == ENOENT || code == ENOTDIR;
}

char *
dw_files_find_obstacle (const char *path, GError **error)
{
  g_autofree char *reached = NULL;
  struct stat status;
  char *slash;
  int code;

  if (stat (path, &status) == 0)
    return NULL;

  code = errno;
  reached = g_strdup (path);
  while (!dw_files_exists (reached) && (slash = strrchr (reached, '/')) != NULL && slash > reached)
    *slash = '\0';
  if (means_absent (code) &&
      (g_str_equal (reached, path) || !dw_files_exists (reached) || stat (reached, &status) == 0))
    return NULL;

  errno = code;
  dw_files_fail (error, reached);
  return g_steal_pointer (&reached);
}

gboolean
dw_files_exists (const char *path)
{
  struct stat status;

  return lstat (path, &status) == 0;
}

gboolean
dw_files_get_mode (const char *path, guint *mode, GError **error)
{
  struct stat status;

  if (stat (path, &status) != 0)
    return dw_files_fail (error, path);
  *mode = status.st_mode & 0777;
  return TRUE;
}

static const char *
relative_path (const Walk *walk)
{
  return walk->path->str + MIN (walk->root_length + 1, walk->path->len);
}

static void
report_unreadable (const Walk *walk)
{
  g_autoptr (GError) error = NULL;

  if (means_absent (errno) || walk->walker->fail == NULL)
    return;

  dw_files_fail (&error, walk->path->str);
  walk->walker->fail (relative_path (walk), error, walk->data);
}

static int
entry_type (const Walk *walk, const struct dirent *entry)
{
  struct stat status;

  if (entry->d_type != DT_LNK && entry->d_type != DT_UNKNOWN)
    return entry->d_type;
  if (stat (walk->path->str, &status) != 0)
    {
      report_unreadable (walk);
      return DT_UNKNOWN;
    }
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

static const struct dirent *
next_entry (const Walk *walk, DIR *folder)
{
  const struct dirent *entry;

  errno = 0;
  entry = readdir (folder);
  if (entry == NULL && errno != 0)
    report_unreadable (walk);
  return entry;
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

  for (gboolean loop = is_loop (folder, &self);
       !loop && (entry = next_entry (walk, folder)) != NULL;)
    {
      int type;

      if (g_str_equal (entry->d_name, ".") || g_str_equal (entry->d_name, ".."))
        continue;

      g_string_append_c (walk->path, '/');
      g_string_append (walk->path, entry->d_name);
      type = entry_type (walk, entry);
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

gboolean
dw_files_make_private_folder (const char *path, GError **error)
{
  return g_mkdir_with_parents (path, 0700) == 0 || dw_files_fail (error, path);
}

gboolean
dw_files_check_private_folder (const char *path, GError **error)
{
  struct stat status;

  if (lstat (path, &status) != 0)
    return dw_files_fail (error, path);
  if (S_ISDIR (status.st_mode) && status.st_uid == geteuid () && (status.st_mode & 077) == 0)
    return TRUE;

  errno = ENOTDIR;
  return dw_files_fail (error, path);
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

static gboolean
write_all (int fd, const char *data, gsize size)
{
  for (gsize done = 0; done < size;)
    {
      gssize count = write (fd, data + done, size - done);

      if (count < 0 && errno != EINTR)
        return FALSE;
      done += (gsize) MAX (count, 0);
    }
  return TRUE;
}

gboolean
dw_files_append (const char *path, const char *text, GError **error)
{
  int fd = open (path, O_WRONLY | O_APPEND | O_CREAT | O_NONBLOCK | O_CLOEXEC, 0600);
  gboolean written;

  if (fd < 0)
    return dw_files_fail (error, path);
  written = write_all (fd, text, strlen (text)) || dw_files_fail (error, path);
  close (fd);
  return written;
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

/* Takes @fd, which is negative if @path did not open. flock() itself can neither time out nor be
 * cancelled, so this polls. */
static DwFileLock *
lock_until (int fd, const char *path, gint64 deadline, GCancellable *cancellable, GError **error)
{
  g_autoptr (DwFileLock) self = NULL;

  if (fd < 0)
    {
      dw_files_fail (error, path);
      return NULL;
    }

  self = g_new (DwFileLock, 1);
  self->fd = fd;
  for (gulong pause = 500; flock (fd, LOCK_EX | LOCK_NB) != 0;
       pause = MIN (pause * 2, LOCK_SLOWEST_RETRY_US))
    {
      gboolean is_held = errno == EWOULDBLOCK;

      if (!is_held || g_get_monotonic_time () >= deadline)
        {
          if (is_held)
            errno = EBUSY;
          dw_files_fail (error, path);
          return NULL;
        }
      if (g_cancellable_set_error_if_cancelled (cancellable, error))
        return NULL;
      g_usleep (pause);
    }
  return g_steal_pointer (&self);
}

DwFileLock *
dw_file_lock_take (const char *path, GCancellable *cancellable, GError **error)
{
  g_autofree char *folder = g_path_get_dirname (path);

  if (!dw_files_make_private_folder (folder, error))
    return NULL;
  return lock_until (open (path, O_RDWR | O_CREAT | O_CLOEXEC, 0600), path, G_MAXINT64, cancellable,
                     error);
}

DwFileLock *
dw_file_lock_try (const char *path, guint timeout_ms, GError **error)
{
  gint64 deadline = g_get_monotonic_time () + timeout_ms * G_TIME_SPAN_MILLISECOND;
  /* NFS locks only what is open for writing, which a folder cannot be. */
  int fd = open (path, O_RDWR | O_CLOEXEC);

  if (fd < 0 && errno == EISDIR)
    fd = open (path, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
  return lock_until (fd, path, deadline, NULL, error);
}

void
dw_file_lock_free (DwFileLock *self)
{
  close (self->fd);
  g_free (self);
}

static gboolean
copy_to (int fd, GInputStream *contents, const char *path, GError **error)
{
  g_autofree char *buffer = g_malloc (BLOCK_SIZE);
  gssize count;

  while ((count = g_input_stream_read (contents, buffer, BLOCK_SIZE, NULL, error)) > 0)
    if (!write_all (fd, buffer, (gsize) count))
      return dw_files_fail (error, path);
  return count == 0 && (g_fsync (fd) == 0 || dw_files_fail (error, path));
}

static int
rename_exclusively (const char *from, const char *to)
{
#if defined(RENAME_NOREPLACE)
  return renameat2 (AT_FDCWD, from, AT_FDCWD, to, RENAME_NOREPLACE);
#elif defined(RENAME_EXCL)
  return renamex_np (from, to, RENAME_EXCL);
#else
  errno = ENOSYS;
  return -1;
#endif
}

/* Gives @from the name @to, unless that is taken. A link and an exclusive rename each check that
 * atomically: exFAT has only the second, and NFS only the first. Some FUSE drivers have neither,
 * and there the check comes directly before the rename, as a step of its own. */
static gboolean
publish (const char *from, const char *to)
{
  struct stat status;

  if (link (from, to) == 0 || (errno != EEXIST && rename_exclusively (from, to) == 0))
    return TRUE;
  if (errno == EEXIST || lstat (to, &status) == 0)
    {
      errno = EEXIST;
      return FALSE;
    }
  return errno == ENOENT && rename (from, to) == 0;
}

gboolean
dw_files_create (const char *path, GInputStream *contents, GError **error)
{
  g_autofree char *folder = g_path_get_dirname (path);
  g_autofree char *partial = g_build_filename (folder, PARTIAL_NAME, NULL);
  G_GNUC_UNUSED g_autoptr (DwFileLock) lock = NULL;
  g_autoptr (GError) lock_error = NULL;
  gboolean written;
  int fd;

  if (!dw_files_make_private_folder (folder, error))
    return FALSE;

  /* Two writers would share the partial file. Not every file system can lock a folder. */
  lock = dw_file_lock_try (folder, PARTIAL_LOCK_WAIT_MS, &lock_error);
  if (g_error_matches (lock_error, G_IO_ERROR, G_IO_ERROR_BUSY))
    {
      g_propagate_error (error, g_steal_pointer (&lock_error));
      return FALSE;
    }

  g_unlink (partial);
  fd = open (partial, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
  if (fd < 0)
    return dw_files_fail (error, path);

  written = copy_to (fd, contents, path, error);
  close (fd);
  written = written && (publish (partial, path) || dw_files_fail (error, path));
  g_unlink (partial);
  return written;
}

/* The stream of dw_files_open(). GUnixInputStream skips by reading, and GFile can neither refuse a
 * FIFO before it blocks nor be used without loading GIO's modules. */
#define DW_TYPE_FILE_STREAM (dw_file_stream_get_type ())
G_DECLARE_FINAL_TYPE (DwFileStream, dw_file_stream, DW, FILE_STREAM, GInputStream)

struct _DwFileStream
{
  GInputStream parent_instance;
  int fd;
  off_t position;
};

G_DEFINE_FINAL_TYPE (DwFileStream, dw_file_stream, G_TYPE_INPUT_STREAM)

static gssize
fail (GError **error)
{
  int code = errno;

  g_set_error_literal (error, G_IO_ERROR, (int) g_io_error_from_errno (code), g_strerror (code));
  return -1;
}

static gssize
dw_file_stream_read (GInputStream *stream, void *buffer, gsize count, GCancellable *cancellable,
                     GError **error)
{
  DwFileStream *self = DW_FILE_STREAM (stream);
  gssize n_read;

  do
    n_read = pread (self->fd, buffer, count, self->position);
  while (n_read < 0 && errno == EINTR);

  if (n_read < 0)
    return fail (error);
  self->position += n_read;
  return n_read;
}

static gssize
dw_file_stream_skip (GInputStream *stream, gsize count, GCancellable *cancellable, GError **error)
{
  DwFileStream *self = DW_FILE_STREAM (stream);
  struct stat status;
  gssize n_skipped;

  if (fstat (self->fd, &status) != 0)
    return fail (error);

  n_skipped = CLAMP (status.st_size - self->position, 0, (gssize) count);
  self->position += n_skipped;
  return n_skipped;
}

static gboolean
dw_file_stream_close (GInputStream *stream, GCancellable *cancellable, GError **error)
{
  close (DW_FILE_STREAM (stream)->fd);
  return TRUE;
}

static void
dw_file_stream_class_init (DwFileStreamClass *klass)
{
  G_INPUT_STREAM_CLASS (klass)->read_fn = dw_file_stream_read;
  G_INPUT_STREAM_CLASS (klass)->skip = dw_file_stream_skip;
  G_INPUT_STREAM_CLASS (klass)->close_fn = dw_file_stream_close;
}

static void
dw_file_stream_init (DwFileStream *self)
{
}

GInputStream *
dw_files_open (const char *path, GError **error)
{
  int fd = open (path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
  struct stat status;
  DwFileStream *self;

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

  self = g_object_new (DW_TYPE_FILE_STREAM, NULL);
  self->fd = fd;
  return G_INPUT_STREAM (self);
}

gboolean
dw_file_stream_exceeds (GInputStream *stream, gsize limit, gboolean in_line)
{
  DwFileStream *self = DW_IS_FILE_STREAM (stream) ? DW_FILE_STREAM (stream) : NULL;
  g_autofree char *buffer = NULL;
  struct stat status;

  if (self == NULL || fstat (self->fd, &status) != 0 ||
      status.st_size - self->position <= (off_t) limit)
    return FALSE;

  buffer = g_malloc (BLOCK_SIZE);
  for (gsize n_seen = 0; in_line && n_seen <= limit;)
    {
      gssize n_read = pread (self->fd, buffer, MIN (BLOCK_SIZE, limit + 1 - n_seen),
                             self->position + (off_t) n_seen);

      if (n_read <= 0 || memchr (buffer, '\n', (gsize) n_read) != NULL)
        return FALSE;
      n_seen += (gsize) n_read;
    }
  return TRUE;
}
