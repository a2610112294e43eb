#include "dw-command.h"
#include "dw-output.h"
#include "service/dw-library-ops.h"

#include <glib/gi18n.h>

static void
print_paths (DwCommand *command, GStrv paths)
{
  g_autoptr (JsonObject) object = json_object_new ();

  dw_object_set_strv (object, "restored", (const char *const *) paths);
  if (command->json)
    dw_output_object (object);
  for (; !command->json && *paths != NULL; paths++)
    dw_output (DW_STYLE_PLAIN, _ ("Restored %s\n"), *paths);
}

int
dw_cmd_restore (DwCommand *command)
{
  g_autofree char *folder = NULL;
  int version = 0;
  const GOptionEntry entries[] = {
    { "to", 0, 0, G_OPTION_ARG_FILENAME, &folder,
      N_ ("Write below FOLDER, not in the agent’s store"), N_ ("FOLDER") },
    { "version", 0, 0, G_OPTION_ARG_INT, &version, N_ ("Take this version, not the fullest"), "N" },
    { NULL },
  };
  g_autoptr (DwSession) session = NULL;
  g_autoptr (DwRefresh) refresh = NULL;
  g_autoptr (GError) error = NULL;
  g_auto (GStrv) paths = NULL;

  if (!dw_command_parse (command, _ ("SESSION"), entries, 1, 1))
    return command->status;
  if (version < 0)
    return dw_command_fail_usage (command, _ ("Versions count from 1"));
  session = dw_command_find_session (command, command->arguments[0]);
  if (session == NULL)
    return command->status;

  paths = dw_index_restore (command->index, session, &(DwRestoreOptions){ folder, (guint) version },
                            &error);
  if (paths == NULL)
    {
      dw_command_fail (command, error);
      if (g_error_matches (error, G_IO_ERROR, G_IO_ERROR_EXISTS) && folder == NULL)
        g_printerr ("%s\n", _ ("--to writes the copy to another folder."));
      return command->status;
    }

  print_paths (command, paths);
  if (!command->no_refresh)
    refresh = dw_command_refresh (command, FALSE);
  return command->status;
}
