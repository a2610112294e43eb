/* updates.jsonl logs Agent Client Protocol notifications, and Grok's own in snake_case. */
#include "readers/common/dw-openai.h"
#include "readers/common/dw-reader-util.h"
#include "readers/grok/dw-grok-usage.h"
#include "readers/grok/dw-grok.h"

#include <string.h>

typedef struct
{
  DwPass *pass;

  /* Chunks of one kind are joined into an event, which takes the first one's place and time. */
  GString *text;
  DwEventKind text_kind;
  DwPlace text_place;

  GArray *prompt_starts; /* The first event of each prompt that has not been rewound. */
  gboolean is_in_prompt;
  gboolean has_indexes;
  gint64 prompt_index;

  GHashTable *contents;     /* By call id, the output so far of a call that has not ended. */
  GHashTable *children;     /* By session id, the event that started a subagent. */
  GHashTable *descriptions; /* By the description in their arguments, the latest calls. */
  DwEventId compaction;     /* Of the two records that tell of one, the first has been read. */
} Reader;

static void
flush_text (Reader *self)
{
  DwPlace place = dw_pass_get_place (self->pass);

  if (self->text->len == 0)
    return;

  dw_pass_set_place (self->pass, self->text_place);
  if (self->text_kind == DW_EVENT_USER)
    dw_grok_add_prompt (self->pass, self->text->str);
  else
    dw_pass_add (self->pass, self->text_kind, self->text->str);
  dw_pass_set_place (self->pass, place);
  g_string_truncate (self->text, 0);
}

static gboolean
get_chunk_kind (const DwJson *update, DwEventKind *kind)
{
  if (dw_json_equals (update, "sessionUpdate", "agent_message_chunk"))
    *kind = DW_EVENT_ASSISTANT;
  else if (dw_json_equals (update, "sessionUpdate", "agent_thought_chunk"))
    *kind = DW_EVENT_REASONING;
  else if (!dw_json_equals (update, "sessionUpdate", "user_message_chunk"))
    return FALSE;
  else if (dw_json_bool (update, "_meta.hostTurn") ||
           dw_json_bool (update, "_meta.hideFromScrollback"))
    *kind = DW_EVENT_CONTEXT;
  else
    *kind = DW_EVENT_USER;
  return TRUE;
}

/* Counts prompts as a rewind does: once any has had an index, those without one don't count. */
static void
track_prompt (Reader *self, const DwJson *update)
{
  const DwJson *index = dw_chat_pick (update, "_meta.promptIndex", NULL);
  gint64 number = index != NULL ? dw_json_int (index, NULL) : -1;
  gboolean was_in_prompt = self->is_in_prompt;
  DwEventId start;

  self->is_in_prompt = dw_json_equals (update, "sessionUpdate", "user_message_chunk") &&
                       !dw_json_bool (update, "_meta.hostTurn");
  if (!self->is_in_prompt || (was_in_prompt && (index == NULL || number == self->prompt_index)))
    return;

  flush_text (self);
  start = dw_pass_get_next_event (self->pass);
  self->prompt_index = number;
  self->has_indexes |= index != NULL;
  if (index != NULL || !self->has_indexes)
    g_array_append_val (self->prompt_starts, start);
}

static void
read_chunk (Reader *self, const DwJson *content, DwEventKind kind)
{
  const char *text =
      dw_json_string (dw_chat_pick (content, "_meta.displayText", "text", NULL), NULL);

  if (dw_json_equals (content, "type", "image"))
    {
      flush_text (self);
      dw_chat_add_image (self->pass, content);
      return;
    }

  if (self->text->len == 0)
    self->text_place = dw_pass_get_place (self->pass);
  self->text_kind = kind;
  g_string_append (self->text, text != NULL ? text : "");
}

static char *
dup_content (Reader *self, const DwJson *content)
{
  GString *output = g_string_new (NULL);

  DW_JSON_FOREACH (item, content)
    {
      dw_extract_join (output, dw_json_string (item, "content.text"));
      dw_chat_add_image (self->pass, dw_json_get (item, "content"));
    }
  return g_string_free (output, FALSE);
}

static void
read_call_update (Reader *self, const DwJson *update)
{
  const char *id = dw_json_string (update, "toolCallId");
  const DwJson *content = dw_chat_pick (update, "content", NULL);
  DwEventId call = dw_pass_find_call (self->pass, id);
  gboolean has_failed = dw_json_equals (update, "status", "failed");

  if (call == DW_EVENT_NONE)
    return;

  if (content != NULL)
    g_hash_table_insert (self->contents, g_strdup (id), dup_content (self, content));
  if (!has_failed && !dw_json_equals (update, "status", "completed"))
    return;

  dw_pass_set_result (self->pass, call, g_hash_table_lookup (self->contents, id),
                      has_failed || dw_extract_has_failed (dw_json_get (update, "rawOutput")));
  g_hash_table_remove (self->contents, id);
}

static void
remember (GHashTable *events, const char *key, DwEventId event)
{
  if (key != NULL)
    g_hash_table_insert (events, g_strdup (key), GUINT_TO_POINTER (event + 1));
}

/* DW_EVENT_NONE if there is none. It is forgotten. */
static DwEventId
recall (GHashTable *events, const char *key)
{
  guint found = key != NULL ? GPOINTER_TO_UINT (g_hash_table_lookup (events, key)) : 0;

  if (found != 0)
    g_hash_table_remove (events, key);
  return found - 1;
}

static void
read_call (Reader *self, const DwJson *update)
{
  const char *name =
      dw_json_string (dw_json_member (dw_json_get (update, "_meta"), "x.ai/tool"), "name");
  DwEventId call = dw_pass_add_call (self->pass, dw_json_string (update, "toolCallId"),
                                     name != NULL ? name : dw_json_string (update, "title"),
                                     dw_json_get (update, "rawInput"));

  if (dw_json_get (update, "rawInput.prompt") != NULL)
    remember (self->descriptions, dw_json_string (update, "rawInput.description"), call);
  read_call_update (self, update);
}

/* The record does not name the call that asked for the subagent, and not every one has a call. */
static void
read_spawn (Reader *self, const DwJson *update)
{
  const char *child = dw_json_string (update, "child_session_id");
  const char *description = dw_json_string (update, "description");
  DwEventId call = recall (self->descriptions, description);

  if (call == DW_EVENT_NONE)
    {
      call = dw_pass_add_call_text (self->pass, NULL, "subagent", description);
      remember (self->children, child, call);
    }
  dw_pass_update (self->pass, call, DW_FIELD_SUBAGENT, child);
}

static void
read_finish (Reader *self, const DwJson *update)
{
  const DwJson *error = dw_chat_pick (update, "error", NULL);

  dw_pass_set_result (self->pass,
                      recall (self->children, dw_json_string (update, "child_session_id")),
                      dw_json_string (update, error != NULL ? "error" : "output"),
                      error != NULL || dw_json_equals (update, "status", "failed"));
}

static void
read_rewind (Reader *self, const DwJson *target)
{
  gint64 position = dw_json_is_number (target) ? dw_json_int (target, NULL) : -1;

  if (position < 0 || position >= self->prompt_starts->len)
    return;

  dw_pass_mark (self->pass, g_array_index (self->prompt_starts, DwEventId, position),
                dw_pass_get_next_event (self->pass), DW_EVENT_ABANDONED, TRUE);
  g_array_set_size (self->prompt_starts, (guint) position);
}

static void
read_compaction (Reader *self, const char *summary)
{
  if (self->compaction == DW_EVENT_NONE ||
      self->compaction + 1 != dw_pass_get_next_event (self->pass))
    self->compaction = dw_pass_add (self->pass, DW_EVENT_COMPACTION, summary);
  else if (summary != NULL)
    dw_pass_update (self->pass, self->compaction, DW_FIELD_TEXT, summary);
}

static void
read_update (Reader *self, const DwJson *update)
{
  const DwJson *type = dw_json_get (update, "sessionUpdate");

  if (dw_json_equals (type, NULL, "tool_call"))
    read_call (self, update);
  else if (dw_json_equals (type, NULL, "tool_call_update"))
    read_call_update (self, update);
  else if (dw_json_equals (type, NULL, "rewind_marker"))
    read_rewind (self, dw_json_get (update, "target_prompt_index"));
  else if (dw_json_equals (type, NULL, "compaction_checkpoint") ||
           dw_json_equals (type, NULL, "auto_compact_completed"))
    read_compaction (self, dw_json_string (update, "summary_preview"));
  else if (dw_json_equals (type, NULL, "subagent_spawned"))
    read_spawn (self, update);
  else if (dw_json_equals (type, NULL, "subagent_finished"))
    read_finish (self, update);
}

/* Old lines are the parameters alone. Copying a line renews only its outer time. */
const DwJson *
dw_grok_get_update (const DwJson *line, gint64 *time)
{
  *time = dw_json_time (dw_chat_pick (line, "params._meta.agentTimestampMs",
                                      "_meta.agentTimestampMs", "timestamp", NULL),
                        NULL);
  return dw_chat_pick (line, "params.update", "update", NULL);
}

static void
read_lines (Reader *self, DwRecordIter *iter, gint64 forked_at)
{
  DwSession *session = dw_pass_get_session (self->pass);
  g_autoptr (DwGrokUsage) usage = dw_grok_usage_new (self->pass);
  g_autofree char *model = NULL;
  const DwJson *line;

  while ((line = dw_record_iter_next (iter)) != NULL)
    {
      gint64 time;
      const DwJson *update = dw_grok_get_update (line, &time);
      DwEventKind kind = DW_EVENT_NOTICE;
      gboolean is_chunk = get_chunk_kind (update, &kind);

      if (kind != self->text_kind)
        flush_text (self);
      track_prompt (self, update);

      if (self->text->len == 0)
        {
          dw_text_update (&model, dw_json_string (update, "_meta.modelId"));
          dw_pass_set_model (self->pass, model);
          dw_pass_set_time (self->pass, time);
          dw_pass_set_inherited (self->pass, time != DW_TIME_UNKNOWN && time < forked_at);
        }
      session->updated_at = MAX (session->updated_at, time);

      if (is_chunk)
        read_chunk (self, dw_json_get (update, "content"), kind);
      else
        read_update (self, update);
      dw_grok_usage_read (usage, update, time);
    }
  flush_text (self);
}

void
dw_grok_read_updates (DwPass *pass, DwRecordIter *iter, gint64 forked_at)
{
  g_autoptr (GString) text = g_string_new (NULL);
  g_autoptr (GArray) starts = g_array_new (FALSE, FALSE, sizeof (DwEventId));
  g_autoptr (GHashTable) contents = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, g_free);
  g_autoptr (GHashTable) children = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL);
  g_autoptr (GHashTable) described = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL);
  Reader self = {
    .pass = pass,
    .text = text,
    .prompt_starts = starts,
    .contents = contents,
    .children = children,
    .descriptions = described,
    .compaction = DW_EVENT_NONE,
  };

  read_lines (&self, iter, forked_at);
}
