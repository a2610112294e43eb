#include "dw-library-output.h"

#include "base/dw-text.h"
#include "dw-output.h"
#include "service/dw-library-ops.h"

#define TITLE_CHARS 60

int
dw_library_print_session (DwCommand *command, const DwSession *session, const char *done)
{
  g_autoptr (GError) error = NULL;
  g_autoptr (DwSession) now =
      dw_index_get_session (command->index, session->agent, session->id, &error);
  g_autoptr (JsonObject) object = NULL;
  g_autofree char *title = NULL;

  if (now == NULL)
    return dw_command_fail (command, error);

  if (command->json)
    {
      object = dw_session_to_json (now);
      dw_output_object (object);
      return DW_EXIT_OK;
    }

  title = dw_text_to_line (now->title != NULL ? now->title : "", TITLE_CHARS);
  dw_output (DW_STYLE_PLAIN, "%s  ", done);
  dw_output (DW_STYLE_DIM, "%s:%s  ", now->agent, now->id);
  dw_output (DW_STYLE_BOLD, "%s", title);
  for (GStrv tag = now->tags; tag != NULL && *tag != NULL; tag++)
    dw_output (DW_STYLE_ACCENT, "  #%s", *tag);
  dw_output (DW_STYLE_PLAIN, "\n");
  return DW_EXIT_OK;
}

int
dw_library_print_space (DwCommand *command)
{
  g_autofree char *path = dw_archive_dup_path (command->context->config);
  g_autoptr (JsonObject) object = json_object_new ();
  g_autoptr (GError) error = NULL;
  g_autofree char *stored = NULL;
  g_autofree char *original = NULL;
  DwKeptSpace space;

  if (!dw_index_measure_kept (command->index, &space, &error))
    return dw_command_fail (command, error);

  stored = g_format_size ((guint64) space.stored_size);
  original = g_format_size ((guint64) space.original_size);
  json_object_set_int_member (object, "sessions", space.n_sessions);
  json_object_set_int_member (object, "original_bytes", space.original_size);
  json_object_set_int_member (object, "stored_bytes", space.stored_size);
  json_object_set_string_member (object, "path", path);

  if (command->json)
    dw_output_object (object);
  else if (space.n_sessions == 0)
    dw_output (DW_STYLE_PLAIN, "%s\n", _ ("No session is kept."));
  else
    dw_output (DW_STYLE_PLAIN,
               ngettext ("%u kept session of %s takes %s in %s\n",
                         "%u kept sessions of %s take %s in %s\n", space.n_sessions),
               space.n_sessions, original, stored, path);
  return DW_EXIT_OK;
}
