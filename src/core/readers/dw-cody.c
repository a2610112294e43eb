/* Cody: every chat of every account in one JSON value, in a file or in a row of VS Code's state.
 * Only the chats become records: the keys above them hold user names. */
#include "readers/common/dw-decode.h"
#include "readers/common/dw-openai.h"
#include "readers/common/dw-reader-util.h"
#include "json/dw-json-writer.h"

#include <string.h>

#define HISTORY_NAME "cody-local-chatHistory-v2"

typedef struct
{
  char *id;
  const DwJson *json;
} Chat;

static void
chat_clear (gpointer chat)
{
  g_free (((Chat *) chat)->id);
}

static DwJson *
load_state (DwPass *pass)
{
  const DwFile *file = dw_unit_get_main (dw_pass_get_unit (pass));
  g_autoptr (DwRecordIter) rows = NULL;
  const guint8 *value;
  gsize size = 0;

  if (file->layout->format != DW_FORMAT_SQLITE)
    return dw_decode_json_file (pass, "chat", file->path);

  rows = dw_pass_open_table (pass, file, "ItemTable", DW_OPEN_QUIET);
  value =
      dw_record_iter_next (rows) != NULL ? dw_record_iter_get_column (rows, "value", &size) : NULL;
  return value != NULL ? dw_decode_json (pass, "chat", value, size) : NULL;
}

/* An id is unique only within its account, so a later chat with the same one gets a number. */
static void
add_chats (GArray *chats, GHashTable *uses, const DwJson *account)
{
  const DwJson *by_id = dw_json_member (account, "chat");

  DW_JSON_FOREACH (json, dw_json_is (by_id, DW_JSON_OBJECT) ? by_id : NULL)
    {
      guint use = GPOINTER_TO_UINT (g_hash_table_lookup (uses, json->key)) + 1;
      Chat chat = { use > 1 ? g_strdup_printf ("%s (%u)", json->key, use) : g_strdup (json->key),
                    json };

      g_hash_table_insert (uses, (gpointer) json->key, GUINT_TO_POINTER (use));
      g_array_append_val (chats, chat);
    }
}

static GArray *
list_chats (DwPass *pass, const DwJson *state)
{
  gboolean is_row = dw_unit_get_main (dw_pass_get_unit (pass))->layout->format == DW_FORMAT_SQLITE;
  g_autoptr (GHashTable) uses = g_hash_table_new (g_str_hash, g_str_equal);
  GArray *chats = g_array_new (FALSE, FALSE, sizeof (Chat));
  const DwJson *history = is_row ? dw_json_member (state, HISTORY_NAME) : state;

  g_array_set_clear_func (chats, chat_clear);
  add_chats (chats, uses, history); /* An export is one account. */
  DW_JSON_FOREACH (account, history)
    add_chats (chats, uses, account);
  return chats;
}

/* An id is the time of creation, as in "Tue, 01 Jul 2025 10:00:00 GMT". */
static gint64
parse_id (const char *id)
{
  static const char months[] = "JanFebMarAprMayJunJulAugSepOctNovDec";
  g_auto (GStrv) words = g_strsplit (id, " ", 7);
  const char *month = g_strv_length (words) >= 6 ? strstr (months, words[2]) : NULL;
  g_autofree char *text = NULL;

  if (month == NULL)
    return dw_time_parse (id);

  text = g_strdup_printf ("%s-%02d-%sT%sZ", words[3], (int) (month - months) / 3 + 1, words[1],
                          words[4]);
  return dw_time_parse (text);
}

static void
read_step (DwPass *pass, const DwJson *step)
{
  const char *title = dw_json_string (step, "title");
  const char *content = dw_json_string (step, "content");
  gboolean has_failed = dw_json_equals (step, "state", "error");
  const char *error = dw_json_string (step, "error.message");
  g_autoptr (GString) text = g_string_new (NULL);

  if (dw_json_equals (step, "type", "tool"))
    {
      DwEventId call = dw_pass_find_call (pass, dw_json_string (step, "id"));

      if (call != DW_EVENT_NONE)
        return;
      call = dw_pass_add_call (pass, dw_json_string (step, "id"), title, NULL);
      if (!dw_json_equals (step, "state", "pending"))
        dw_pass_answer_event (pass, call, error != NULL ? error : content, has_failed);
      return;
    }

  dw_reader_join (text, DW_READER_OWN_LINE, title);
  dw_reader_join (text, DW_READER_OWN_LINE, content);
  dw_reader_join (text, DW_READER_OWN_LINE, error);
  if (has_failed)
    dw_pass_add_error (pass, text->str);
  else
    dw_pass_add (pass, DW_EVENT_NOTICE, text->str);
}

static void
read_attachment (DwPass *pass, const DwJson *item)
{
  g_autofree char *path = dw_reader_dup_path (dw_json_get (item, "uri"));
  g_autoptr (GString) text = g_string_new (path);

  dw_reader_join (text, DW_READER_OWN_LINE, dw_json_string (item, "content"));
  dw_reader_join (text, DW_READER_OWN_LINE, dw_json_string (item, "repoId"));
  dw_pass_add (pass, DW_EVENT_CONTEXT, text->str);
}

static void
read_part (DwPass *pass, const DwJson *part)
{
  if (dw_json_equals (part, "type", "tool_call"))
    dw_openai_add_call (pass, dw_json_get (part, "tool_call"));
  else if (dw_json_equals (part, "type", "tool_result"))
    dw_openai_add_result (pass, dw_json_string (part, "tool_result.id"),
                          dw_json_get (part, "tool_result.content"), FALSE);
  else if (dw_json_equals (part, "type", "context_file") ||
           dw_json_equals (part, "type", "context_repo"))
    read_attachment (pass, part);
  else
    dw_openai_add_image (pass, part);
}

static DwEventKind
get_kind (const DwJson *message)
{
  DW_JSON_FOREACH (part, dw_json_get (message, "content"))
    if (dw_json_equals (part, "type", "tool_result"))
      return DW_EVENT_CONTEXT;

  if (dw_json_equals (message, "speaker", "human"))
    return DW_EVENT_USER;
  return dw_json_equals (message, "speaker", "assistant") ? DW_EVENT_ASSISTANT : DW_EVENT_CONTEXT;
}

/* The parts and the sub-messages may repeat the text. */
static void
read_message (DwPass *pass, const DwJson *message)
{
  const char *text = dw_json_string (message, "text");
  g_autofree char *parts = dw_reader_dup_text (dw_json_get (message, "content"));
  DwEventKind kind = get_kind (message);

  if (dw_text_is_blank (text))
    text = parts;

  dw_pass_set_model (pass, dw_json_string (message, "model"));
  DW_JSON_FOREACH (sub, dw_json_get (message, "subMessages"))
    {
      const char *own = dw_json_string (sub, "text");

      if (own != NULL && strstr (text, own) == NULL)
        dw_pass_add (pass, kind, own);
      read_step (pass, dw_json_get (sub, "step"));
    }

  dw_pass_add (pass, kind, text);
  if (strstr (text, parts) == NULL)
    dw_pass_add (pass, kind == DW_EVENT_USER ? DW_EVENT_CONTEXT : kind, parts);
  DW_JSON_FOREACH (part, dw_json_get (message, "content"))
    read_part (pass, part);
  DW_JSON_FOREACH (item, dw_json_get (message, "contextFiles"))
    read_attachment (pass, item);
  DW_JSON_FOREACH (step, dw_json_get (message, "processes"))
    read_step (pass, step);
  dw_pass_add_error (pass, dw_json_string (message, "error.message"));
}

static void
read_chat (DwPass *pass, const DwJson *record)
{
  DwSession *session = dw_pass_get_session (pass);

  session->id = g_strdup (dw_pass_get_unit (pass)->member);
  session->started_at = session->updated_at = parse_id (session->id);
  dw_text_update (&session->model, dw_json_string (record, "chatModel")); /* Of early builds. */
  dw_text_update (&session->title, dw_json_string (record, "chatTitle"));

  DW_JSON_FOREACH (interaction, dw_json_get (record, "interactions"))
    {
      read_message (pass, dw_json_get (interaction, "humanMessage"));
      read_message (pass, dw_json_get (interaction, "assistantMessage"));
    }
}

static const DwJson *
find_chat (DwPass *pass)
{
  g_autoptr (DwJson) state = load_state (pass);
  g_autoptr (GArray) chats = list_chats (pass, state);

  for (guint i = 0; i < chats->len; i++)
    if (g_strcmp0 (g_array_index (chats, Chat, i).id, dw_pass_get_unit (pass)->member) == 0)
      return dw_decode_submit (pass, "chat", g_array_index (chats, Chat, i).json, NULL);
  return NULL;
}

static void
read_member (DwPass *pass)
{
  GBytes *content = dw_pass_get_member_content (pass);

  if (dw_pass_get_unit (pass)->member == NULL)
    return;

  if (content != NULL)
    read_chat (pass, dw_pass_submit (pass, "chat", g_bytes_get_data (content, NULL), -1));
  else
    read_chat (pass, find_chat (pass));
}

static void
list_members (DwPass *pass)
{
  g_autoptr (DwJson) state = load_state (pass);
  g_autoptr (GArray) chats = list_chats (pass, state);

  for (guint i = 0; i < chats->len; i++)
    {
      const Chat *chat = &g_array_index (chats, Chat, i);
      g_autofree char *text = dw_json_to_text (chat->json);

      dw_pass_add_member_content (pass, chat->id, text, strlen (text), parse_id (chat->id));
    }
}

const DwReader dw_cody_reader = { .version = 2, .read = read_member, .list = list_members };
