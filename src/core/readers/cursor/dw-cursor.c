#include "readers/cursor/dw-cursor-private.h"

#include "readers/common/dw-decode.h"
#include "readers/common/dw-injected.h"
#include "readers/common/dw-reader-util.h"

#include <string.h>

#define QUERY_OPEN "<user_query>"
#define QUERY_CLOSE "</user_query>"

static const char *const injected_tags[] = {
  "user_info",
  "timestamp",
  "project_layout",
  "rules",
  "user_rules",
  "always_applied_workspace_rules",
  "agent_requestable_workspace_rules",
  "cursor_rules_context",
  "agent_skills",
  "available_skills",
  "git_status",
  "open_and_recently_viewed_files",
  "attached_files",
  "agent_transcripts",
  "system_reminder",
  "system-reminder",
  "instructions_update",
  "cloud_instructions",
  "cloud_task_instructions",
  "mcp_instructions",
  "mcp_file_system",
  "mcp_file_system_servers",
  "system_notification",
  "task_notification",
  "agent_notification",
  "image_files",
  NULL,
};

/* Cursor wraps these like something typed. */
static const char *const continuations[] = { "The above subagent result is already visible", NULL };

const DwJson *
dw_cursor_submit_metadata (DwPass *pass, const char *stream, const DwJson *metadata)
{
  static const char *const secrets[] = { "*EncryptionKey", NULL };

  return dw_decode_submit (pass, stream, metadata, secrets);
}

/* No real one has been seen, so any key such as "parentAgentId" or "parentComposerId" will do. */
void
dw_cursor_read_parent (DwSession *session, const DwJson *metadata)
{
  DW_JSON_FOREACH (member, dw_json_get (metadata, "subagentInfo"))
    if (member->key != NULL && g_str_has_prefix (member->key, "parent") &&
        g_str_has_suffix (member->key, "Id") && strstr (member->key, "Call") == NULL &&
        strstr (member->key, "Request") == NULL)
      dw_text_fill (&session->parent_id, dw_json_string (member, NULL));
}

const char *
dw_cursor_get_model (const DwJson *value, const char *path)
{
  const char *model = dw_json_string (value, path);

  return dw_text_is_blank (model) || g_str_equal (model, "default") ? NULL : model;
}

/* Rules and reminders speak of the query's tag, so the query is the first that no block holds. */
static const char *
find_query (const char *text)
{
  for (const char *at = strchr (text, '<'); at != NULL; at = strchr (at + 1, '<'))
    {
      gsize length = strcspn (at + 1, "<> \n");
      g_autofree char *tag = g_strndup (at + 1, length);
      g_autofree char *close = g_strconcat ("</", tag, ">", NULL);

      if (g_str_has_prefix (at, QUERY_OPEN))
        return at;
      if (!g_strv_contains (injected_tags, tag))
        continue;
      if (strstr (at, close) == NULL)
        return strstr (at, QUERY_OPEN);
      at = strstr (at, close);
    }
  return NULL;
}

char *
dw_cursor_take_prompt (DwPass *pass, const char *text)
{
  const char *query = find_query (text);
  char *prompt = dw_reader_dup_between (query, QUERY_OPEN, QUERY_CLOSE);
  g_autoptr (GString) context = g_string_new (NULL);

  if (dw_reader_starts_with (prompt, continuations))
    {
      g_string_append (context, text);
      *prompt = '\0';
    }
  else if (prompt != NULL)
    {
      g_string_append_len (context, text, query - text);
      g_string_append (context, query + strlen (QUERY_OPEN QUERY_CLOSE) + strlen (prompt));
    }
  else
    {
      GString *typed = g_string_new (NULL);

      dw_injected_strip (NULL, text, injected_tags, DW_INJECTED_ANYWHERE, typed);
      prompt = g_string_free (typed, FALSE);
      g_string_append (context, dw_text_is_blank (prompt) ? text : "");
    }

  dw_pass_add (pass, DW_EVENT_CONTEXT, g_strstrip (context->str));
  return g_strstrip (prompt);
}

static void
read_session (DwPass *pass)
{
  const DwFile *file = dw_unit_get_main (dw_pass_get_unit (pass));

  if (file->layout->role == DW_ROLE_CONTAINER)
    dw_cursor_read_composer (pass, file);
  else if (file->layout->format == DW_FORMAT_SQLITE)
    dw_cursor_read_store (pass, file);
  else
    dw_cursor_read_transcript (pass, file);
}

const DwReader dw_cursor_reader = { .version = 2, .read = read_session };
