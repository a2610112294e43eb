/* The JSON files of data/, which build-aux/bundle-data.py builds into the programs. */
#pragma once

#include "json/dw-json.h"

G_BEGIN_DECLS

typedef struct
{
  const char *path;
  const char *text;
} DwBundleEntry;

extern const DwBundleEntry dw_bundle_entries[];

/* @path is like "baselines/pi.json". Both give NULL if there is no such file. */
const char *dw_bundle_get_text (const char *path);
DwJson *dw_bundle_load (const char *path);

G_END_DECLS
