#include "dw-library-output.h"
#include "dw-output.h"
#include "service/dw-library-ops.h"

#include <glib/gi18n.h>

static void
print_json (GPtrArray *versions)
{
  g_autoptr (JsonArray) array = json_array_new ();

  for (guint i = 0; i < versions->len; i++)
    {
      const DwArchiveVersion *version = versions->pdata[i];
      JsonObject *object = dw_array_add_object (array);

      json_object_set_int_member (object, "version", i + 1);
      dw_object_set_time (object, "kept_at", version->kept_at);
      json_object_set_int_member (object, "events", version->n_events);
      json_object_set_int_member (object, "unreadable", version->n_unreadable);
      json_object_set_int_member (object, "original_bytes", version->size);
      json_object_set_boolean_member (object, "fullest",
                                      version == dw_archive_versions_get_fullest (versions));
    }
  dw_output_array (array);
}

static void
print_table (GPtrArray *versions)
{
  const char *headings[] = { _ ("Version"),    _ ("Kept"), _ ("Events"),
                             _ ("Unreadable"), _ ("Size"), "" };
  g_autoptr (DwTable) table = dw_table_new ("rlrrrl");

  for (guint i = 0; i < G_N_ELEMENTS (headings); i++)
    dw_table_add (table, DW_STYLE_DIM, "%s", headings[i]);
  for (guint i = 0; i < versions->len; i++)
    {
      const DwArchiveVersion *version = versions->pdata[i];
      g_autoptr (GDateTime) time = dw_time_to_local (version->kept_at);
      g_autofree char *when = time != NULL ? g_date_time_format (time, "%F %R") : g_strdup ("");
      g_autofree char *size = g_format_size ((guint64) version->size);

      dw_table_add (table, DW_STYLE_BOLD, "%u", i + 1);
      dw_table_add (table, DW_STYLE_PLAIN, "%s", when);
      dw_table_add (table, DW_STYLE_PLAIN, "%u", version->n_events);
      dw_table_add (table, DW_STYLE_PLAIN, "%u", version->n_unreadable);
      dw_table_add (table, DW_STYLE_PLAIN, "%s", size);
      dw_table_add (table, DW_STYLE_GOOD, "%s",
                    version == dw_archive_versions_get_fullest (versions) ? _ ("fullest") : "");
    }
  dw_table_print (table);
}

int
dw_cmd_kept (DwCommand *command)
{
  g_autoptr (DwSession) session = NULL;
  g_autoptr (GPtrArray) versions = NULL;
  g_autoptr (GError) error = NULL;

  if (!dw_command_parse (command, _ ("[SESSION]"), NULL, 0, 1) ||
      dw_command_get_index (command) == NULL)
    return command->status;
  if (command->arguments[0] == NULL)
    return dw_library_print_space (command);

  session = dw_command_find_session (command, command->arguments[0]);
  if (session == NULL)
    return command->status;
  versions = dw_index_list_versions (command->index, session, &error);
  if (versions == NULL)
    return dw_command_fail (command, error);

  if (command->json)
    print_json (versions);
  else if (versions->len > 0)
    print_table (versions);
  else
    dw_output (DW_STYLE_PLAIN, "%s\n", _ ("This session is not kept."));
  return DW_EXIT_OK;
}
