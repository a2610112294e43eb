#include "dw-library-output.h"
#include "dw-output.h"
#include "service/dw-library-ops.h"

#include <glib/gi18n.h>

static void
progress_cb (guint done, guint total, gpointer data)
{
  g_autofree char *text = g_strdup_printf (_ ("Keeping %u of %u"), done, total);

  dw_output_progress (done < total ? text : NULL);
}

int
dw_cmd_keep (DwCommand *command)
{
  gboolean all = FALSE;
  const GOptionEntry entries[] = {
    { "all", 0, 0, G_OPTION_ARG_NONE, &all, N_ ("Keep every session that there is now") },
    { NULL },
  };
  g_autoptr (DwSession) session = NULL;
  g_autoptr (GError) error = NULL;

  if (!dw_command_parse (command, _ ("[SESSION]"), entries, 0, 1))
    return command->status;
  if (all == (command->arguments[0] != NULL))
    return dw_command_fail_usage (command, _ ("Give either a session or --all"));

  if (!all)
    session = dw_command_find_session (command, command->arguments[0]);
  if (all ? dw_command_get_index (command) == NULL : session == NULL)
    return command->status;

  if (!dw_index_keep (command->index, session, progress_cb, NULL, NULL, &error))
    return dw_command_fail (command, error);
  if (!all &&
      (dw_library_print_session (command, session, _ ("Kept")) != DW_EXIT_OK || command->json))
    return command->status;
  return dw_library_print_space (command);
}
