#include "preferences/dw-places.h"

#include "common/dw-wording.h"

static void
folder_clear (gpointer data)
{
  DwFolder *folder = data;

  g_free (folder->label);
  g_free (folder->setting);
}

static void
add_folder (GArray *folders, const char *path, const char *setting)
{
  DwFolder folder = { dw_wording_path (path), g_strdup (setting),
                      g_file_test (path, G_FILE_TEST_IS_DIR) };

  for (guint i = 0; i < folders->len; i++)
    if (g_str_equal (g_array_index (folders, DwFolder, i).label, folder.label))
      g_array_remove_index (folders, i--);
  g_array_append_val (folders, folder);
}

static GArray *
list_folders (const DwAgent *agent, const DwHome *home)
{
  GArray *folders = g_array_new (FALSE, FALSE, sizeof (DwFolder));
  g_auto (GStrv) roots = dw_agent_dup_roots (agent, home, FALSE);
  g_auto (GStrv) added = dw_json_dup_strv (agent->descriptor, "extra_roots");

  g_array_set_clear_func (folders, folder_clear);
  for (char **root = roots; *root != NULL; root++)
    add_folder (folders, *root, NULL);
  for (char **setting = added; *setting != NULL; setting++)
    {
      g_autofree char *path = dw_home_expand (home, *setting);

      add_folder (folders, path != NULL ? path : *setting, *setting);
    }
  return folders;
}

gpointer
dw_places_run (DwIndex *index, gpointer data, GCancellable *cancellable, GError **error)
{
  DwPlaces *self = g_new0 (DwPlaces, 1);

  self->context = dw_context_ref (dw_index_get_context (index));
  self->folders = g_ptr_array_new_with_free_func ((GDestroyNotify) g_array_unref);
  for (guint i = 0; i < self->context->agents->len; i++)
    g_ptr_array_add (self->folders, list_folders (self->context->agents->pdata[i],
                                                  self->context->homes->pdata[0]));
  return self;
}

void
dw_places_free (DwPlaces *self)
{
  dw_context_unref (self->context);
  g_ptr_array_unref (self->folders);
  g_free (self);
}
