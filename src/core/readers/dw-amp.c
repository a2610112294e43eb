/* Amp: one JSON document a thread. Current builds keep threads on the vendor's server. */
#include "model/dw-notice.h"
#include "readers/common/dw-decode.h"
#include "readers/common/dw-openai.h"
#include "readers/common/dw-reader-util.h"

#include <string.h>

#define BRANCH_PREFIX "refs/heads/"
#define MODEL_PREFIX "model:"

/* The messages are records of their own, and the other two identify the user's computer. */
static const char *const not_in_header[] = { "messages", "installationID", "deviceFingerprint",
                                             NULL };

static void
read_header (DwSession *session, const DwJson *thread)
{
  const DwJson *tree = dw_json_element (dw_json_get (thread, "env.initial.trees"), 0);
  const char *ref = dw_json_string (tree, "repository.ref");

  dw_text_update (&session->id, dw_json_string (thread, "id"));
  dw_text_update (&session->title, dw_json_string (thread, "title"));
  dw_text_update (&session->writer_version,
                  dw_json_string (thread, "env.initial.platform.clientVersion"));
  session->cwd = dw_reader_dup_path (dw_json_get (tree, "uri"));
  if (ref != NULL && g_str_has_prefix (ref, BRANCH_PREFIX))
    dw_text_update (&session->branch, ref + strlen (BRANCH_PREFIX));

  DW_JSON_FOREACH (tag, dw_json_get (thread, "env.initial.tags"))
    if (tag->type == DW_JSON_STRING && g_str_has_prefix (tag->string, MODEL_PREFIX))
      dw_text_update (&session->model, tag->string + strlen (MODEL_PREFIX));

  session->started_at = dw_json_time (thread, "created");
  session->updated_at = MAX (session->started_at, dw_json_time (thread, "updatedAt"));
  DW_JSON_FOREACH (trace, dw_json_get (thread, "meta.traces"))
    session->updated_at = MAX (session->updated_at, dw_json_time (trace, "endTime"));
}

static void
read_result (DwPass *pass, const DwJson *block)
{
  const DwJson *run = dw_json_get (block, "run");
  const DwJson *result = dw_json_get (run, "result");
  const char *status = dw_json_string (run, "status");
  g_autofree char *output = NULL;

  if (result == NULL && (status == NULL || g_str_equal (status, "in-progress")))
    return;

  output = dw_reader_dup_output (dw_reader_pick (run, "result", "error", "reason", NULL));
  dw_pass_answer_call (pass, dw_json_string (block, "toolUseID"), output,
                       !dw_json_equals (run, "status", "done") || dw_reader_has_failed (result));
  if (dw_json_is (result, DW_JSON_ARRAY))
    dw_openai_add_images (pass, result);
}

/* A shell command that the person ran. */
static void
read_command (DwPass *pass, const DwJson *block)
{
  const DwJson *run = dw_json_get (block, "toolRun");
  const DwJson *result = dw_reader_pick (run, "result", "error", NULL);
  DwEventId command = dw_pass_add (pass, DW_EVENT_COMMAND, dw_json_string (block, "args.cmd"));
  g_autofree char *output = dw_reader_dup_output (result);

  dw_pass_answer_event (pass, command, output,
                        dw_json_equals (run, "status", "error") || dw_reader_has_failed (result));
}

static void
read_block (DwPass *pass, const DwJson *block, DwEventKind speaker)
{
  if (dw_json_equals (block, "type", "text"))
    dw_pass_add (pass, dw_json_bool (block, "hidden") ? DW_EVENT_CONTEXT : speaker,
                 dw_json_string (block, "text"));
  else if (dw_json_equals (block, "type", "summary"))
    dw_pass_add (pass, DW_EVENT_COMPACTION, dw_json_string (block, "summary.summary"));
  else if (dw_json_equals (block, "type", "manual_bash_invocation"))
    read_command (pass, block);
  else if (dw_json_equals (block, "type", "thinking"))
    dw_pass_add (pass, DW_EVENT_REASONING, dw_json_string (block, "thinking"));
  else if (dw_json_equals (block, "type", "tool_use") ||
           dw_json_equals (block, "type", "server_tool_use"))
    dw_pass_add_call (pass, dw_json_string (block, "id"), dw_json_string (block, "name"),
                      dw_json_get (block, "input"));
  else if (dw_json_equals (block, "type", "tool_result"))
    read_result (pass, block);
  else if (dw_json_equals (block, "type", "tool_search_tool_result"))
    {
      const DwJson *id = dw_reader_pick (block, "toolUseID", "tool_use_id", NULL);
      g_autofree char *output = dw_reader_dup_output (dw_json_get (block, "content"));

      dw_pass_answer_call (pass, dw_json_string (id, NULL), output, FALSE);
    }
  else if (dw_json_equals (block, "type", "image"))
    dw_pass_add_image (
        pass,
        dw_json_string (dw_reader_pick (block, "source.mediaType", "source.media_type", NULL),
                        NULL),
        dw_json_get (block, "source.data"), dw_json_string (block, "source.url"));
}

static const DwTokenPaths token_paths = {
  .input = "inputTokens",
  .output = "outputTokens",
  .cache_read = "cacheReadInputTokens",
  .cache_write = "cacheCreationInputTokens",
};

static void
read_usage (DwPass *pass, const DwJson *usage)
{
  const char *model = dw_json_string (usage, "model");
  DwTokens tokens = dw_token_paths_read (&token_paths, usage);

  /* OpenAI bills no cache writes: Amp puts the uncached input in their place. */
  if (model != NULL && g_str_has_prefix (model, "gpt-"))
    {
      tokens.input += tokens.cache_write;
      tokens.cache_write = 0;
    }
  if (dw_tokens_get_total (&tokens) > 0)
    dw_pass_add_usage (pass, NULL, &tokens, DW_COST_UNKNOWN);
}

static void
read_message (DwPass *pass, const DwJson *message)
{
  DwSession *session = dw_pass_get_session (pass);
  gint64 time =
      dw_json_time (dw_reader_pick (message, "usage.timestamp", "meta.sentAt", NULL), NULL);
  DwEventKind speaker = DW_EVENT_CONTEXT;

  if (dw_json_equals (message, "role", "user"))
    speaker = DW_EVENT_USER;
  else if (dw_json_equals (message, "role", "assistant"))
    speaker = DW_EVENT_ASSISTANT;

  session->updated_at = MAX (session->updated_at, time);
  dw_text_update (&session->model, dw_json_string (message, "usage.model"));
  dw_pass_set_time (pass, time);
  dw_pass_set_model (pass, dw_json_string (message, "usage.model"));

  DW_JSON_FOREACH (block, dw_json_get (message, "content"))
    read_block (pass, block, speaker);
  if (dw_json_equals (message, "state.type", "error"))
    dw_pass_add_error (pass, dw_json_string (message, "state.error.message"));
  else if (dw_json_equals (message, "state.type", "cancelled"))
    dw_pass_add (pass, DW_EVENT_NOTICE, DW_NOTICE_INTERRUPTED);
  read_usage (pass, dw_json_get (message, "usage"));
}

static const DwTokenPaths ledger_paths = { .usage = "tokens",
                                           .input = "input",
                                           .output = "output" };

/* The ledger repeats the messages' usage, and has requests that left no message. Not every entry
 * names its message, so they are paired by their output. */
static void
read_ledger (DwPass *pass, const DwJson *thread)
{
  g_autoptr (GHashTable) unpaired = g_hash_table_new (NULL, NULL);

  DW_JSON_FOREACH (message, dw_json_get (thread, "messages"))
    if (dw_json_get (message, "usage.outputTokens") != NULL)
      {
        gpointer output = GUINT_TO_POINTER ((guint) dw_json_int (message, "usage.outputTokens"));
        guint count = GPOINTER_TO_UINT (g_hash_table_lookup (unpaired, output));

        g_hash_table_insert (unpaired, output, GUINT_TO_POINTER (count + 1));
      }

  DW_JSON_FOREACH (entry, dw_json_get (thread, "usageLedger.events"))
    {
      gpointer output = GUINT_TO_POINTER ((guint) dw_json_int (entry, "tokens.output"));
      guint count = GPOINTER_TO_UINT (g_hash_table_lookup (unpaired, output));

      dw_pass_set_time (pass, dw_json_time (entry, "timestamp"));
      dw_pass_set_model (pass, dw_json_string (entry, "model"));
      if (count > 0)
        g_hash_table_insert (unpaired, output, GUINT_TO_POINTER (count - 1));
      else
        dw_pass_add_usage_from (pass, NULL, entry, &ledger_paths);
    }
}

static void
read_thread (DwPass *pass)
{
  const char *path = dw_unit_get_main (dw_pass_get_unit (pass))->path;
  g_autoptr (DwJson) thread = dw_decode_json_file (pass, "thread", path);
  DwSession *session = dw_pass_get_session (pass);

  session->id = dw_reader_dup_stem (path);
  read_header (session, dw_decode_submit (pass, "thread", thread, not_in_header));
  DW_JSON_FOREACH (message, dw_json_get (thread, "messages"))
    read_message (pass, dw_decode_submit (pass, "message", message, NULL));
  read_ledger (pass, thread);
}

const DwReader dw_amp_reader = { .version = 2, .read = read_thread };
