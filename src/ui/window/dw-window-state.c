#include "window/dw-window-state.h"

#include "os/dw-files.h"
#include "os/dw-install.h"

#define G_SETTINGS_ENABLE_BACKEND
#include <gio/gsettingsbackend.h>

#define COMPILED "gschemas.compiled"

static GSettingsSchema *
find_schema (void)
{
  GSettingsSchemaSource *system = g_settings_schema_source_get_default ();
  g_autofree char *built = dw_install_find_program ("data/" COMPILED);
  g_autofree char *installed = dw_install_find_data ("glib-2.0/schemas/" COMPILED);
  g_autoptr (GSettingsSchemaSource) own = NULL;

  if (built != NULL || installed != NULL)
    {
      g_autofree char *folder = g_path_get_dirname (built != NULL ? built : installed);

      own = g_settings_schema_source_new_from_directory (folder, system, FALSE, NULL);
    }
  if (own == NULL && system == NULL)
    return NULL;
  return g_settings_schema_source_lookup (own != NULL ? own : system, DW_APP_ID, TRUE);
}

GSettings *
dw_window_state_open (const DwConfig *config)
{
  g_autoptr (GSettingsSchema) schema = find_schema ();
  g_autofree char *path = g_build_filename (config->state_folder, "window.ini", NULL);
  g_autoptr (GSettingsBackend) backend = NULL;

  if (schema == NULL)
    return NULL;
  backend = dw_files_make_private_folder (config->state_folder, NULL)
                ? g_keyfile_settings_backend_new (path, "/dev/driftwood/Driftwood/", "window")
                : g_memory_settings_backend_new ();
  return g_settings_new_full (schema, backend, NULL);
}
