/* The user's config.json, and the folders where Driftwood keeps its own files. */
#pragma once

#include "json/dw-json.h"

G_BEGIN_DECLS

/* Immutable and reference counted: any thread may read one. */
typedef struct
{
  char *path;       /* Of config.json, which need not exist. */
  DwJson *settings; /* The user's, over the built-in ones. */
  gboolean is_demo;
  char *cache_folder; /* These may not exist yet. */
  char *data_folder;
  char *state_folder;
  char *report_root;
} DwConfig;

/* A @path of NULL means the usual place, where a missing file is no error. The demo has folders
 * and settings of its own. */
DwConfig *dw_config_load (const char *path, gboolean demo, GError **error);
void dw_config_free (DwConfig *self);

/* Merges the JSON object @patch into the file. Load the config again to see the change. */
gboolean dw_config_save_patch (const DwConfig *self, const char *patch, GError **error);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (DwConfig, dw_config_free)

G_END_DECLS
