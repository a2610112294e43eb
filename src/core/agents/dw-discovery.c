#include "agents/dw-discovery.h"

#include "base/dw-glob.h"
#include "base/dw-text.h"

#include <glib/gi18n.h>
#include <string.h>

typedef struct
{
  DwDiscovery *discovery;
  const DwAgent *agent;
  const char *root;
  const char *machine;
  GHashTable *units; /* By key. */
} Scan;

DwDiscovery *
dw_discovery_new (void)
{
  DwDiscovery *self = g_new0 (DwDiscovery, 1);

  self->units = g_ptr_array_new_with_free_func ((GDestroyNotify) dw_unit_unref);
  self->folders = g_ptr_array_new_with_free_func (g_free);
  self->errors = g_ptr_array_new_with_free_func ((GDestroyNotify) dw_problem_free);
  self->file_ids = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL);
  return self;
}

void
dw_discovery_free (DwDiscovery *self)
{
  g_ptr_array_unref (self->units);
  g_ptr_array_unref (self->folders);
  g_ptr_array_unref (self->errors);
  g_hash_table_unref (self->file_ids);
  g_free (self);
}

static gboolean
may_hold_units (const DwAgent *agent, const char *folder)
{
  const char *slash = strrchr (folder, '/');

  if (g_strv_contains (agent->spec->skip_folders, slash != NULL ? slash + 1 : folder))
    return FALSE;

  for (guint i = 0; i < agent->n_layouts; i++)
    if (agent->layouts[i].role != DW_ROLE_IGNORED &&
        dw_glob_enters (agent->layouts[i].glob, folder))
      return TRUE;
  return FALSE;
}

static gboolean
enter_cb (const char *folder, gpointer data)
{
  Scan *scan = data;

  if (!may_hold_units (scan->agent, folder))
    return FALSE;

  g_ptr_array_add (scan->discovery->folders, g_strconcat (scan->root, "/", folder, NULL));
  return TRUE;
}

/* Blames what is in the way of @path. If nothing is, blames @path for @cause, unless that is NULL.
 */
static void
add_error (Scan *scan, const char *path, const GError *cause)
{
  g_autofree char *absolute = g_build_filename (scan->root, path, NULL);
  g_autoptr (GError) error = NULL;
  g_autofree char *obstacle = dw_files_find_obstacle (absolute, &error);

  if (obstacle != NULL)
    g_ptr_array_add (scan->discovery->errors, dw_problem_new (obstacle, 0, error->message));
  else if (cause != NULL)
    g_ptr_array_add (scan->discovery->errors, dw_problem_new (absolute, 0, cause->message));
}

static void
visit_cb (const char *path, gpointer data)
{
  Scan *scan = data;
  g_autofree char *key = NULL;
  const DwLayout *layout = dw_agent_match_layout (scan->agent, path, &key);
  DwUnit *unit;

  if (layout != NULL && layout->role == DW_ROLE_SEALED)
    scan->discovery->n_sealed++;
  if (layout == NULL || layout->role == DW_ROLE_SEALED || layout->role == DW_ROLE_IGNORED)
    return;

  unit = g_hash_table_lookup (scan->units, key);
  if (unit == NULL)
    {
      unit = dw_unit_new (scan->agent, scan->root, scan->machine, key, NULL);
      g_hash_table_insert (scan->units, unit->key, unit);
    }
  if (!dw_unit_add_matched_file (unit, path, layout))
    add_error (scan, path, NULL);
}

static void
fail_cb (const char *path, const GError *error, gpointer data)
{
  Scan *scan = data;
  const DwLayout *layout = dw_agent_match_layout (scan->agent, path, NULL);

  if (*path == '\0' || may_hold_units (scan->agent, path) ||
      (layout != NULL && layout->role != DW_ROLE_IGNORED))
    add_error (scan, path, error);
}

static Scan
begin_scan (DwDiscovery *self, const DwAgent *agent, const char *root, const char *machine)
{
  return (Scan){
    .discovery = self,
    .agent = agent,
    .root = root,
    .machine = machine,
    .units = g_hash_table_new_full (g_str_hash, g_str_equal, NULL, (GDestroyNotify) dw_unit_unref),
  };
}

static void
end_scan (Scan *scan)
{
  GHashTableIter iter;
  gpointer unit;

  g_hash_table_iter_init (&iter, scan->units);
  while (g_hash_table_iter_next (&iter, NULL, &unit))
    {
      const DwFile *main = dw_unit_get_main (unit);

      if (main != NULL && main->layout->role != DW_ROLE_SIDECAR)
        g_ptr_array_add (scan->discovery->units, dw_unit_ref (unit));
    }
  g_hash_table_unref (scan->units);
}

void
dw_discover_root (DwDiscovery *self, const DwAgent *agent, const char *root, const char *machine)
{
  g_return_if_fail (self != NULL && agent != NULL && root != NULL);

  static const DwWalker walker = { enter_cb, visit_cb, fail_cb };
  Scan scan = begin_scan (self, agent, root, machine);

  if (g_file_test (root, G_FILE_TEST_IS_DIR))
    g_ptr_array_add (self->folders, g_strdup (root));
  dw_files_walk (root, &walker, &scan);
  end_scan (&scan);
}

static char *
dup_file_id (const DwAgent *agent, const char *path)
{
  g_autofree char *id = dw_files_dup_id (path);

  return g_strconcat (agent->key, ":", id != NULL ? id : path, NULL);
}

/* Deduplicates: one project can be reached by a root above it, a session's folder or a link. */
static gboolean
has_file (DwDiscovery *self, const DwAgent *agent, const char *path)
{
  g_autofree char *id = dup_file_id (agent, path);

  for (; self->n_identified < self->units->len; self->n_identified++)
    {
      const DwUnit *unit = self->units->pdata[self->n_identified];
      g_autofree char *known = g_build_filename (unit->root, dw_unit_get_main (unit)->path, NULL);

      g_hash_table_add (self->file_ids, dup_file_id (unit->agent, known));
    }
  return g_hash_table_contains (self->file_ids, id);
}

static void
scan_project (DwDiscovery *self, const DwAgent *agent, const char *folder, const char *machine)
{
  Scan scan = begin_scan (self, agent, folder, machine);

  for (guint i = 0; i < agent->n_layouts; i++)
    {
      const char *name = agent->layouts[i].glob;
      g_autofree char *path = g_build_filename (folder, name, NULL);

      if (strpbrk (name, "/*?{") == NULL && g_file_test (path, G_FILE_TEST_IS_REGULAR) &&
          !has_file (self, agent, path))
        visit_cb (name, &scan);
    }
  end_scan (&scan);
}

/* Many projects can lead to one root, as by "../sessions". */
static void
scan_project_roots (DwDiscovery *self, const DwAgent *agent, const char *folder,
                    const char *const *roots, const char *machine)
{
  for (; *roots != NULL; roots++)
    {
      g_autofree char *root = g_canonicalize_filename (*roots, folder);

      if (g_file_test (root, G_FILE_TEST_IS_DIR) &&
          g_hash_table_add (self->file_ids, dup_file_id (agent, root)))
        dw_discover_root (self, agent, root, machine);
    }
}

void
dw_discover_project (DwDiscovery *self, const DwAgent *agent, const char *folder,
                     const char *const *roots)
{
  g_return_if_fail (self != NULL && agent != NULL && folder != NULL && roots != NULL);

  if (agent->spec->search_projects)
    scan_project (self, agent, folder, NULL);
  scan_project_roots (self, agent, folder, roots, NULL);
}

void
dw_discover_home (DwDiscovery *self, const DwAgent *agent, const DwHome *home)
{
  g_return_if_fail (self != NULL && agent != NULL && home != NULL);

  g_auto (GStrv) roots = dw_agent_dup_roots (agent, home, FALSE);
  g_auto (GStrv) inner = dw_agent_dup_project_roots (agent, home);
  g_auto (GStrv) projects = NULL;

  for (GStrv root = roots; *root != NULL; root++)
    if (g_hash_table_add (self->file_ids, dup_file_id (agent, *root)))
      dw_discover_root (self, agent, *root, home->machine);
  if (!agent->spec->search_projects && *inner == NULL)
    return;

  projects = dw_agent_dup_likely_projects (agent, home);
  for (GStrv project = projects; *project != NULL; project++)
    {
      if (agent->spec->search_projects)
        scan_project (self, agent, *project, home->machine);
      scan_project_roots (self, agent, *project, (const char *const *) inner, home->machine);
    }
}
