#include "agents/dw-agent.h"

#include "base/dw-glob.h"
#include "base/dw-text.h"
#include "os/dw-files.h"

#include <string.h>

static void
add_layout (DwAgent *self, const DwLayout *layout)
{
  const char *path = layout->also_named_by != NULL ? g_getenv (layout->also_named_by) : NULL;
  g_autofree char *name = dw_text_is_blank (path) ? NULL : g_path_get_basename (path);

  self->layouts[self->n_layouts++] = *layout;
  if (name != NULL)
    {
      self->layouts[self->n_layouts] = *layout;
      self->layouts[self->n_layouts++].glob = g_intern_string (name);
    }
}

DwAgent *
dw_agent_new (const char *key, DwJson *descriptor, const DwReader *reader)
{
  DwAgent *self;

  g_return_val_if_fail (key != NULL && descriptor != NULL, NULL);

  self = g_new0 (DwAgent, 1);
  self->key = g_intern_string (key);
  self->spec = dw_agent_spec_new (descriptor);
  self->name = self->spec->name != NULL ? self->spec->name : self->key;
  self->enabled = self->spec->enabled;
  self->reader = reader;
  self->repairs = dw_repairs_new ();

  self->layouts = g_new0 (DwLayout, (gsize) 2 * self->spec->n_layouts);
  for (guint i = 0; i < self->spec->n_layouts; i++)
    add_layout (self, &self->spec->layouts[i]);
  return self;
}

void
dw_agent_free (DwAgent *self)
{
  g_free (self->layouts);
  dw_repairs_free (self->repairs);
  dw_agent_spec_free (self->spec);
  g_free (self);
}

void
dw_agent_add_moved_layouts (DwAgent *self, const DwNewRoot *root)
{
  g_autofree DwLayout *before = g_steal_pointer (&self->layouts);
  g_autofree char *name = g_path_get_basename (root->path);
  gsize length = strlen (root->replaces);
  guint n_before = self->n_layouts;

  self->layouts = g_new0 (DwLayout, (gsize) 2 * n_before);
  self->n_layouts = 0;
  for (const DwLayout *layout = before; layout < before + n_before; layout++)
    {
      const char *folders = layout->glob + (*layout->glob == '{');
      g_autofree char *glob = NULL;

      self->layouts[self->n_layouts++] = *layout;
      if (length == 0 || !g_str_has_prefix (folders, root->replaces) || folders[length] != '/')
        continue;

      glob = g_strconcat (folders > layout->glob ? "{" : "", name, folders + length, NULL);
      self->layouts[self->n_layouts] = *layout;
      self->layouts[self->n_layouts++].glob = g_intern_string (glob);
    }
}

/* Adds the paths below @folder that match @pattern. @folder is literal, even if it has a star. */
static void
add_matches (GPtrArray *paths, const char *folder, const char *pattern)
{
  gsize length = strcspn (pattern, "/");
  g_autofree char *glob = g_strndup (pattern, length);
  const char *rest = pattern + length + (pattern[length] == '/');
  g_autoptr (GPtrArray) names = g_ptr_array_new_with_free_func (g_free);

  if (strchr (pattern, '*') == NULL)
    {
      g_ptr_array_add (paths, g_build_filename (folder, pattern, NULL));
      return;
    }

  if (strchr (glob, '*') == NULL)
    g_ptr_array_add (names, g_strdup (glob));
  else
    {
      g_autoptr (GDir) listing = g_dir_open (folder, 0, NULL);
      const char *name;

      while (listing != NULL && (name = g_dir_read_name (listing)) != NULL)
        if (dw_glob_match (glob, name, NULL))
          g_ptr_array_add (names, g_strdup (name));
      g_ptr_array_sort (names, dw_text_compare_pointers);
    }

  for (guint i = 0; i < names->len; i++)
    {
      g_autofree char *path = g_build_filename (folder, names->pdata[i], NULL);

      add_matches (paths, path, rest);
    }
}

static void
add_candidates (GPtrArray *paths, const DwHome *home, const char *const *patterns)
{
  for (; *patterns != NULL; patterns++)
    {
      const char *pattern = *patterns;
      gsize literal = strcspn (pattern, "*");
      g_autofree char *head = NULL;
      g_autofree char *folder = NULL;

      while (literal > 0 && pattern[literal] != '\0' && pattern[literal - 1] != '/')
        literal--;
      if (literal == 0)
        continue;

      head = g_strndup (pattern, literal);
      folder = dw_home_expand (home, head);
      if (folder != NULL)
        add_matches (paths, folder, pattern + literal);
    }
}

/* Settings are JSON with comments. The pattern matches strings too, which it leaves as they are. */
static char *
dup_setting (const char *path, const char *key)
{
  g_autoptr (GRegex) comments = NULL;
  g_autofree char *text = NULL;
  g_autofree char *plain = NULL;
  g_autoptr (DwJson) settings = NULL;

  if (!g_file_test (path, G_FILE_TEST_IS_REGULAR) || !g_file_get_contents (path, &text, NULL, NULL))
    return NULL;

  comments = g_regex_new ("(\"(?:[^\"\\\\]++|\\\\.)*+\")|//[^\\n]*|/\\*.*?\\*/",
                          G_REGEX_DOTALL | G_REGEX_RAW, 0, NULL);
  plain = g_regex_replace (comments, text, -1, 0, "\\1", 0, NULL);
  settings = plain != NULL ? dw_json_parse (plain, -1, NULL) : NULL;
  return g_strdup (dw_json_string (settings, key));
}

/* Skips a relative folder, which means one in each project, and an absolute one in another
 * machine's settings. */
static void
add_configured (GPtrArray *paths, const DwHome *home, const DwAgentSpec *spec)
{
  g_autoptr (GPtrArray) files = g_ptr_array_new_with_free_func (g_free);
  const char *key = spec->root_setting.key;

  add_candidates (files, home, spec->root_setting.files);
  for (guint i = 0; key != NULL && i < files->len; i++)
    {
      g_autofree char *value = dup_setting (files->pdata[i], key);
      g_autofree char *folder = value != NULL ? dw_home_expand (home, value) : NULL;

      if (folder != NULL && g_path_is_absolute (folder) &&
          (home->is_own || !g_path_is_absolute (value)))
        g_ptr_array_add (paths, g_steal_pointer (&folder));
    }
}

static gboolean
is_same_folder (gconstpointer a, gconstpointer b)
{
  return g_str_equal (a, b) || dw_files_are_same (a, b);
}

static GStrv
deduplicate (GPtrArray *candidates, const DwHome *home, gboolean existing_only)
{
  GPtrArray *roots = g_ptr_array_new ();

  for (guint i = 0; i < candidates->len; i++)
    {
      g_autofree char *root = g_canonicalize_filename (candidates->pdata[i], home->path);

      if ((!existing_only || g_file_test (root, G_FILE_TEST_IS_DIR)) &&
          !g_ptr_array_find_with_equal_func (roots, root, is_same_folder, NULL))
        g_ptr_array_add (roots, g_steal_pointer (&root));
    }

  g_ptr_array_add (roots, NULL);
  return (GStrv) g_ptr_array_free (roots, FALSE);
}

GStrv
dw_agent_dup_roots (const DwAgent *self, const DwHome *home, gboolean existing_only)
{
  g_autoptr (GPtrArray) candidates = g_ptr_array_new_with_free_func (g_free);

  g_return_val_if_fail (self != NULL && home != NULL, NULL);

  add_candidates (candidates, home, self->spec->roots);
  add_configured (candidates, home, self->spec);
  if (home->is_own)
    add_candidates (candidates, home, self->spec->extra_roots);
  for (guint i = 0; home->machine == NULL && i < self->repairs->roots->len; i++)
    g_ptr_array_add (candidates, dw_new_root_dup_base (self->repairs->roots->pdata[i]));
  return deduplicate (candidates, home, existing_only);
}

GStrv
dw_agent_dup_own_folders (const DwAgent *self, const DwHome *home)
{
  g_autoptr (GPtrArray) candidates = g_ptr_array_new_with_free_func (g_free);

  g_return_val_if_fail (self != NULL && home != NULL, NULL);

  add_candidates (candidates, home, self->spec->own_folders);
  return deduplicate (candidates, home, TRUE);
}

GStrv
dw_agent_dup_likely_projects (const DwAgent *self, const DwHome *home)
{
  g_autoptr (GPtrArray) candidates = g_ptr_array_new_with_free_func (g_free);

  g_return_val_if_fail (self != NULL && home != NULL, NULL);

  add_candidates (candidates, home, self->spec->likely_projects);

  /* Not deduplicate(): there may be thousands, and it compares each with every other. */
  for (guint i = 0; i < candidates->len; i++)
    {
      g_autofree char *candidate = candidates->pdata[i];

      candidates->pdata[i] = g_canonicalize_filename (candidate, home->path);
    }
  g_ptr_array_add (candidates, NULL);
  return (GStrv) g_ptr_array_free (g_steal_pointer (&candidates), FALSE);
}

gboolean
dw_agent_has_role (const DwAgent *self, DwRole role)
{
  g_return_val_if_fail (self != NULL, FALSE);

  for (guint i = 0; i < self->n_layouts; i++)
    if (self->layouts[i].role == role)
      return TRUE;
  return FALSE;
}

const DwLayout *
dw_agent_match_layout (const DwAgent *self, const char *path, char **key)
{
  g_return_val_if_fail (self != NULL && path != NULL, NULL);

  for (guint i = 0; i < self->n_layouts; i++)
    if (dw_glob_match (self->layouts[i].glob, path, key))
      return &self->layouts[i];
  return NULL;
}
