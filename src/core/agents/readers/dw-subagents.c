#include "agents/readers/dw-subagents.h"

#include <string.h>

#define PREFIX "/agent-"
#define SUFFIX ".meta.json"

void
dw_subagents_link (DwPass *pass, const char *folder)
{
  g_autofree char *glob = g_strconcat (folder, PREFIX "*" SUFFIX, NULL);
  g_auto (GStrv) paths = dw_pass_find (pass, glob);

  for (char **path = paths; *path != NULL; path++)
    {
      g_autoptr (DwJson) meta = dw_cursor_take_first (dw_pass_open_path (
          pass, *path, "meta", DW_FORMAT_DOCUMENT, DW_OPEN_QUIET | DW_OPEN_UNWATCHED));
      const char *name = strrchr (*path, '/') + strlen (PREFIX);
      g_autofree char *id = g_utf8_make_valid (name, (gssize) (strlen (name) - strlen (SUFFIX)));

      dw_pass_update (pass, dw_pass_find_call (pass, dw_json_string (meta, "toolUseId")),
                      DW_FIELD_SUBAGENT, id);
    }
}
