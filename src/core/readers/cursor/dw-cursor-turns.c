#include "readers/cursor/dw-cursor-private.h"

#include "readers/common/dw-decode.h"
#include "readers/common/dw-reader-util.h"

#include <string.h>

typedef struct
{
  DwJson *json;
  DwJson *prompt; /* NULL for a command. */
  char *text;
  GArray *reply_times;
} Turn;

struct DwCursorTurns
{
  DwPass *pass;
  GArray *turns;
  GHashTable *calls;
  guint next;          /* The first turn that has not been added. */
  const Turn *current; /* That of the last prompt, if it has one. */
  guint next_reply;
};

static void
turn_clear (gpointer data)
{
  Turn *turn = data;

  g_free (turn->json);
  g_free (turn->prompt);
  g_free (turn->text);
  g_array_unref (turn->reply_times);
}

static void
call_free (gpointer data)
{
  DwCursorCall *call = data;

  g_free (call->diff);
  g_free (call->child);
  g_free (call);
}

/* A step that was cut short to save context names the original. */
static DwJson *
load_step (DwPass *pass, const DwJson *reference)
{
  g_autoptr (DwJson) step = dw_cursor_blob_decode (pass, reference, "step", dw_cursor_proto_step);
  DwJson *original = dw_cursor_blob_decode (pass, dw_json_get (step, "call.truncated.original"),
                                            "step", dw_cursor_proto_step);

  return original != NULL ? original : g_steal_pointer (&step);
}

/* The member that is named after the tool, or after its field if the tool is not known. */
static const DwJson *
find_tool (const DwJson *call)
{
  const DwJson *unknown = NULL;

  DW_JSON_FOREACH (member, call)
    if (g_ascii_isupper (*member->key))
      return member;
    else if (unknown == NULL && g_str_has_suffix (member->key, ":bytes"))
      unknown = member;
  return unknown;
}

static gboolean
has_failed (const DwJson *result)
{
  const DwJson *success = dw_json_get (result, "success");

  return (success == NULL && dw_json_first (result) != NULL) || dw_reader_has_failed (success) ||
         dw_json_bool (success, "is_error");
}

static void
note_call (DwCursorTurns *self, const DwJson *json)
{
  const DwJson *result = dw_json_get (find_tool (json), "result");
  DwCursorCall *call;

  if (dw_json_string (json, "id") == NULL)
    return;

  call = g_new (DwCursorCall, 1);
  *call = (DwCursorCall){
    .time = dw_json_time (json, "started"),
    .has_failed = has_failed (result),
    .diff = g_strdup (dw_json_string (result, "success.diff")),
    .child = g_strdup (dw_json_string (result, "success.child")),
  };
  g_hash_table_insert (self->calls, g_strdup (dw_json_string (json, "id")), call);
}

static void
load_turn (DwCursorTurns *self, const DwJson *reference)
{
  Turn turn = { .reply_times = g_array_new (FALSE, FALSE, sizeof (gint64)) };

  turn.json = dw_cursor_blob_decode (self->pass, reference, "turn", dw_cursor_proto_turn);
  turn.prompt = dw_cursor_blob_decode (self->pass, dw_json_get (turn.json, "agent.prompt"),
                                       "prompt", dw_cursor_proto_prompt);
  dw_text_fill (&turn.text, dw_json_string (turn.prompt, "text"));
  if (turn.text == NULL)
    turn.text = dw_cursor_blob_dup_text (self->pass, dw_json_get (turn.prompt, "text_blob"));
  if (turn.text != NULL)
    g_strstrip (turn.text);

  DW_JSON_FOREACH (step_reference, dw_json_get (turn.json, "agent.steps"))
    {
      g_autoptr (DwJson) step = load_step (self->pass, step_reference);
      gint64 time = dw_json_time (step, "reply.time");

      if (!dw_text_is_blank (dw_json_string (step, "reply.text")))
        g_array_append_val (turn.reply_times, time);
      note_call (self, dw_json_get (step, "call"));
    }
  g_array_append_val (self->turns, turn);
}

DwCursorTurns *
dw_cursor_turns_load (DwPass *pass, const DwJson *references)
{
  DwCursorTurns *self = g_new0 (DwCursorTurns, 1);

  self->pass = pass;
  self->turns = g_array_new (FALSE, FALSE, sizeof (Turn));
  self->calls = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, call_free);
  g_array_set_clear_func (self->turns, turn_clear);
  DW_JSON_FOREACH (reference, references)
    load_turn (self, reference);
  return self;
}

void
dw_cursor_turns_free (DwCursorTurns *self)
{
  g_array_unref (self->turns);
  g_hash_table_unref (self->calls);
  g_free (self);
}

static void
add_command (DwPass *pass, const DwJson *shell)
{
  g_autoptr (DwJson) result = dw_cursor_blob_decode (pass, dw_json_get (shell, "output"), "shell",
                                                     dw_cursor_proto_shell_output);
  g_autoptr (DwJson) command = dw_cursor_blob_decode (pass, dw_json_get (shell, "command"), "shell",
                                                      dw_cursor_proto_shell_command);
  g_autoptr (GString) output = g_string_new (dw_json_string (result, "stdout"));

  dw_reader_join (output, DW_READER_OWN_LINE, dw_json_string (result, "stderr"));
  dw_pass_set_time (pass, DW_TIME_UNKNOWN);
  dw_pass_answer_event (pass,
                        dw_pass_add (pass, DW_EVENT_COMMAND, dw_json_string (command, "command")),
                        output->str, dw_reader_has_failed (result));
}

static void
add_image (DwPass *pass, const DwJson *image)
{
  const char *data = dw_json_string (dw_reader_pick (image, "data", "stored.data", NULL), NULL);
  g_autoptr (GBytes) blob =
      data == NULL ? dw_cursor_blob_load (pass, dw_json_get (image, "blob")) : NULL;
  g_autofree char *stored = NULL;

  if (blob != NULL)
    stored = g_base64_encode (g_bytes_get_data (blob, NULL), g_bytes_get_size (blob));
  dw_decode_add_image (pass, dw_json_string (image, "media_type"), data != NULL ? data : stored,
                       dw_json_string (image, "path"));
}

static gboolean
add_prompt (DwPass *pass, const DwJson *prompt, const char *text)
{
  const DwJson *images = dw_json_get (prompt, "context.images");

  dw_pass_set_time (pass, dw_json_time (prompt, "time"));
  dw_pass_add (pass, dw_json_bool (prompt, "is_simulated") ? DW_EVENT_CONTEXT : DW_EVENT_USER,
               text);
  DW_JSON_FOREACH (image, images)
    add_image (pass, image);
  return images != NULL;
}

/* The position of the turn, or the number of turns. The model is given mentions in a longer form,
 * so the very next prompt need only be a part of @text. */
static guint
find_turn (const DwCursorTurns *self, const char *text, gboolean may_skip)
{
  guint first = self->turns->len;

  for (guint i = self->next; i < self->turns->len && (may_skip || first == self->turns->len); i++)
    {
      const Turn *turn = &g_array_index (self->turns, Turn, i);

      if (turn->prompt != NULL && g_str_equal (turn->text != NULL ? turn->text : "", text))
        return i;
      if (turn->prompt != NULL)
        first = MIN (first, i);
    }

  if (first < self->turns->len && may_skip)
    {
      const char *own = g_array_index (self->turns, Turn, first).text;

      if (!dw_text_is_blank (own) && strstr (text, own) != NULL)
        return first;
    }
  return self->turns->len;
}

gboolean
dw_cursor_turns_add_prompt (DwCursorTurns *self, const char *text, gboolean may_skip)
{
  guint found = find_turn (self, text, may_skip && *text != '\0');
  DwPlace place = dw_pass_get_place (self->pass);

  if (found == self->turns->len && *text == '\0')
    return FALSE;

  self->current = found < self->turns->len ? &g_array_index (self->turns, Turn, found) : NULL;
  self->next_reply = 0;
  for (; self->current != NULL && self->next <= found; self->next++)
    add_command (self->pass,
                 dw_json_get (g_array_index (self->turns, Turn, self->next).json, "shell"));

  dw_pass_set_place (self->pass, place);
  return add_prompt (self->pass, self->current != NULL ? self->current->prompt : NULL, text);
}

gint64
dw_cursor_turns_take_reply_time (DwCursorTurns *self)
{
  if (self->current == NULL || self->next_reply >= self->current->reply_times->len)
    return DW_TIME_UNKNOWN;
  return g_array_index (self->current->reply_times, gint64, self->next_reply++);
}

const DwCursorCall *
dw_cursor_turns_find_call (DwCursorTurns *self, const char *id)
{
  static const DwCursorCall unknown = { DW_TIME_UNKNOWN };
  const DwCursorCall *call = id != NULL ? g_hash_table_lookup (self->calls, id) : NULL;

  return call != NULL ? call : &unknown;
}

static char *
dup_output (DwPass *pass, const DwJson *outcome)
{
  static const char *const keys[] = { "stdout", "stderr", "text", "message" };
  g_autofree char *stored = dw_cursor_blob_dup_text (pass, dw_json_get (outcome, "text_blob"));
  GString *output = g_string_new (stored);

  for (gsize i = 0; i < G_N_ELEMENTS (keys); i++)
    dw_reader_join (output, DW_READER_OWN_LINE, dw_json_string (outcome, keys[i]));
  DW_JSON_FOREACH (part, dw_json_get (outcome, "parts"))
    dw_reader_join (output, DW_READER_OWN_LINE, dw_json_string (part, "content.text"));
  return g_string_free (output, FALSE);
}

static void
add_call (DwPass *pass, const DwJson *call)
{
  static const char *const unknown_fields[] = { "*:*", NULL };
  const DwJson *tool = find_tool (call);
  const DwJson *result = dw_json_get (tool, "result");
  const DwJson *args = dw_reader_pick (tool, "args.arguments", "args", NULL);
  const char *name = dw_json_string (tool, "args.name");
  g_autofree char *input = args != NULL ? dw_reader_dup_without (args, unknown_fields) : NULL;
  g_autofree char *output = NULL;
  DwEventId event;

  if (name == NULL && tool != NULL && g_ascii_isupper (*tool->key))
    name = tool->key;
  event = dw_pass_add_call_text (pass, dw_json_string (call, "id"), name, input);
  if (result == NULL)
    return;

  output = dup_output (pass, dw_json_first (result));
  dw_pass_answer_event (pass, event, output, has_failed (result));
  dw_pass_update (pass, event, DW_FIELD_DIFF, dw_json_string (result, "success.diff"));
  dw_pass_update (pass, event, DW_FIELD_SUBAGENT, dw_json_string (result, "success.child"));
}

static void
add_steps (DwPass *pass, const DwJson *references)
{
  DW_JSON_FOREACH (reference, references)
    {
      g_autoptr (DwJson) step = load_step (pass, reference);

      dw_pass_set_time (
          pass, dw_json_time (dw_reader_pick (step, "reply.time", "call.started", NULL), NULL));
      dw_pass_add (pass, DW_EVENT_REASONING, dw_json_string (step, "thinking.text"));
      dw_pass_add (pass, DW_EVENT_ASSISTANT, dw_json_string (step, "reply.text"));
      if (dw_json_get (step, "call") != NULL)
        add_call (pass, dw_json_get (step, "call"));
    }
}

void
dw_cursor_turns_add_rest (DwCursorTurns *self, gboolean had_messages)
{
  for (; self->next < self->turns->len; self->next++)
    {
      const Turn *turn = &g_array_index (self->turns, Turn, self->next);

      add_command (self->pass, dw_json_get (turn->json, "shell"));
      if (had_messages)
        continue;
      add_prompt (self->pass, turn->prompt, turn->text);
      add_steps (self->pass, dw_json_get (turn->json, "agent.steps"));
    }
}
