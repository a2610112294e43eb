/* Conductor runs other agents, which write their own transcripts. Its database gives those a title,
 * and has a copy of the messages, which the index lists only once the agent's own file is gone. */
#include "readers/common/dw-anthropic.h"
#include "readers/common/dw-injected.h"
#include "readers/common/dw-reader-util.h"

#include <string.h>

#define USERS "/Users/"
#define WORKTREES_IN_REPOSITORY 2

static const char *const wrappers[] = { "system_instruction", "system-reminder", NULL };

static DwJson *
dup_row (DwPass *pass, const char *table, DwOpenFlags flags)
{
  const DwFile *file = dw_unit_get_main (dw_pass_get_unit (pass));

  return dw_record_iter_take_first (dw_pass_open_table (pass, file, table, flags));
}

/* The home folder may have been copied here, so the repository's path tells it best. */
static char *
dup_home (DwPass *pass, const char *repository)
{
  const char *root = dw_pass_get_unit (pass)->root;
  const char *library = g_strrstr (root, "/Library/");

  if (repository != NULL && g_str_has_prefix (repository, USERS))
    return g_strndup (repository, strlen (USERS) + strcspn (repository + strlen (USERS), "/"));
  return library != NULL ? g_strndup (root, (gsize) (library - root)) : g_strdup (root);
}

static char *
dup_worktree (DwPass *pass, const DwJson *workspace, const DwJson *repository)
{
  const char *city =
      dw_reader_pick_string (workspace, "directory_name", "DEPRECATED_directory_name", NULL);
  const char *name = dw_json_string (repository, "name");
  const char *path = dw_json_string (repository, "root_path");
  g_autoptr (DwJson) setting = NULL;
  g_autofree char *home = NULL;

  if (!dw_text_is_blank (dw_json_string (workspace, "workspace_path")))
    return g_strdup (dw_json_string (workspace, "workspace_path"));
  if (city == NULL || name == NULL)
    return NULL;
  if (path != NULL && dw_json_int (repository, "storage_version") == WORKTREES_IN_REPOSITORY)
    return g_build_filename (path, ".conductor", city, NULL);

  setting = dup_row (pass, "settings", DW_OPEN_QUIET);
  if (!dw_text_is_blank (dw_json_string (setting, "value")))
    return g_build_filename (dw_json_string (setting, "value"), "workspaces", name, city, NULL);

  home = dup_home (pass, path);
  return g_build_filename (home, "conductor", "workspaces", name, city, NULL);
}

/* "claude_session_id" is the agent's own id, whatever the agent. */
static void
describe (DwPass *pass)
{
  DwSession *session = dw_pass_get_session (pass);
  g_autoptr (DwJson) row = dup_row (pass, "sessions", DW_OPEN_DEFAULT);
  g_autoptr (DwJson) workspace = dup_row (pass, "workspaces", DW_OPEN_DEFAULT);
  g_autoptr (DwJson) repository = dup_row (pass, "repos", DW_OPEN_DEFAULT);

  dw_text_update (&session->id, dw_json_string (row, "claude_session_id"));
  dw_text_update (&session->model, dw_json_string (row, "model"));
  dw_text_update (&session->branch, dw_json_string (workspace, "branch"));
  if (!dw_json_equals (row, "title", "Untitled"))
    dw_text_update (&session->title, dw_json_string (row, "title"));
  session->cwd = dup_worktree (pass, workspace, repository);
  session->started_at = dw_json_time (row, "created_at");

  dw_pass_add_label (pass, NULL, session->id, session->title, session->agent);
}

static void
read_user (DwPass *pass, const DwJson *content)
{
  g_autoptr (GString) typed = g_string_new (NULL);

  dw_injected_strip (pass, dw_json_string (content, NULL), wrappers, DW_INJECTED_AT_LINE_START,
                     typed);
  DW_JSON_FOREACH (block, content)
    {
      if (dw_json_equals (block, "type", "tool_result"))
        dw_anthropic_add_result (pass, block, NULL, FALSE);
      else
        dw_injected_strip (pass, dw_json_string (block, "text"), wrappers,
                           DW_INJECTED_AT_LINE_START, typed);
    }
  dw_pass_add (pass, DW_EVENT_USER, typed->str);
  dw_anthropic_add_media (pass, content);
}

static void
read_assistant (DwPass *pass, const DwJson *message)
{
  const char *model = dw_json_string (message, "model");

  if (g_strcmp0 (model, "<synthetic>") == 0)
    model = NULL;
  dw_text_update (&dw_pass_get_session (pass)->model, model);
  dw_pass_set_model (pass, model);
  dw_anthropic_add_reply (pass, dw_json_member (message, "content"));
}

/* "total_cost_usd" may be a running total, so only the cost of the turn itself is taken. */
static const DwTokenPaths token_paths = {
  DW_ANTHROPIC_TOKEN_PATHS,
  .usage = "usage",
  .cost = "conductor_sdk_metadata.marginalCostUsd",
};

static void
read_result (DwPass *pass, const DwJson *event)
{
  if (dw_json_bool (event, "is_error"))
    dw_pass_add_error (pass, dw_reader_pick_string (event, "result", "subtype", NULL));
  dw_pass_set_model (pass, dw_pass_get_session (pass)->model);
  dw_pass_add_usage_from (pass, NULL, event, &token_paths);
}

static void
read_event (DwPass *pass, const DwJson *event)
{
  /* A subagent's steps; its report comes back as the result of its call. */
  if (dw_json_string (event, "parent_tool_use_id") != NULL)
    return;

  if (dw_json_equals (event, "type", "user"))
    read_user (pass, dw_json_get (event, "message.content"));
  else if (dw_json_equals (event, "type", "assistant"))
    read_assistant (pass, dw_json_member (event, "message"));
  else if (dw_json_equals (event, "type", "result"))
    read_result (pass, event);
  else if (dw_json_equals (event, "subtype", "compact_boundary"))
    dw_pass_add (pass, DW_EVENT_COMPACTION, NULL);
}

/* A prompt is plain text, which may itself be JSON. */
static gboolean
is_event (const DwJson *row)
{
  g_autoptr (DwJson) event = NULL;

  if (!dw_json_equals (row, "role", "user"))
    return g_str_has_prefix (dw_json_string (row, "content"), "{");

  event = dw_reader_parse_embedded (dw_json_string (row, "content"));
  return dw_json_string (event, "type") != NULL && (dw_json_member (event, "session_id") != NULL ||
                                                    dw_json_get (event, "message.role") != NULL);
}

static void
read_message (DwPass *pass, const DwJson *row)
{
  const DwJson *content = dw_json_member (row, "content");

  dw_pass_set_time (pass, dw_json_time (dw_reader_pick (row, "sent_at", "created_at", NULL), NULL));
  dw_pass_set_model (pass, NULL);
  if (is_event (row))
    read_event (pass, dw_pass_submit (pass, "event", content->string, content->length));
  else if (dw_json_equals (row, "role", "user"))
    read_user (pass, content);
  else
    dw_pass_add (pass, DW_EVENT_ASSISTANT, content->string);
}

static void
read_unit (DwPass *pass)
{
  const DwFile *file = dw_unit_get_main (dw_pass_get_unit (pass));
  g_autoptr (DwRecordIter) rows = NULL;
  const DwJson *row;

  describe (pass);
  rows = dw_pass_open_table (pass, file, "session_messages", DW_OPEN_DEFAULT);
  while ((row = dw_record_iter_next (rows)) != NULL)
    {
      gboolean is_queued = dw_json_equals (row, "role", "user") &&
                           dw_json_member (row, "sent_at") == NULL &&
                           dw_pass_has_column (pass, file, "session_messages", "sent_at");

      if (!is_queued && dw_json_member (row, "cancelled_at") == NULL &&
          dw_json_string (row, "content") != NULL)
        read_message (pass, row);
    }
}

const DwReader dw_conductor_reader = { .version = 1, .read = read_unit };
