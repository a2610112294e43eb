/* What happens between a call and its output. */
#include "readers/codex/dw-codex-private.h"
#include "readers/common/dw-reader-util.h"
#include "json/dw-json-writer.h"

#include <string.h>

/* Gathers what the script of an "exec" call did, until its output comes. */

DwCodexScript *
dw_codex_open_script (DwCodex *self, DwEventId call, const char *source)
{
  DwCodexScript *script = g_new0 (DwCodexScript, 1);

  script->call = call;
  script->source = g_strdup (source);
  script->commands = g_string_new (NULL);
  script->output = g_string_new (NULL);
  script->diff = g_string_new (NULL);
  g_ptr_array_add (self->scripts, script);
  return script;
}

void
dw_codex_script_free (DwCodexScript *self)
{
  g_free (self->source);
  g_string_free (self->commands, TRUE);
  g_string_free (self->output, TRUE);
  g_string_free (self->diff, TRUE);
  g_free (self);
}

/* An event does not name the script that caused it. Of several, it is the one with @clue in it. */
static DwCodexScript *
guess_script (DwCodex *self, const char *clue)
{
  g_autoptr (GString) quoted = NULL;

  if (self->scripts->len < 2 || clue == NULL)
    return self->scripts->len > 0 ? g_ptr_array_index (self->scripts, 0) : NULL;

  quoted = g_string_new (NULL);
  dw_json_append_string (quoted, clue, -1);
  for (guint i = 0; i < self->scripts->len * 2; i++)
    {
      DwCodexScript *script = g_ptr_array_index (self->scripts, i % self->scripts->len);

      if (strstr (script->source, i < self->scripts->len ? quoted->str : clue) != NULL)
        return script;
    }
  return g_ptr_array_index (self->scripts, 0);
}

DwCodexScript *
dw_codex_find_script (DwCodex *self, DwEventId call)
{
  for (guint i = 0; i < self->scripts->len; i++)
    if (((DwCodexScript *) g_ptr_array_index (self->scripts, i))->call == call)
      return g_ptr_array_index (self->scripts, i);
  return NULL;
}

void
dw_codex_append_lines (GString *out, const char *prefix, const char *text)
{
  while (text != NULL && *text != '\0')
    {
      gsize length = *prefix != '\0' ? strcspn (text, "\n") : strlen (text);

      g_string_append_len (g_string_append (out, prefix), text, (gssize) length);
      if (length == 0 || text[length - 1] != '\n')
        g_string_append_c (out, '\n');
      text += length + (text[length] != '\0');
    }
}

/* A script prints what it chooses to, and that may be cut short. The events have it all. */
void
dw_codex_finish_script (DwCodex *self, DwCodexScript *script, GString *printed, gboolean has_failed)
{
  g_autofree char *bare = g_strstrip (g_strdup (printed->str));
  GString *output = script->output;

  if (strstr (output->str, bare) == NULL)
    {
      if (strstr (printed->str, output->str) != NULL)
        output = printed;
      else
        g_string_append (output, printed->str);
    }

  dw_pass_answer_event (self->pass, script->call, output->str, has_failed || script->has_failed);
  g_ptr_array_remove (self->scripts, script);
}

/* A turn that is interrupted can leave calls with no output. */
void
dw_codex_close_scripts (DwCodex *self)
{
  for (guint i = 0; i < self->scripts->len; i++)
    {
      const DwCodexScript *script = g_ptr_array_index (self->scripts, i);

      if (script->output->len > 0 || script->has_failed)
        dw_pass_answer_event (self->pass, script->call, script->output->str, script->has_failed);
    }
  g_ptr_array_set_size (self->scripts, 0);
}

/* The events between a call and its output, which say what happened. */

/* The call of a tool that the model used directly. What a script uses has ids of another kind. */
static DwEventId
find_direct_call (DwCodex *self, const DwJson *event)
{
  const char *id = dw_json_string (dw_reader_pick (event, "call_id", "event_id", "id", NULL), NULL);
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

/* Returns the script that the event belongs to, or else the direct @call. */
static DwCodexScript *
note_outcome (DwCodex *self, const DwJson *event, const char *clue, DwEventId *call)
{
  DwCodexScript *script = NULL;

  *call = find_direct_call (self, event);
  if (*call == DW_EVENT_NONE)
    script = guess_script (self, clue);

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
      dw_reader_join (script->commands, "; ", command);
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
