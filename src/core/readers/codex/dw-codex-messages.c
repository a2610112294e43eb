/* Prompts, replies, and the many things that only look like prompts. */
#include "readers/codex/dw-codex-private.h"
#include "readers/common/dw-injected.h"
#include "readers/common/dw-reader-util.h"

#include <string.h>

#define MAX_LABEL_CHARS 60

/* Programs that drive Codex put this before a prompt. */
static const char *const wrappers[] = { "system_instruction", NULL };

/* Any part that is one whole element is injected as well. */
static const char *const injections[] = {
  "# AGENTS.md instructions",
  "<environment_context>",
  "<INSTRUCTIONS>",
  "<skill>",
  "<turn_aborted>",
  "<subagent_notification>",
  "<goal_context>",
  "<recommended_plugins>",
  "Warning: apply_patch was requested",
  "Warning: The maximum number of unified exec",
  NULL,
};

static const char *const image_frames[] = { "<image>", "<image name=", "</image>", NULL };

/* An editor puts its open files before this heading, and the prompt after it. */
static const char *
skip_editor_context (const char *text)
{
  static const char *const openings[] = { "# Context from my IDE", "# Files mentioned", NULL };
  static const char heading[] = "## My request for Codex:";
  const char *request = dw_reader_starts_with (text, openings) ? strstr (text, heading) : NULL;

  if (request == NULL)
    return text;

  request += strlen (heading);
  return request + strspn (request, " \r\n");
}

/* The item and the event of a prompt come in either order, or one comes alone. The event has just
 * what was typed. */
static void
add_prompt (DwCodex *self, const char *whole, DwCodexTwin form)
{
  DwCodexState *state = &self->state;
  const char *text = skip_editor_context (dw_injected_peel (NULL, whole, wrappers));
  guint64 hash = dw_hash (text, strlen (text), 0);
  gboolean is_awaited = state->prompt_twin != DW_CODEX_NO_TWIN && state->prompt_twin != form;

  if (dw_text_is_blank (text))
    return;

  if (is_awaited && (hash == state->prompt_hash || form == DW_CODEX_EVENT))
    {
      if (hash != state->prompt_hash)
        dw_pass_update (self->pass, state->prompt, DW_FIELD_TEXT, text);
      state->prompt_twin = DW_CODEX_NO_TWIN;
      return;
    }

  dw_injected_add (self->pass, whole, text - whole);
  state->prompt = dw_pass_add (self->pass, DW_EVENT_USER, text);
  state->prompt_hash = hash;
  state->prompt_twin = (guint8) form;
  g_array_append_val (self->prompts, state->prompt);
}

void
dw_codex_read_prompt_event (DwCodex *self, const DwJson *event)
{
  g_autofree char *text = dw_reader_dup_text (dw_reader_pick (event, "message", "content", NULL));

  add_prompt (self, text, DW_CODEX_EVENT);
}

static void
read_shell_command (DwCodex *self, const char *text)
{
  g_autofree char *command = dw_reader_dup_between (text, "<command>", "</command>");
  g_autofree char *result = dw_reader_dup_between (text, "<result>\n", "\n</result>");
  g_autofree char *shown = g_strconcat ("!", command != NULL ? g_strstrip (command) : "", NULL);
  g_autoptr (GString) output = g_string_new (NULL);
  const DwJson value = { .string = result != NULL ? result : "",
                         .span = 1,
                         .type = DW_JSON_STRING };
  gboolean has_failed = dw_codex_unwrap_output (&value, FALSE, output);
  DwEventId event = dw_pass_add (self->pass, DW_EVENT_COMMAND, shown);

  dw_pass_update (self->pass, event, DW_FIELD_OUTPUT, output->str);
  dw_pass_mark (self->pass, event, event + 1, DW_EVENT_ERROR, has_failed);
}

/* Since 0.177 each part says whose it is. */
static gboolean
is_injected (const char *text, const char *kind)
{
  const char *rest;

  if (kind != NULL && !g_str_equal (kind, "unknown"))
    return !g_str_has_prefix (kind, "user.");

  rest = dw_injected_skip_element (text, NULL);
  return (rest != NULL && *rest == '\0') || dw_reader_starts_with (text, injections);
}

static void
read_injection (DwCodex *self, const char *text)
{
  /* The oldest headers have no folder. */
  if (self->session->cwd == NULL && g_str_has_prefix (text, "<environment_context>"))
    self->session->cwd = dw_reader_dup_between (text, "<cwd>", "</cwd>");
  dw_injected_add (self->pass, text, -1);
}

static void
read_user (DwCodex *self, const DwJson *item)
{
  const DwJson *content = dw_json_member (item, "content");
  const DwJson *kinds =
      dw_json_get (item, "internal_chat_message_metadata_passthrough.content_item_kinds");
  GString *typed = g_string_assign (self->scratch, "");
  guint position = 0;

  if (dw_json_is (content, DW_JSON_STRING))
    g_string_assign (typed, content->string);

  DW_JSON_FOREACH (part, content)
    {
      const char *text = dw_json_string (part, "text");
      const char *kind = dw_json_string (dw_json_element (kinds, position++), NULL);

      if (text == NULL || dw_reader_starts_with (text, image_frames))
        continue;

      if (g_str_has_prefix (text, "<user_shell_command>"))
        read_shell_command (self, text);
      else if (is_injected (text, kind))
        read_injection (self, text);
      else
        dw_reader_join (typed, "\n", text);
    }

  add_prompt (self, typed->str, DW_CODEX_ITEM);
  dw_codex_add_images (self, content);
}

void
dw_codex_add_images (DwCodex *self, const DwJson *content)
{
  DW_JSON_FOREACH (part, content)
    if (dw_json_string (part, "image_url") != NULL)
      dw_pass_add_image (self->pass, NULL, dw_json_member (part, "image_url"), NULL);
}

static void
read_reply (DwCodex *self, const DwJson *item, const DwJson *metadata)
{
  g_autofree char *joined = NULL;
  const char *text = dw_reader_get_text (dw_json_member (item, "content"), &joined);
  gboolean is_summary = dw_json_bool (metadata, "compaction_output");

  if (self->state.is_reply_announced && !is_summary)
    dw_pass_add (self->pass, DW_EVENT_ASSISTANT, text);
  else
    self->held = (DwCodexHeld){
      g_strdup (text),
      is_summary,
      self->time,
      dw_pass_get_place (self->pass),
    };

  self->state.is_reply_announced = FALSE;
  self->state.turn_has_output = TRUE;
  self->state.prompt_twin = DW_CODEX_NO_TWIN;
}

void
dw_codex_read_message (DwCodex *self, const DwJson *item, const DwJson *metadata)
{
  const DwJson *first = dw_json_first (dw_json_member (item, "content"));
  const char *instructions = dw_json_string (first, "text");

  if (dw_json_equals (item, "role", "assistant"))
    read_reply (self, item, metadata);
  else if (dw_json_equals (item, "role", "user"))
    read_user (self, item);
  else if (instructions != NULL)
    {
      g_autofree char *line = g_strndup (instructions, strcspn (instructions, "\n"));
      g_autofree char *label = dw_text_to_line (line, MAX_LABEL_CHARS);

      dw_pass_add (self->pass, DW_EVENT_CONTEXT, label);
    }
}

void
dw_codex_release_held (DwCodex *self)
{
  DwPlace place;

  self->state.was_reply_held = FALSE;
  if (self->held.text == NULL)
    return;

  place = dw_pass_get_place (self->pass);
  dw_pass_set_place (self->pass, self->held.place);
  dw_pass_set_time (self->pass, self->held.time);
  dw_pass_set_model (self->pass, self->session->model);
  dw_pass_add (self->pass, self->held.is_summary ? DW_EVENT_CONTEXT : DW_EVENT_ASSISTANT,
               self->held.text);

  dw_pass_set_model (self->pass, NULL);
  dw_pass_set_time (self->pass, self->time);
  dw_pass_set_place (self->pass, place);
  g_clear_pointer (&self->held.text, g_free);
}

/* Its "replacement_history" only repeats earlier items. */
void
dw_codex_read_compaction (DwCodex *self, const DwJson *payload)
{
  const char *message = dw_json_string (payload, "message");
  g_autofree char *summary = NULL;

  if (self->state.was_reply_held)
    dw_pass_restart (self->pass);
  if (self->held.text != NULL &&
      (self->held.is_summary || (message != NULL && g_str_has_suffix (message, self->held.text))))
    summary = g_steal_pointer (&self->held.text);

  dw_codex_release_held (self);
  dw_pass_add (self->pass, DW_EVENT_COMPACTION, summary != NULL ? summary : message);
}

void
dw_codex_read_reasoning (DwCodex *self, const DwJson *item)
{
  const DwJson *parts = dw_json_member (item, "summary");
  GString *text = g_string_assign (self->scratch, "");

  /* Open models give their whole reasoning in place of a summary. */
  if (dw_json_first (parts) == NULL)
    parts = dw_json_member (item, "content");

  DW_JSON_FOREACH (part, parts)
    dw_reader_join (text, "\n\n", dw_json_string (part, "text"));
  dw_pass_add (self->pass, DW_EVENT_REASONING, text->str);
}

/* From one agent to another: a few lines of heading, then text that the service may encrypt. */
void
dw_codex_read_letter (DwCodex *self, const DwJson *item)
{
  static const char mark[] = "Payload:\n";
  GString *text = g_string_assign (self->scratch, "");
  const char *body;
  gboolean is_task;

  DW_JSON_FOREACH (part, dw_json_member (item, "content"))
    {
      const char *piece =
          dw_json_string (dw_reader_pick (part, "text", "encrypted_content", NULL), NULL);

      if (piece != NULL && !g_str_has_prefix (piece, "gAAAAA"))
        g_string_append (text, piece);
    }

  body = strstr (text->str, mark);
  is_task =
      self->session->parent_id != NULL && (g_str_has_prefix (text->str, "Message Type: NEW_TASK") ||
                                           (body == NULL && self->state.prompt == DW_EVENT_NONE));
  body = body != NULL ? body + strlen (mark) : text->str;

  dw_pass_set_model (self->pass, NULL);
  if (is_task)
    add_prompt (self, body, DW_CODEX_ITEM);
  else
    dw_pass_add (self->pass, DW_EVENT_NOTICE, body);
}

void
dw_codex_read_rollback (DwCodex *self, const DwJson *event)
{
  guint n_turns = (guint) CLAMP (dw_json_int (event, "num_turns"), 0, (gint64) self->prompts->len);
  guint n_left = self->prompts->len - n_turns;

  dw_pass_restart (self->pass);
  if (n_turns == 0)
    return;

  dw_pass_mark (self->pass, g_array_index (self->prompts, DwEventId, n_left),
                dw_pass_get_next_event (self->pass), DW_EVENT_ABANDONED, TRUE);
  g_array_set_size (self->prompts, n_left);
}
