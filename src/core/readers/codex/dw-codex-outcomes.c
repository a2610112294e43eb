/* The events between a call and its output, which say what happened. */
#include "readers/codex/dw-codex-private.h"

#include <string.h>

/* The call of a tool that the model used directly. What a script uses has ids of another kind. */
static DwEventId
find_direct_call (DwCodex *self, const DwJson *event)
{
  const char *id = dw_json_string (dw_chat_pick (event, "call_id", "event_id", "id", NULL), NULL);
  DwEventId call;

  if (id == NULL || g_str_has_prefix (id, "exec-"))
    return DW_EVENT_NONE;

  call = dw_pass_find_call (self->pass, id);
  return dw_codex_find_script (self, call) == NULL ? call : DW_EVENT_NONE;
}

static gboolean
has_failed (const DwJson *event)
{
  const DwJson *success = dw_json_member (event, "success");

  return dw_json_int (event, "exit_code") != 0 || dw_json_equals (event, "status", "failed") ||
         dw_json_equals (event, "status", "declined") ||
         (dw_json_is (success, DW_JSON_BOOL) && !dw_json_bool (success, NULL)) ||
         dw_json_get (event, "result.Err") != NULL || dw_json_bool (event, "result.Ok.isError");
}

/* Gives the script that the event belongs to, or else the direct @call. */
static DwCodexScript *
note_outcome (DwCodex *self, const DwJson *event, const char *clue, DwEventId *call)
{
  DwCodexScript *script = NULL;

  *call = find_direct_call (self, event);
  if (*call == DW_EVENT_NONE)
    script = dw_codex_guess_script (self, clue);

  if (script != NULL)
    script->has_failed |= has_failed (event);
  else if (*call != DW_EVENT_NONE && has_failed (event))
    {
      self->state.failed_call = *call;
      dw_pass_mark (self->pass, *call, *call + 1, DW_EVENT_ERROR, TRUE);
    }
  return script;
}

void
dw_codex_read_outcome (DwCodex *self, const DwJson *event)
{
  DwEventId call;

  note_outcome (self, event, NULL, &call);
}

void
dw_codex_read_execution (DwCodex *self, const DwJson *event)
{
  const DwJson *words = dw_json_member (event, "command");
  const char *command = NULL;
  DwCodexScript *script;
  DwEventId call;

  /* The person's own commands follow as messages. */
  if (dw_json_equals (event, "source", "user_shell"))
    return;

  /* The last word is what the shell was given. */
  DW_JSON_FOREACH (word, words)
    command = dw_json_string (word, NULL);

  script = note_outcome (self, event, command, &call);
  if (script == NULL)
    return;

  dw_codex_append_lines (script->output, "", dw_json_string (event, "aggregated_output"));
  if (command != NULL)
    {
      g_string_append_printf (script->commands, "%s%s", script->commands->len > 0 ? "; " : "",
                              command);
      dw_codex_set_summary (self, script->call, script->commands->str);
    }
}

static void
append_change (DwCodex *self, GString *diff, const DwJson *change)
{
  const char *moved = dw_json_string (change, "move_path");
  const char *target = moved != NULL ? moved : change->key;
  const char *content = dw_json_string (change, "content");
  gboolean is_added = dw_json_equals (change, "type", "add");
  gboolean is_deleted = dw_json_equals (change, "type", "delete");
  guint n_lines = 0;

  dw_pass_add_edited_file (self->pass, target);
  g_string_append_printf (diff, "--- %s\n+++ %s\n", is_added ? "/dev/null" : change->key,
                          is_deleted ? "/dev/null" : target);

  for (const char *at = content; at != NULL && *at != '\0'; at++)
    n_lines += at[0] == '\n' || at[1] == '\0';
  if (n_lines > 0)
    g_string_append_printf (diff, is_added ? "@@ -0,0 +1,%u @@\n" : "@@ -1,%u +0,0 @@\n", n_lines);

  dw_codex_append_lines (diff, is_added ? "+" : "-", content);
  dw_codex_append_lines (diff, "", dw_json_string (change, "unified_diff"));
}

void
dw_codex_read_changes (DwCodex *self, const DwJson *event)
{
  const DwJson *changes = dw_json_member (event, "changes");
  const DwJson *first = dw_json_is (changes, DW_JSON_OBJECT) ? dw_json_first (changes) : NULL;
  DwEventId call;
  DwCodexScript *script = note_outcome (self, event, "apply_patch", &call);
  GString *diff = script != NULL ? script->diff : g_string_assign (self->scratch, "");

  if (script != NULL)
    {
      call = script->call;
      dw_codex_append_lines (script->output, "", dw_json_string (event, "stdout"));
      dw_codex_append_lines (script->output, "", dw_json_string (event, "stderr"));
    }
  if (first == NULL || has_failed (event))
    return;

  DW_JSON_FOREACH (change, changes)
    append_change (self, diff, change);
  dw_pass_update (self->pass, call, DW_FIELD_DIFF, diff->str);
  if (script != NULL && script->commands->len == 0)
    dw_codex_set_summary (self, call, first->key);
}

void
dw_codex_read_image_view (DwCodex *self, const DwJson *event)
{
  const char *uri = dw_json_string (event, "path");
  DwEventId call;
  DwCodexScript *script = note_outcome (self, event, "view_image", &call);

  if (script != NULL && uri != NULL && script->commands->len == 0)
    dw_codex_set_summary (self, script->call,
                          uri + (g_str_has_prefix (uri, "file://") ? strlen ("file://") : 0));
}

void
dw_codex_read_spawn (DwCodex *self, const DwJson *event)
{
  const DwJson *thread = dw_json_member (event, "new_thread_id");
  const char *path = dw_json_string (event, "agent_path");
  DwCodexScript *script;
  DwEventId call;

  if (dw_json_equals (event, "kind", "started"))
    thread = dw_json_member (event, "agent_thread_id");
  else if (dw_json_equals (event, "tool", "spawn_agent"))
    thread = dw_json_first (dw_json_member (event, "receiver_thread_ids"));
  if (!dw_json_is (thread, DW_JSON_STRING))
    return;

  script = note_outcome (self, event, "spawn_agent", &call);
  if (script != NULL)
    call = script->call;
  dw_pass_update (self->pass, call, DW_FIELD_SUBAGENT, thread->string);

  /* The call's own arguments may be encrypted. */
  if (path != NULL && strrchr (path, '/') != NULL)
    dw_codex_set_summary (self, call, strrchr (path, '/') + 1);
}
