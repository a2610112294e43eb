#include "json/dw-bundle.h"

const char *
dw_bundle_get_text (const char *path)
{
  for (const DwBundleEntry *entry = dw_bundle_entries; entry->path != NULL; entry++)
    if (g_str_equal (entry->path, path))
      return entry->text;
  return NULL;
}

DwJson *
dw_bundle_load (const char *path)
{
  const char *text = dw_bundle_get_text (path);

  return text != NULL ? dw_json_parse (text, -1, NULL) : NULL;
}
