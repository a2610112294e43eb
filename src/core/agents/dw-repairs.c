#include "agents/dw-repairs.h"

#include "base/dw-text.h"
#include "os/dw-files.h"

#include <glib/gi18n.h>
#include <string.h>

#define FORMAT 1

static void
new_root_free (gpointer data)
{
  DwNewRoot *root = data;

  g_free (root->path);
  g_free (root->replaces);
  g_free (root);
}

GPtrArray *
dw_new_roots_new (void)
{
  return g_ptr_array_new_with_free_func (new_root_free);
}

void
dw_new_roots_add (GPtrArray *self, const char *path, const char *replaces)
{
  DwNewRoot *root;

  for (guint i = 0; i < self->len; i++)
    if (g_str_equal (((const DwNewRoot *) self->pdata[i])->path, path))
      return;

  root = g_new (DwNewRoot, 1);
  *root = (DwNewRoot){ g_strdup (path), g_strdup (replaces) };
  g_ptr_array_add (self, root);
}

JsonObject *
dw_new_root_to_json (const DwNewRoot *self)
{
  JsonObject *object = json_object_new ();

  json_object_set_string_member (object, "path", self->path);
  json_object_set_string_member (object, "replaces", self->replaces);
  return object;
}

char *
dw_new_root_dup_base (const DwNewRoot *self)
{
  return *self->replaces != '\0' ? g_path_get_dirname (self->path) : g_strdup (self->path);
}

DwRepairs *
dw_repairs_new (void)
{
  DwRepairs *self = g_new (DwRepairs, 1);

  self->mappings = dw_mappings_new ();
  self->roots = dw_new_roots_new ();
  return self;
}

DwRepairs *
dw_repairs_copy (const DwRepairs *self)
{
  DwRepairs *copy = dw_repairs_new ();

  for (guint i = 0; i < self->mappings->len; i++)
    g_ptr_array_add (copy->mappings, dw_mapping_copy (self->mappings->pdata[i]));
  for (guint i = 0; i < self->roots->len; i++)
    {
      const DwNewRoot *root = self->roots->pdata[i];

      dw_new_roots_add (copy->roots, root->path, root->replaces);
    }
  return copy;
}

void
dw_repairs_free (DwRepairs *self)
{
  g_ptr_array_unref (self->mappings);
  g_ptr_array_unref (self->roots);
  g_free (self);
}

gboolean
dw_repairs_is_empty (const DwRepairs *self)
{
  return self->mappings->len == 0 && self->roots->len == 0;
}

static char *
dup_path (const char *data_folder, const char *agent)
{
  g_autofree char *name = g_strconcat (agent, ".json", NULL);

  return g_build_filename (data_folder, "repairs", name, NULL);
}

static gboolean
read_json (DwRepairs *self, const DwJson *json)
{
  DW_JSON_FOREACH (entry, dw_json_member (json, "mappings"))
    {
      DwMapping *mapping = dw_mapping_new_from_json (entry);

      if (mapping == NULL)
        return FALSE;
      g_ptr_array_add (self->mappings, mapping);
    }

  DW_JSON_FOREACH (root, dw_json_member (json, "roots"))
    {
      const char *path = dw_json_string (root, "path");
      const char *replaces = dw_json_string (root, "replaces");

      if (path == NULL || replaces == NULL || !g_path_is_absolute (path))
        return FALSE;
      dw_new_roots_add (self->roots, path, replaces);
    }
  return dw_json_int (json, "format") == FORMAT;
}

DwRepairs *
dw_repairs_load (const char *data_folder, const char *agent, GError **error)
{
  g_autofree char *path = dup_path (data_folder, agent);
  g_autoptr (DwRepairs) self = dw_repairs_new ();
  g_autoptr (DwJson) json = NULL;

  if (!g_file_test (path, G_FILE_TEST_EXISTS))
    return g_steal_pointer (&self);

  json = dw_json_load (path, error);
  if (json == NULL)
    return NULL;
  if (!read_json (self, json))
    {
      g_set_error (error, G_IO_ERROR, G_IO_ERROR_INVALID_DATA,
                   _ ("%s: not repairs that this version of Driftwood can read"), path);
      return NULL;
    }
  return g_steal_pointer (&self);
}

JsonObject *
dw_repairs_to_json (const DwRepairs *self)
{
  JsonObject *object = json_object_new ();
  JsonArray *mappings = dw_object_add_array (object, "mappings");
  JsonArray *roots = dw_object_add_array (object, "roots");

  for (guint i = 0; i < self->mappings->len; i++)
    json_array_add_object_element (mappings, dw_mapping_to_json (self->mappings->pdata[i]));
  for (guint i = 0; i < self->roots->len; i++)
    json_array_add_object_element (roots, dw_new_root_to_json (self->roots->pdata[i]));
  return object;
}

gboolean
dw_repairs_save (const DwRepairs *self, const char *data_folder, const char *agent, GError **error)
{
  g_autofree char *path = dup_path (data_folder, agent);
  g_autoptr (JsonObject) object = dw_repairs_to_json (self);
  g_autofree char *text = NULL;

  if (dw_repairs_is_empty (self))
    return dw_files_remove_tree (path, error);

  json_object_set_int_member (object, "format", FORMAT);
  text = dw_object_to_text (object);
  return dw_files_write_private (path, text, -1, error);
}

guint64
dw_repairs_hash (const DwRepairs *self)
{
  guint64 hash = 0;

  for (guint i = 0; i < self->mappings->len; i++)
    {
      g_autoptr (JsonObject) json = dw_mapping_to_json (self->mappings->pdata[i]);
      g_autofree char *text = dw_object_to_text (json);

      hash = dw_hash (text, strlen (text), hash);
    }
  return hash;
}
