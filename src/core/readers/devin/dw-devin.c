/* The Devin CLI's database. A subagent is another chain among its parent's nodes, so the members
 * are "SESSION" and "SESSION/SUBAGENT/TIP". */
#include "readers/devin/dw-devin.h"

#include "readers/common/dw-openai.h"

/* Of a node that holds a subagent's result; other messages are not decoded. */
#define RESULT_COLUMNS                                                                             \
  "CASE WHEN instr (chat_message, 'subagent/chain_node_id') AND json_valid (chat_message) "        \
  "THEN chat_message END AS chat_message"

static void
note_tip (GHashTable *tips, const DwJson *agent, const DwJson *node)
{
  const char *name = dw_json_string (agent, NULL);
  gint64 tip = dw_devin_get_node_id (node);
  const gint64 *known = name != NULL ? g_hash_table_lookup (tips, name) : NULL;

  if (name != NULL && tip != DW_DEVIN_NO_NODE && (known == NULL || *known < tip))
    g_hash_table_replace (tips, g_strdup (name), g_memdup2 (&tip, sizeof tip));
}

/* A subagent's tip is in the result of its call, or in a table if it ran in the background. */
static GHashTable *
find_subagents (DwPass *pass, const char *session, gint64 tip)
{
  GHashTable *tips = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, g_free);
  g_autoptr (GArray) nodes = dw_devin_walk (pass, session, tip);
  g_autoptr (DwRecordIter) heads = dw_pass_open_query (
      pass, dw_unit_get_main (dw_pass_get_unit (pass)), "subagent_heads",
      "SELECT * FROM subagent_heads WHERE session_id = ?1", session, DW_OPEN_QUIET);
  const DwJson *head = NULL;

  while ((head = dw_record_iter_next (heads)) != NULL)
    note_tip (tips, dw_json_member (head, "agent_id"), dw_json_member (head, "chain_node_id"));

  for (guint i = 0; i < nodes->len; i++)
    {
      g_autoptr (DwRecordIter) row = dw_devin_open_node (
          pass, session, g_array_index (nodes, gint64, i), RESULT_COLUMNS, DW_OPEN_QUIET);
      const DwJson *message = dw_json_member (dw_record_iter_next (row), "chat_message");

      note_tip (tips, dw_devin_get_extension (message, "subagent/agent_id"),
                dw_devin_get_extension (message, "subagent/chain_node_id"));
    }
  return tips;
}

/* A session's revision is that of its row, and then a line for each subagent. Finding those takes a
 * walk of the whole chain, which is so left out while the row stays the same. */
static char *
dup_revision (DwPass *pass, const char *session, const DwJson *row)
{
  g_autoptr (GString) revision = g_string_new (dw_json_string (row, "revision"));
  const char *earlier = dw_pass_get_earlier_revision (pass, session);
  g_autoptr (GHashTable) tips = NULL;
  g_auto (GStrv) agents = NULL;

  g_string_append_c (revision, '\n');
  if (earlier != NULL && g_str_has_prefix (earlier, revision->str))
    return g_strdup (earlier);

  tips =
      find_subagents (pass, session, dw_devin_get_node_id (dw_json_member (row, "main_chain_id")));
  agents = dw_text_dup_sorted_keys (tips);
  for (GStrv agent = agents; *agent != NULL; agent++)
    g_string_append_printf (revision, "%s/%s/%" G_GINT64_FORMAT "\n", session, *agent,
                            *(const gint64 *) g_hash_table_lookup (tips, *agent));
  return g_string_free (g_steal_pointer (&revision), FALSE);
}

static void
list_session (DwPass *pass, const char *session, const DwJson *row)
{
  g_autofree char *revision = dup_revision (pass, session, row);
  g_auto (GStrv) lines = g_strsplit (revision, "\n", -1);
  gint64 changed_at = dw_json_time (row, "last_activity_at");

  dw_pass_add_member (pass, session, revision, changed_at);
  for (GStrv subagent = lines + 1; *subagent != NULL && **subagent != '\0'; subagent++)
    dw_pass_add_member (pass, *subagent, "", changed_at);
}

/* Each save writes all of a session's nodes again, so only its own row tells of a change. */
static void
list_members (DwPass *pass)
{
  const DwFile *file = dw_unit_get_main (dw_pass_get_unit (pass));
  gboolean has_heads = dw_pass_has_column (pass, file, "subagent_heads", NULL);
  g_autofree char *sql = g_strdup_printf (
      "SELECT id, main_chain_id, last_activity_at, json_array (last_activity_at, main_chain_id, "
      "title, (SELECT max (node_id) FROM message_nodes WHERE session_id = s.id)%s) AS revision "
      "FROM sessions AS s%s",
      has_heads ? ", (SELECT total (chain_node_id) FROM subagent_heads WHERE session_id = s.id)"
                : "",
      dw_pass_has_column (pass, file, "sessions", "hidden") ? " WHERE hidden IS NOT 1" : "");
  g_autoptr (DwRecordIter) rows =
      dw_pass_open_query (pass, file, "sessions", sql, NULL, DW_OPEN_QUIET);
  const DwJson *row = NULL;

  while ((row = dw_record_iter_next (rows)) != NULL)
    if (dw_json_string (row, "id") != NULL)
      list_session (pass, dw_json_string (row, "id"), row);
}

static void
read_member (DwPass *pass, const DwFile *file)
{
  DwSession *session = dw_pass_get_session (pass);
  g_auto (GStrv) parts = g_strsplit (dw_pass_get_unit (pass)->member, "/", 3);
  gboolean is_subagent = g_strv_length (parts) == 3;
  g_autoptr (DwJson) row = dw_record_iter_take_first (
      dw_pass_open_table (pass, file, "sessions", is_subagent ? DW_OPEN_QUIET : DW_OPEN_DEFAULT));

  if (row == NULL)
    return;

  dw_text_update (&session->cwd, dw_json_string (row, "working_directory"));
  dw_text_update (&session->id, parts[is_subagent ? 1 : 0]);
  if (is_subagent)
    {
      dw_text_update (&session->parent_id, parts[0]);
      dw_devin_read_chain (pass, parts[0], g_ascii_strtoll (parts[2], NULL, 10));
      return;
    }

  dw_text_update (&session->title, dw_json_string (row, "title"));
  dw_text_update (&session->model, dw_json_string (row, "model"));
  session->started_at = dw_json_time (row, "created_at");
  session->updated_at = dw_json_time (row, "last_activity_at");
  dw_devin_read_chain (pass, parts[0],
                       dw_devin_get_node_id (dw_json_member (row, "main_chain_id")));
}

static void
read_session (DwPass *pass)
{
  const DwFile *file = dw_unit_get_main (dw_pass_get_unit (pass));

  if (file->layout->format == DW_FORMAT_SQLITE)
    read_member (pass, file);
  else
    dw_devin_read_export (pass, file);
}

const DwReader dw_devin_reader = { .version = 1, .read = read_session, .list = list_members };
