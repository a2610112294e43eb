/* The commands for the library: stars, names, tags and kept copies. */
#include "dw-command.h"
#include "dw-output.h"

#define TITLE_CHARS 60

/* The session as it is now: all of it with --json, else one line that starts with @done. */
static int
print_session (DwCommand *command, const DwSession *session, const char *done)
{
  g_autoptr (GError) error = NULL;
  g_autoptr (DwSession) now =
      dw_service_get_session (command->service, session->agent, session->id, NULL, &error);
  g_autofree char *title = NULL;

  if (now == NULL)
    return dw_command_fail (command, error);

  if (command->json)
    {
      dw_output_take_object (dw_session_to_json (now));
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

static int
print_space (DwCommand *command)
{
  g_autoptr (GError) error = NULL;
  g_autofree char *stored = NULL;
  g_autofree char *original = NULL;
  DwKeptSpace space;

  if (!dw_service_measure_kept (command->service, &space, &error))
    return dw_command_fail (command, error);

  stored = g_format_size ((guint64) space.stored_size);
  original = g_format_size ((guint64) space.original_size);
  if (command->json)
    dw_output_take_object (dw_kept_space_to_json (&space));
  else if (space.n_sessions == 0)
    dw_output (DW_STYLE_PLAIN, "%s\n", _ ("No session is kept."));
  else
    dw_output (DW_STYLE_PLAIN,
               ngettext ("%u kept session of %s takes %s in %s\n",
                         "%u kept sessions of %s take %s in %s\n", space.n_sessions),
               space.n_sessions, original, stored, space.path);
  return DW_EXIT_OK;
}

/* For a star, a name or a tag, none of which waits for another process's refresh. */
static DwSession *
find_session_at_once (DwCommand *command)
{
  command->policy = DW_REFRESH_UNLESS_BUSY;
  return dw_command_find_session (command, command->arguments[0]);
}

/* If another process is making copies, it makes this one too, later. */
static const char *
describe_star (DwCommand *command, const DwSession *session)
{
  g_autoptr (DwSession) now =
      dw_service_get_session (command->service, session->agent, session->id, NULL, NULL);

  return now != NULL && now->kept ? _ ("Starred and kept") : _ ("Starred, not yet kept");
}

static int
set_star (DwCommand *command, gboolean starred)
{
  g_autoptr (DwSession) session = NULL;
  g_autoptr (GError) error = NULL;

  if (!dw_command_parse (command, _ ("SESSION"), NULL, 1, 1))
    return command->status;
  session = find_session_at_once (command);
  if (session == NULL)
    return command->status;

  if (!dw_service_star (command->service, session, starred, NULL, &error))
    return dw_command_fail (command, error);
  return print_session (command, session,
                        starred ? describe_star (command, session) : _ ("Unstarred"));
}

int
dw_cmd_star (DwCommand *command)
{
  return set_star (command, TRUE);
}

int
dw_cmd_unstar (DwCommand *command)
{
  return set_star (command, FALSE);
}

int
dw_cmd_rename (DwCommand *command)
{
  g_autoptr (DwSession) session = NULL;
  g_autoptr (GError) error = NULL;
  g_autofree char *name = NULL;

  if (!dw_command_parse (command, _ ("SESSION NAME"), NULL, 2, -1))
    return command->status;
  session = find_session_at_once (command);
  if (session == NULL)
    return command->status;

  name = g_strjoinv (" ", command->arguments + 1);
  if (!dw_service_rename (command->service, session, name, NULL, &error))
    return dw_command_fail (command, error);
  return print_session (command, session, _ ("Renamed"));
}

static int
change_tags (DwCommand *command, gboolean on)
{
  g_autoptr (DwSession) session = NULL;
  g_autoptr (GError) error = NULL;

  if (!dw_command_parse (command, _ ("SESSION TAG…"), NULL, 2, -1))
    return command->status;
  for (GStrv tag = command->arguments + 1; *tag != NULL; tag++)
    if (dw_text_is_blank (*tag))
      return dw_command_fail_usage (command, _ ("A tag cannot be blank"));
  session = find_session_at_once (command);
  if (session == NULL)
    return command->status;

  if (!dw_service_tag (command->service, session, (const char *const *) command->arguments + 1, on,
                       NULL, &error))
    return dw_command_fail (command, error);
  return print_session (command, session, on ? _ ("Tagged") : _ ("Untagged"));
}

int
dw_cmd_tag (DwCommand *command)
{
  return change_tags (command, TRUE);
}

int
dw_cmd_untag (DwCommand *command)
{
  return change_tags (command, FALSE);
}

static void
keep_progress_cb (guint done, guint total, gpointer data)
{
  g_autofree char *text = g_strdup_printf (_ ("Keeping %u of %u"), done, total);

  dw_output_progress (done < total ? text : NULL);
}

static int
decide_held (DwCommand *command, gboolean keep)
{
  g_autoptr (GError) error = NULL;
  guint count = 0;

  command->is_deciding_held = TRUE;
  if (dw_command_get_service (command) == NULL)
    return command->status;
  if (!dw_service_decide_held (command->service, keep, &count, NULL, &error))
    return dw_command_fail (command, error);

  if (!command->json && keep)
    dw_output (DW_STYLE_PLAIN,
               ngettext ("Kept %u vanished session\n", "Kept %u vanished sessions\n", count),
               count);
  else if (!command->json)
    dw_output (DW_STYLE_PLAIN,
               ngettext ("Erased %u vanished session\n", "Erased %u vanished sessions\n", count),
               count);
  return print_space (command);
}

int
dw_cmd_keep (DwCommand *command)
{
  gboolean all = FALSE;
  gboolean vanished = FALSE;
  const GOptionEntry entries[] = {
    { "all", 0, 0, G_OPTION_ARG_NONE, &all, N_ ("Keep every session that there is now") },
    { "vanished", 0, 0, G_OPTION_ARG_NONE, &vanished,
      N_ ("Keep the sessions that went with their whole store") },
    { NULL },
  };
  g_autoptr (DwSession) session = NULL;
  g_autoptr (GError) error = NULL;

  if (!dw_command_parse (command, _ ("[SESSION]"), entries, 0, 1))
    return command->status;
  if (all + vanished + (command->arguments[0] != NULL) != 1)
    return dw_command_fail_usage (command, _ ("Give one of a session, --all and --vanished"));
  if (vanished)
    return decide_held (command, TRUE);

  if (!all)
    session = dw_command_find_session (command, command->arguments[0]);
  if (all ? dw_command_get_service (command) == NULL : session == NULL)
    return command->status;

  if (!dw_service_keep (command->service, session, keep_progress_cb, NULL, NULL, &error))
    return dw_command_fail (command, error);
  if (!all && (print_session (command, session, _ ("Kept")) != DW_EXIT_OK || command->json))
    return command->status;
  return print_space (command);
}

static void
print_versions (GArray *versions)
{
  const char *headings[] = { _ ("Version"),    _ ("Kept"), _ ("Events"),
                             _ ("Unreadable"), _ ("Size"), "" };
  g_autoptr (DwTable) table = dw_table_new ("rlrrrl");

  for (guint i = 0; i < G_N_ELEMENTS (headings); i++)
    dw_table_add (table, DW_STYLE_DIM, "%s", headings[i]);
  for (guint i = 0; i < versions->len; i++)
    {
      const DwKeptVersion *version = &g_array_index (versions, DwKeptVersion, i);
      g_autoptr (GDateTime) time = dw_time_to_local (version->kept_at);
      g_autofree char *when = time != NULL ? g_date_time_format (time, "%F %R") : g_strdup ("");
      g_autofree char *size = g_format_size ((guint64) version->original_size);

      dw_table_add (table, DW_STYLE_BOLD, "%u", version->number);
      dw_table_add (table, DW_STYLE_PLAIN, "%s", when);
      dw_table_add (table, DW_STYLE_PLAIN, "%u", version->n_events);
      dw_table_add (table, DW_STYLE_PLAIN, "%u", version->n_unreadable);
      dw_table_add (table, DW_STYLE_PLAIN, "%s", size);
      dw_table_add (table, DW_STYLE_GOOD, "%s", version->is_fullest ? _ ("fullest") : "");
    }
  dw_table_print (table);
}

int
dw_cmd_kept (DwCommand *command)
{
  g_autoptr (DwSession) session = NULL;
  g_autoptr (GArray) versions = NULL;
  g_autoptr (GError) error = NULL;

  /* A refresh also updates the copies. */
  if (!dw_command_parse (command, _ ("[SESSION]"), NULL, 0, 1) || !dw_command_prepare (command))
    return command->status;
  if (command->arguments[0] == NULL)
    return print_space (command);

  session = dw_command_find_session (command, command->arguments[0]);
  if (session == NULL)
    return command->status;
  versions = dw_service_list_versions (command->service, session, &error);
  if (versions == NULL)
    return dw_command_fail (command, error);

  if (command->json)
    {
      for (guint i = 0; i < versions->len; i++)
        dw_output_element (dw_kept_version_to_json (&g_array_index (versions, DwKeptVersion, i)),
                           i);
      dw_output_end_elements (versions->len);
    }
  else if (versions->len > 0)
    print_versions (versions);
  else
    dw_output (DW_STYLE_PLAIN, "%s\n", _ ("This session is not kept."));
  return DW_EXIT_OK;
}

static void
print_restored (DwCommand *command, GStrv paths)
{
  if (command->json)
    dw_output_take_object (dw_restored_paths_to_json ((const char *const *) paths));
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
  g_autoptr (GError) error = NULL;
  g_auto (GStrv) paths = NULL;

  if (!dw_command_parse (command, _ ("SESSION"), entries, 1, 1))
    return command->status;
  if (version < 0)
    return dw_command_fail_usage (command, _ ("Versions count from 1"));
  session = dw_command_find_session (command, command->arguments[0]);
  if (session == NULL)
    return command->status;

  dw_service_restore (command->service, session, &(DwRestoreOptions){ folder, (guint) version },
                      &paths, NULL, &error);
  if (paths != NULL)
    print_restored (command, paths);
  if (error != NULL)
    dw_command_fail (command, error);
  if (paths == NULL && folder == NULL && g_error_matches (error, G_IO_ERROR, G_IO_ERROR_EXISTS))
    g_printerr ("%s\n", _ ("--to writes the copy to another folder."));
  return command->status;
}

int
dw_cmd_forget (DwCommand *command)
{
  gboolean vanished = FALSE;
  const GOptionEntry entries[] = {
    { "vanished", 0, 0, G_OPTION_ARG_NONE, &vanished,
      N_ ("Erase the copies of the sessions that went with their whole store") },
    { NULL },
  };
  g_autoptr (DwSession) session = NULL;
  g_autoptr (GError) error = NULL;
  DwForgetResult result;

  if (!dw_command_parse (command, _ ("[SESSION]"), entries, 0, 1))
    return command->status;
  if (vanished == (command->arguments[0] != NULL))
    return dw_command_fail_usage (command, _ ("Give either a session or --vanished"));
  if (vanished)
    return decide_held (command, FALSE);

  if (dw_command_get_service (command) == NULL)
    return command->status;
  session = dw_service_resolve_counted (command->service, command->arguments[0], NULL, &error);
  if (session == NULL)
    return dw_command_fail (command, error);
  if (!dw_service_forget (command->service, session, &result, NULL, &error))
    return dw_command_fail (command, error);

  if (command->json)
    dw_output_take_object (dw_forget_result_to_json (&result));
  else
    dw_output (DW_STYLE_PLAIN, _ ("Forgot %s:%s\n"), session->agent, session->id);

  if (!command->json && result.is_listed)
    dw_output (DW_STYLE_DIM, _ ("It stays listed and searchable while the agent has it in %s\n"),
               session->path);
  if (result.will_be_kept_again)
    g_printerr ("driftwood: %s\n",
                _ ("It will be kept again, because keep_all is on or its parent is kept."));
  return DW_EXIT_OK;
}
