#include "readers/common/dw-subagents.h"

#include <string.h>

#define PREFIX "/agent-"
#define SUFFIX ".meta.json"

GHashTable *
dw_subagents_find (DwPass *pass, const char *folder)
{
  GHashTable *agents = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, g_free);
  g_autofree char *glob = g_strconcat (folder, PREFIX "*" SUFFIX, NULL);
  g_auto (GStrv) paths = dw_pass_find (pass, glob);

  for (char **path = paths; *path != NULL; path++)
    {
      /* A sidecar can be older than its call's line, so a pass that goes on loads each again. */
      g_autoptr (GBytes) text = dw_pass_load (pass, *path, DW_OPEN_QUIET | DW_OPEN_UNWATCHED);
      g_autoptr (DwJson) meta =
          text != NULL ? dw_json_parse (g_bytes_get_data (text, NULL), -1, NULL) : NULL;
      const char *name = strrchr (*path, '/') + strlen (PREFIX);
      const char *call_id = dw_json_string (meta, "toolUseId");

      if (call_id != NULL)
        g_hash_table_insert (agents, g_strdup (call_id),
                             g_utf8_make_valid (name, (gssize) (strlen (name) - strlen (SUFFIX))));
    }
  return agents;
}
