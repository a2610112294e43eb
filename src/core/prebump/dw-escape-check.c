#include "prebump/dw-escape-check.h"

#include "check/dw-prebump-result.h"
#include "os/dw-files.h"
#include "os/dw-system.h"

#include <string.h>

#define BLOCK_SIZE ((gsize) 1024 * 1024)

/* Longer than any marker, session id or path. */
#define BLOCK_OVERLAP ((gsize) 4096)

struct DwEscapeCheck
{
  const DwProgram *program;
  const char *const *sharers; /* Other programs that write to the same folders. */
  char *report_root;
  GPtrArray *places;  /* Absolute paths of folders and files. */
  GHashTable *before; /* From path to DwStamp. */
  gboolean was_in_use;
};

typedef struct
{
  const DwEscapeCheck *check;
  const char *root;
  GHashTable *stamps;
} Snapshot;

static void
note_file (GHashTable *stamps, char *path)
{
  DwStamp stamp;

  /* Every reader of a database makes these, Driftwood's own window included. */
  if (!dw_stamp_take (&stamp, path) || g_str_has_suffix (path, "-shm") ||
      (g_str_has_suffix (path, "-wal") && stamp.size == 0))
    g_free (path);
  else
    g_hash_table_insert (stamps, path, g_memdup2 (&stamp, sizeof stamp));
}

static gboolean
enter_cb (const char *folder, gpointer data)
{
  const Snapshot *snapshot = data;
  g_autofree char *path = g_build_filename (snapshot->root, folder, NULL);

  return !g_str_equal (path, snapshot->check->report_root);
}

static void
visit_cb (const char *path, gpointer data)
{
  const Snapshot *snapshot = data;

  note_file (snapshot->stamps, g_build_filename (snapshot->root, path, NULL));
}

static GHashTable *
take_snapshot (const DwEscapeCheck *self)
{
  static const DwWalker walker = { enter_cb, visit_cb, NULL };
  Snapshot snapshot = { self, NULL,
                        g_hash_table_new_full (g_str_hash, g_str_equal, g_free, g_free) };

  for (guint i = 0; i < self->places->len; i++)
    {
      snapshot.root = self->places->pdata[i];
      if (g_file_test (snapshot.root, G_FILE_TEST_IS_REGULAR))
        note_file (snapshot.stamps, g_strdup (snapshot.root));
      else
        dw_files_walk (snapshot.root, &walker, &snapshot);
    }
  return snapshot.stamps;
}

static void
add_places (DwEscapeCheck *self, const DwHome *home, const char *const *patterns)
{
  for (; *patterns != NULL; patterns++)
    {
      g_autofree char *expanded = dw_home_expand (home, *patterns);
      g_autofree char *path =
          expanded != NULL ? g_canonicalize_filename (expanded, home->path) : NULL;
      gboolean is_covered = path == NULL;

      for (guint i = 0; i < self->places->len && !is_covered; i++)
        is_covered = g_str_equal (path, self->places->pdata[i]) ||
                     dw_path_get_below (path, self->places->pdata[i]) != NULL;
      if (!is_covered)
        g_ptr_array_add (self->places, g_steal_pointer (&path));
    }
}

static gboolean
is_in_use (const DwEscapeCheck *self)
{
  return dw_program_is_running (self->program, self->sharers);
}

DwEscapeCheck *
dw_escape_check_new (const DwAgent *agent, const DwProgram *program, const char *report_root)
{
  DwEscapeCheck *self = g_new0 (DwEscapeCheck, 1);
  g_autoptr (DwHome) home = dw_home_new_local ();
  g_auto (GStrv) roots = dw_agent_dup_roots (agent, home, FALSE);

  self->program = program;
  self->sharers = agent->spec->prebump->shared_with;
  self->report_root = g_canonicalize_filename (report_root, NULL);
  self->places = g_ptr_array_new_with_free_func (g_free);
  add_places (self, home, agent->spec->prebump->guarded);
  add_places (self, home, agent->spec->own_folders);
  add_places (self, home, (const char *const *) roots);
  self->was_in_use = is_in_use (self);
  self->before = take_snapshot (self);
  return self;
}

void
dw_escape_check_free (DwEscapeCheck *self)
{
  g_free (self->report_root);
  g_ptr_array_unref (self->places);
  g_hash_table_unref (self->before);
  g_free (self);
}

static gboolean
has_any (const char *data, gsize size, const char *const *signs)
{
  for (; *signs != NULL; signs++)
    if (dw_memory_find (data, size, *signs) != NULL)
      return TRUE;
  return FALSE;
}

/* In blocks, since the file may be the user's own session of many gigabytes. */
static gboolean
mentions (const char *path, const char *const *signs)
{
  g_autoptr (GInputStream) stream = dw_files_open (path, NULL);
  g_autofree char *buffer = g_malloc0 (BLOCK_OVERLAP + BLOCK_SIZE);
  gboolean found = has_any (path, strlen (path), signs);
  gsize count = BLOCK_SIZE;

  while (!found && stream != NULL && count == BLOCK_SIZE)
    {
      g_input_stream_read_all (stream, buffer + BLOCK_OVERLAP, BLOCK_SIZE, &count, NULL, NULL);
      found = has_any (buffer, BLOCK_OVERLAP + count, signs);
      memcpy (buffer, buffer + BLOCK_SIZE, BLOCK_OVERLAP);
    }
  return found;
}

/* The files of @these that @those lacks or has otherwise. */
static void
add_differences (GHashTable *changed, GHashTable *these, GHashTable *those)
{
  GHashTableIter iter;
  gpointer path;
  gpointer stamp;

  g_hash_table_iter_init (&iter, these);
  while (g_hash_table_iter_next (&iter, &path, &stamp))
    {
      const DwStamp *other = g_hash_table_lookup (those, path);

      if (other == NULL || !dw_stamp_equal (stamp, other))
        g_hash_table_add (changed, path);
    }
}

gboolean
dw_escape_check_verify (DwEscapeCheck *self, const DwDriverRun *run, const char *session_id,
                        GError **error)
{
  const char *signs[] = { run->marker, run->session_id, session_id, NULL };
  g_autoptr (GHashTable) after = take_snapshot (self);
  g_autoptr (GHashTable) changed = g_hash_table_new (g_str_hash, g_str_equal);
  g_autoptr (GList) paths = NULL;
  gboolean is_shared;

  add_differences (changed, after, self->before);
  add_differences (changed, self->before, after);
  paths = g_list_sort (g_hash_table_get_keys (changed), (GCompareFunc) strcmp);
  is_shared = paths != NULL && (self->was_in_use || is_in_use (self));

  for (const GList *path = paths; path != NULL; path = path->next)
    if (!is_shared || mentions (path->data, signs))
      return dw_failure_set (error, DW_FAILURE_BREACH, "sandbox_breach: %s changed during the run",
                             (const char *) path->data);
  return TRUE;
}
