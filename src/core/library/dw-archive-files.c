#include "library/dw-archive-files.h"

#include <string.h>

/* A shorter id could be part of a folder's name by chance. */
#define MIN_TELLING_ID 8

typedef struct
{
  const DwUnit *unit;
  GPtrArray *found;
  GHashTable *paths;
  const char *folder; /* The one being walked. */
} Listing;

static void
session_file_free (gpointer data)
{
  g_free (((DwSessionFile *) data)->path);
  g_free (data);
}

static void
add (Listing *self, const char *path, DwPart part, DwFormat format)
{
  DwSessionFile *member;

  if (g_hash_table_contains (self->paths, path))
    return;

  member = g_new (DwSessionFile, 1);
  *member = (DwSessionFile){ g_strdup (path), part, format == DW_FORMAT_SQLITE };
  g_ptr_array_add (self->found, member);
  g_hash_table_add (self->paths, member->path);
}

/* A link may lead anywhere, and hidden files are settings and logins more often than history. */
static gboolean
is_plain_cb (const char *path, gpointer data)
{
  const Listing *self = data;
  g_autofree char *absolute = g_build_filename (self->unit->root, self->folder, path, NULL);

  return strrchr (absolute, '/')[1] != '.' && !g_file_test (absolute, G_FILE_TEST_IS_SYMLINK);
}

/* These mean something only to the process that made them. */
static gboolean
is_transient (const char *path)
{
  static const char *const suffixes[] = { ".lock", "-shm", "-wal", "-journal" };

  for (guint i = 0; i < G_N_ELEMENTS (suffixes); i++)
    if (g_str_has_suffix (path, suffixes[i]))
      return TRUE;
  return FALSE;
}

static void
visit_cb (const char *name, gpointer data)
{
  Listing *self = data;
  g_autofree char *path = g_build_filename (self->folder, name, NULL);
  const DwLayout *layout = dw_agent_match_layout (self->unit->agent, path, NULL);

  /* A subagent's files are in a copy of their own. */
  if ((layout == NULL || layout->role == DW_ROLE_IGNORED) && !is_transient (name) &&
      is_plain_cb (name, self))
    add (self, path, DW_PART_EXTRA, DW_FORMAT_BYTES);
}

static void
add_folder (Listing *self, const char *folder)
{
  static const DwWalker walker = { is_plain_cb, visit_cb };
  g_autofree char *absolute = g_build_filename (self->unit->root, folder, NULL);

  self->folder = folder;
  dw_files_walk (absolute, &walker, self);
  self->folder = NULL;
}

/* Files such as ID.settings.json beside ID.jsonl. */
static void
add_namesakes (Listing *self, const char *main_path, const char *id)
{
  const char *slash = strrchr (main_path, '/');
  g_autofree char *folder = g_strndup (main_path, slash != NULL ? (gsize) (slash - main_path) : 0);
  g_autofree char *absolute = g_build_filename (self->unit->root, folder, NULL);
  g_autofree char *start = g_strconcat (id, ".", NULL);
  g_autoptr (GDir) listing = NULL;
  const char *name;

  if (g_str_has_prefix (slash != NULL ? slash + 1 : main_path, start))
    listing = g_dir_open (absolute, 0, NULL);

  self->folder = folder;
  while (listing != NULL && (name = g_dir_read_name (listing)) != NULL)
    if (g_str_has_prefix (name, start))
      visit_cb (name, self);
  self->folder = NULL;
}

/* A session's own folder is named after it, and lies beside its main file or around it. */
static void
add_own_folder (Listing *self, const char *main_path, const char *id)
{
  g_autofree char *path = g_strdup (main_path);
  const char *slash = strrchr (path, '/');
  char *end = strchr (slash != NULL ? slash : path, '.');

  for (end = end != NULL ? end : strrchr (path, '/'); end != NULL; end = strrchr (path, '/'))
    {
      *end = '\0';
      slash = strrchr (path, '/');
      if (strstr (slash != NULL ? slash : path, id) != NULL)
        add_folder (self, path);
    }
}

GPtrArray *
dw_session_files_list (const DwUnit *unit, const char *id, GPtrArray *sources)
{
  g_autoptr (GHashTable) paths = g_hash_table_new (g_str_hash, g_str_equal);
  Listing self = { unit, g_ptr_array_new_with_free_func (session_file_free), paths };

  for (guint i = 0; i < unit->files->len; i++)
    {
      const DwFile *file = unit->files->pdata[i];

      add (&self, file->path,
           file->layout->role == DW_ROLE_SIDECAR ? DW_PART_SIDECAR : DW_PART_MAIN,
           file->layout->format);
    }

  for (guint i = 0; i < sources->len; i++)
    {
      const DwSource *source = sources->pdata[i];

      add (&self, source->path, DW_PART_READ, source->format);
    }

  if (strlen (id) >= MIN_TELLING_ID)
    {
      add_namesakes (&self, dw_unit_get_main (unit)->path, id);
      add_own_folder (&self, dw_unit_get_main (unit)->path, id);
    }
  return self.found;
}
