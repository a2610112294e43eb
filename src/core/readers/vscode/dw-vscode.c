/* Copilot Chat in VS Code: a file for each chat, which is one document or a log of edits to one. */
#include "readers/vscode/dw-vscode-private.h"

#include "model/dw-notice.h"
#include "readers/common/dw-decode.h"
#include "readers/common/dw-reader-util.h"

#include <string.h>

/* A value of "modelState.value". */
#define STATE_CANCELLED 2

typedef struct
{
  DwPass *pass;
  DwVscodeLog *log;
  DwJson *base_folder; /* The first that a request names. */
  gboolean has_request;
  gboolean has_times;
} Chat;

/* The prompt */

/* Earlier builds store an image's bytes as numbers. */
static char *
dup_base64 (const DwJson *value)
{
  g_autoptr (GByteArray) bytes = g_byte_array_new ();

  if (dw_json_string (value, "$base64") != NULL)
    return g_strdup (dw_json_string (value, "$base64"));

  DW_JSON_FOREACH (number, value)
    {
      guint8 byte = (guint8) dw_json_int (number, NULL);

      if (number->type != DW_JSON_INT)
        return NULL;
      g_byte_array_append (bytes, &byte, 1);
    }
  return bytes->len > 0 ? g_base64_encode (bytes->data, bytes->len) : NULL;
}

static void
add_image (DwPass *pass, const DwJson *variable)
{
  g_autofree char *base64 = dup_base64 (dw_json_member (variable, "value"));
  const char *media_type = dw_json_string (variable, "mimeType");
  const char *name = dw_json_string (variable, "name");

  if (base64 != NULL)
    dw_decode_add_image (pass, media_type, base64, name);
  else
    dw_pass_add_image (pass, media_type, NULL, name);
}

/* The editor sends a request of its own when a button is pressed or a command ends. */
static void
add_prompt (DwPass *pass, const DwJson *request)
{
  const char *text = dw_reader_pick_string (request, "message.text", "message", NULL);

  if (dw_json_bool (request, "hiddenFromTranscript") ||
      dw_json_bool (request, "requestHiddenFromTranscript"))
    dw_pass_add (pass, DW_EVENT_CONTEXT, text);
  else if (dw_json_bool (request, "isSystemInitiated") ||
           dw_json_string (request, "confirmation") != NULL)
    dw_pass_add (pass, DW_EVENT_NOTICE, text);
  else
    dw_pass_add_typed (pass, text);

  DW_JSON_FOREACH (variable, dw_json_get (request, "variableData.variables"))
    if (dw_json_equals (variable, "kind", "image") || dw_json_bool (variable, "isImage"))
      add_image (pass, variable);
}

/* The response */

/* The id begins with a provider. Where it leaves the choice to Copilot, some builds have the model
 * only in the caption below the response, such as "GPT-5 • 1x". */
static char *
dup_model (const DwJson *request)
{
  const char *id =
      dw_reader_pick_string (request, "result.metadata.resolvedModel", "modelId", NULL);
  const char *caption = dw_json_string (request, "result.details");
  const char *name = id != NULL && strchr (id, '/') != NULL ? strchr (id, '/') + 1 : id;
  const char *end = caption != NULL ? strstr (caption, " • ") : NULL;

  if (!dw_text_is_blank (name) && !g_str_equal (name, "auto"))
    return g_strdup (name);
  return end != NULL ? g_strndup (caption, (gsize) (end - caption)) : NULL;
}

static void
add_summaries (DwPass *pass, const DwJson *metadata)
{
  const DwJson *summaries = dw_json_member (metadata, "summaries");

  DW_JSON_FOREACH (summary, summaries)
    dw_pass_add (pass, DW_EVENT_COMPACTION, dw_json_string (summary, "text"));
  if (summaries == NULL && dw_json_string (metadata, "summary.text") != NULL)
    dw_pass_add (pass, DW_EVENT_COMPACTION, dw_json_string (metadata, "summary.text"));
}

/* Only "modelTotals" covers every call to the model. Without it the input is that of the request's
 * last call, and so is the output in the result. A fork copies the result with its id. */
static void
add_usage (DwPass *pass, const DwJson *request)
{
  const char *id = dw_json_string (request, "result.metadata.responseId");
  const DwJson *totals = dw_json_member (request, "modelTotals");
  const DwTokenPaths paths = {
    .input = "inputTokens|promptTokens|result.metadata.promptTokens|result.usage.promptTokens",
    .output =
        "outputTokens|completionTokens|result.metadata.outputTokens|result.usage.completionTokens",
    .cache_read = "cachedTokens",
    .input_has_cache = TRUE,
    .has_global_keys = id != NULL,
  };

  if (dw_json_first (totals) == NULL)
    dw_pass_add_usage_from (pass, id, request, &paths);
  DW_JSON_FOREACH (total, totals)
    {
      const char *model = dw_json_string (total, "model");
      g_autofree char *key = id != NULL ? g_strconcat (id, " ", model, NULL) : NULL;

      dw_pass_set_model (pass, model);
      dw_pass_add_usage_from (pass, key, total, &paths);
    }
}

/* "completedAt" comes second, since a chat from an earlier build gets it on being opened. */
static gint64
get_end_time (const DwJson *request)
{
  gint64 start = dw_json_time (request, "timestamp");
  gint64 elapsed = dw_json_int (request, "result.timings.totalElapsed");

  if (start != DW_TIME_UNKNOWN && elapsed > 0 && elapsed < G_MAXINT32)
    return start + elapsed;
  return dw_json_time (request, "modelState.completedAt");
}

static void
add_request (DwPass *pass, const DwJson *request)
{
  const DwJson *undone = dw_json_member (request, "shouldBeRemovedOnSend");
  const DwJson *error =
      dw_reader_pick (request, "result.errorDetails", "responseErrorDetails", NULL);
  g_autofree char *model = dup_model (request);
  DwEventId first = dw_pass_get_next_event (pass);

  dw_pass_set_time (pass, dw_json_time (request, "timestamp"));
  dw_pass_set_model (pass, model);
  add_prompt (pass, request);
  add_summaries (pass, dw_json_get (request, "result.metadata"));
  dw_vscode_add_response (pass, request, get_end_time (request));

  if (dw_json_bool (request, "isCanceled") || dw_json_equals (error, "code", "canceled") ||
      dw_json_int (request, "modelState.value") == STATE_CANCELLED)
    dw_pass_add (pass, DW_EVENT_NOTICE, DW_NOTICE_INTERRUPTED);
  else
    dw_pass_add_error (pass, dw_json_string (error, "message"));
  add_usage (pass, request);

  if (dw_json_bool (request, "isHidden") ||
      (dw_json_is (undone, DW_JSON_OBJECT) && dw_json_string (undone, "afterUndoStop") == NULL))
    dw_pass_mark (pass, first, dw_pass_get_next_event (pass), DW_EVENT_ABANDONED, TRUE);
}

/* The chat */

/* It lies beside the folder of a workspace's chats. */
static DwJson *
load_workspace (DwPass *pass, const char *chat_path)
{
  const char *folder = g_strrstr (chat_path, "/chatSessions/");
  g_autofree char *path = NULL;

  if (folder == NULL)
    return NULL;

  path = g_strdup_printf ("%.*s/workspace.json", (int) (folder - chat_path), chat_path);
  return dw_record_iter_take_first (
      dw_pass_open_path (pass, path, "workspace", DW_FORMAT_DOCUMENT, DW_OPEN_DEFAULT));
}

/* A reply's links are relative to the workspace's first folder. */
static const DwJson *
find_base_folder (const DwJson *request)
{
  DW_JSON_FOREACH (part, dw_json_member (request, "response"))
    {
      const char *path = dw_json_string (part, "baseUri.path");

      if (path != NULL && g_str_has_suffix (path, "/"))
        return dw_json_get (part, "baseUri.path");
    }
  return NULL;
}

/* A workspace of several folders has a file of its own, which mostly lies in or above them. */
static char *
dup_folder (const DwJson *chat, const DwJson *workspace, const DwJson *base_folder)
{
  char *path = dw_reader_dup_path (dw_json_member (chat, "workingDirectory"));

  if (path == NULL)
    path = dw_reader_dup_path (dw_json_member (workspace, "folder"));
  if (path != NULL)
    return path;

  path = dw_reader_dup_path (base_folder);
  if (path == NULL)
    {
      path = dw_reader_dup_path (dw_json_member (workspace, "workspace"));
      if (path != NULL && !g_str_has_suffix (path, ".code-workspace"))
        g_clear_pointer (&path, g_free);
    }

  for (gsize i = path != NULL ? strlen (path) : 0; i-- > 0;)
    if (path[i] == '/' || path[i] == '\\')
      {
        path[MAX (i, 1)] = '\0';
        break;
      }
  return path;
}

static void
add_requests (Chat *self, const DwJson *record)
{
  DW_JSON_FOREACH (request, dw_json_member (record, "requests"))
    {
      if (!self->has_request)
        self->has_times = dw_json_time (request, "timestamp") != DW_TIME_UNKNOWN;
      self->has_request = TRUE;
      if (self->base_folder == NULL)
        self->base_folder = dw_json_copy (find_base_folder (request));
      add_request (self->pass, request);
    }
}

static void
add_logged_requests (Chat *self, guint n_to_leave)
{
  for (DwJson *record; (record = dw_vscode_log_take_request (self->log, n_to_leave)) != NULL;
       g_free (record))
    add_requests (self, record);
}

static void
keep_state (DwState *state, gpointer data)
{
  Chat *self = data;

  dw_vscode_log_keep (state, self->log);
  dw_state_json (state, &self->base_folder);
  DW_STATE_VALUE (state, self->has_request);
  DW_STATE_VALUE (state, self->has_times);
}

/* The editor no longer writes to a request that is over, so only the last is still open. Gives the
 * rest of the chat. */
static DwJson *
read_log (Chat *self, const DwFile *file)
{
  g_autoptr (DwVscodeLog) log = self->log = dw_vscode_log_new (self->pass);
  g_autoptr (DwRecordIter) entries =
      dw_pass_open_log (self->pass, file, DW_OPEN_EDITS, keep_state, self);

  dw_vscode_log_replay (log, entries);
  add_logged_requests (self, 1);
  dw_record_iter_end_log (entries);
  add_logged_requests (self, 0);
  return dw_vscode_log_take_chat (log);
}

static void
read_chat (DwPass *pass)
{
  const DwFile *file = dw_unit_get_main (dw_pass_get_unit (pass));
  gboolean is_log = g_str_equal (file->layout->name, "log");
  g_autoptr (DwJson) workspace = NULL;
  g_autoptr (DwRecordIter) document = is_log ? NULL : dw_pass_open (pass, file, DW_OPEN_DEFAULT);
  Chat self = { pass };
  g_autoptr (DwJson) replayed = is_log ? read_log (&self, file) : NULL;
  const DwJson *chat = is_log ? replayed : dw_record_iter_next (document);
  DwSession *session = dw_pass_get_session (pass);

  add_requests (&self, chat);
  workspace = load_workspace (pass, file->path);
  session->id = dw_reader_dup_stem (file->path);
  session->cwd = dup_folder (chat, workspace, self.base_folder);
  dw_text_update (&session->title,
                  dw_reader_pick_string (chat, "customTitle", "computedTitle", NULL));
  if (!self.has_times)
    {
      session->started_at = dw_json_time (chat, "creationDate");
      session->updated_at = dw_json_time (chat, "lastMessageDate");
    }
  g_free (self.base_folder);
}

const DwReader dw_vscode_reader = { .version = 2, .read = read_chat };
