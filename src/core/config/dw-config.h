/* The user's config.json, and the folders where Driftwood keeps its own files. */
#pragma once

#include "json/dw-json.h"

G_BEGIN_DECLS

/* One of "homes", as written. */
typedef struct
{
  const char *path;
  const char *machine; /* May be NULL. */
} DwHomeSetting;

/* Immutable: any thread may read one. data/config.schema.json defines the file's keys. */
typedef struct
{
  char *path; /* Of config.json, which need not exist. */
  gboolean is_demo;

  gboolean offline;
  gboolean keep_all;
  const char *terminal; /* These three are NULL if unset or blank. */
  const char *price_list;
  const char *price_list_url;
  GPtrArray *homes;     /* DwHomeSetting */
  const DwJson *agents; /* As written, or NULL. DwContext validates and applies them. */
  GPtrArray *warnings;  /* Translated sentences on what in the file has no effect. */

  char *cache_folder; /* These may not exist yet. */
  char *data_folder;
  char *state_folder;
  char *report_root;

  DwJson *written;  /* The file with its unknown keys, which an edit must keep. */
  DwJson *settings; /* Private: holds the strings above. */
} DwConfig;

/* A @path of NULL means the usual place, where a missing file is no error. The demo has folders
 * and settings of its own. A value of the wrong type is G_IO_ERROR_INVALID_DATA. */
DwConfig *dw_config_load (const char *path, gboolean demo, GError **error);
void dw_config_free (DwConfig *self);

/* Merges the JSON object @patch into the file. Load the config again to see the change. */
gboolean dw_config_save_patch (const DwConfig *self, const char *patch, GError **error);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (DwConfig, dw_config_free)

G_END_DECLS
