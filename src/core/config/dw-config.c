#include "config/dw-config.h"

#include "config/dw-home.h"
#include "os/dw-files.h"
#include "json/dw-json-builder.h"
#include "json/dw-json-writer.h"

#include <glib/gi18n.h>

static const char built_in[] = "{\"agents\":{},\"homes\":[],\"keep_all\":false,\"offline\":false,"
                               "\"price_list\":\"\",\"price_list_url\":\"\"}";

static void
choose_folders (DwConfig *self)
{
  g_autofree char *cache = dw_paths_dup_user_folder (DW_USER_FOLDER_CACHE);
  g_autofree char *config = dw_paths_dup_user_folder (DW_USER_FOLDER_CONFIG);

  if (self->is_demo)
    {
      self->path = g_build_filename (cache, "demo", "config.json", NULL);
      self->cache_folder = g_build_filename (cache, "demo", "cache", NULL);
      self->data_folder = g_build_filename (cache, "demo", "data", NULL);
      self->state_folder = g_build_filename (cache, "demo", "state", NULL);
      return;
    }

  self->path = g_build_filename (config, "config.json", NULL);
  self->cache_folder = g_steal_pointer (&cache);
  self->data_folder = dw_paths_dup_user_folder (DW_USER_FOLDER_DATA);
  self->state_folder = dw_paths_dup_user_folder (DW_USER_FOLDER_STATE);
}

static DwJson *
load_file (const char *path, gboolean must_exist, GError **error)
{
  g_autoptr (DwJson) settings = NULL;

  if (!must_exist && !g_file_test (path, G_FILE_TEST_EXISTS))
    return dw_json_parse ("{}", -1, error);

  settings = dw_json_load (path, error);
  if (settings != NULL && settings->type != DW_JSON_OBJECT)
    {
      g_set_error (error, G_IO_ERROR, G_IO_ERROR_INVALID_DATA,
                   _ ("%s: the settings must be a JSON object"), path);
      return NULL;
    }
  return g_steal_pointer (&settings);
}

/* A mistyped "offline" or "keep_all" must not quietly mean no. */
static gboolean
check_types (const DwConfig *self, const DwJson *defaults, GError **error)
{
  DW_JSON_FOREACH (usual, defaults)
    if (!dw_json_is (dw_json_member (self->settings, usual->key), usual->type))
      {
        g_autofree char *example = dw_json_to_text (usual);

        g_set_error (error, G_IO_ERROR, G_IO_ERROR_INVALID_DATA,
                     _ ("%s: “%s” has the wrong type; it takes a value such as %s"), self->path,
                     usual->key, example);
        return FALSE;
      }

  DW_JSON_FOREACH (home, dw_json_get (self->settings, "homes"))
    if (dw_json_string (home, "path") == NULL)
      {
        g_set_error (error, G_IO_ERROR, G_IO_ERROR_INVALID_DATA,
                     _ ("%s: each of “homes” must be an object with a “path”"), self->path);
        return FALSE;
      }
  return TRUE;
}

static char *
choose_report_root (const DwConfig *self, const DwHome *home)
{
  const char *pattern = self->is_demo ? NULL : dw_json_string (self->settings, "report_root");
  g_autofree char *root = pattern != NULL ? dw_home_expand (home, pattern) : NULL;

  if (root == NULL)
    return g_build_filename (self->state_folder, "reports", NULL);
  return g_canonicalize_filename (root, NULL);
}

void
dw_config_free (DwConfig *self)
{
  g_free (self->path);
  g_free (self->settings);
  g_free (self->cache_folder);
  g_free (self->data_folder);
  g_free (self->state_folder);
  g_free (self->report_root);
  g_free (self);
}

DwConfig *
dw_config_load (const char *path, gboolean demo, GError **error)
{
  g_autoptr (DwConfig) self = g_new0 (DwConfig, 1);
  g_autoptr (DwHome) home = dw_home_new_local ();
  g_autoptr (DwJson) defaults = dw_json_parse (built_in, -1, NULL);
  g_autoptr (DwJson) user = NULL;

  self->is_demo = demo;
  choose_folders (self);
  if (path != NULL)
    {
      g_free (self->path);
      self->path = g_canonicalize_filename (path, NULL);
    }

  user = load_file (self->path, path != NULL, error);
  if (user == NULL)
    return NULL;

  self->settings = dw_json_merge (defaults, user);
  self->report_root = choose_report_root (self, home);
  return check_types (self, defaults, error) ? g_steal_pointer (&self) : NULL;
}

gboolean
dw_config_save_patch (const DwConfig *self, const char *patch, GError **error)
{
  g_autoptr (DwJson) stored = load_file (self->path, FALSE, error);
  g_autoptr (DwJson) changes = stored != NULL ? dw_json_parse (patch, -1, error) : NULL;

  if (changes == NULL)
    return FALSE;

  g_autoptr (DwJson) merged = dw_json_merge (stored, changes);
  g_autoptr (JsonNode) node = dw_json_to_node (merged);
  g_autofree char *text = dw_node_to_text (node);

  /* People link the file into a repository of settings, and the link must survive. */
  g_autofree char *target = dw_path_resolve (self->path);

  return dw_files_write_private (target != NULL ? target : self->path, text, -1, error);
}
