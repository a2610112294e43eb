/* conversations/ID.db holds protobuf, and is the only source of usage, branch and call ids. */
#include "readers/antigravity/dw-antigravity-private.h"
#include "readers/antigravity/dw-antigravity-schema.h"
#include "readers/common/dw-decode.h"
#include "readers/common/dw-reader-util.h"

enum
{
  STATUS_DONE = 3,
  STATUS_CANCELLED = 6,
  STATUS_ERROR = 7,
};

static const DwJson *
decode_next (DwPass *pass, DwRecordIter *rows, const char *column, const char *stream,
             const DwProtoField *fields, gint64 *index)
{
  const DwJson *message = NULL;
  const DwJson *row;

  while (message == NULL && (row = dw_record_iter_next (rows)) != NULL)
    {
      gsize size = 0;
      const guint8 *data = dw_record_iter_get_column (rows, column, &size);

      if (index != NULL)
        *index = dw_json_int (row, "idx");
      if (data != NULL)
        message = dw_decode_protobuf (pass, stream, data, size, fields);
    }
  return message;
}

static gint64
get_time (const DwJson *value, const char *path)
{
  gint64 time = dw_json_time (dw_json_get (value, path), "seconds");
  gint64 nanos = dw_json_int (dw_json_get (value, path), "nanos");

  return time != DW_TIME_UNKNOWN ? time + CLAMP (nanos / 1000000, 0, 999) : time;
}

static void
read_trajectory (DwPass *pass, const DwFile *file)
{
  DwSession *session = dw_pass_get_session (pass);
  g_autoptr (DwRecordIter) rows =
      dw_pass_open_table (pass, file, "trajectory_metadata_blob", DW_OPEN_QUIET);
  const DwJson *main =
      decode_next (pass, rows, "data", "trajectory", dw_antigravity_trajectory, NULL);

  session->cwd = dw_reader_dup_path (dw_reader_pick (main, "workspace.uri", "workspace_uri", NULL));
  session->started_at = get_time (main, "created");
  dw_text_update (&session->branch, dw_json_string (main, "workspace.branch"));
}

/* By the index of the first step that each made. One that made none has a negative index. */
static GHashTable *
load_generations (DwPass *pass, const DwFile *file)
{
  GHashTable *by_step = g_hash_table_new_full (NULL, NULL, NULL, g_free);
  g_autoptr (DwRecordIter) rows = dw_pass_open_table (pass, file, "gen_metadata", DW_OPEN_QUIET);
  const DwJson *generation;

  while ((generation = decode_next (pass, rows, "data", "generation", dw_antigravity_generation,
                                    NULL)) != NULL)
    {
      const DwJson *first = dw_json_first (dw_json_get (generation, "steps"));
      int step = (int) CLAMP (dw_json_int (first, NULL), 0, G_MAXINT32);

      if (first == NULL || g_hash_table_contains (by_step, GINT_TO_POINTER (step)))
        step = -1 - (int) g_hash_table_size (by_step);
      if (dw_json_get (generation, "request") != NULL)
        g_hash_table_insert (by_step, GINT_TO_POINTER (step),
                             dw_json_copy (dw_json_get (generation, "request")));
    }
  return by_step;
}

static void
set_model (DwPass *pass, const DwJson *source)
{
  const char *model =
      dw_json_string (dw_reader_pick (source, "label", "model", "name", NULL), NULL);

  if (model != NULL)
    dw_pass_set_model (pass, model);
  dw_text_update (&dw_pass_get_session (pass)->model, model);
}

static const DwTokenPaths token_paths = {
  .usage = "usage",
  .input = "input",
  .output = "output",
  .cache_read = "cache_read",
  .cache_write = "cache_write",
};

static DwEventId
add_call (DwPass *pass, const DwJson *call)
{
  static const char *const labels[] = { "toolAction", "toolSummary", NULL };
  const char *text = dw_json_string (call, "arguments");
  g_autoptr (DwJson) parsed = dw_reader_parse_embedded (text);
  g_autofree char *arguments = parsed != NULL ? dw_reader_dup_without (parsed, labels) : NULL;

  return dw_pass_add_call_text (pass, dw_json_string (call, "id"), dw_json_string (call, "name"),
                                arguments != NULL ? arguments : text);
}

static void
read_tool (DwPass *pass, const DwJson *step)
{
  static const char *const results[] = { "output", "exit_code", NULL };
  const DwJson *body = dw_reader_pick (step, "run_command", "view_file", "list_dir", "grep_search",
                                       "mcp_tool", "search_web", NULL);
  const DwJson *call = dw_reader_pick (step, "metadata.call", "mcp_tool.call", NULL);
  const DwJson *result = dw_reader_pick (body, "output.full", "output.clipped", "output", NULL);
  const DwJson *error = dw_reader_pick (step, "error.full", "error.message", "error.short", NULL);
  DwEventId event = dw_pass_find_call (pass, dw_json_string (call, "id"));
  gint64 status = dw_json_int (step, "status");
  gboolean has_failed = status == STATUS_CANCELLED || status == STATUS_ERROR;
  g_autofree char *arguments = NULL;
  g_autofree char *output = NULL;

  if (event == DW_EVENT_NONE && call != NULL)
    event = add_call (pass, call);
  else if (event == DW_EVENT_NONE && body != NULL)
    {
      arguments = dw_reader_dup_without (body, results);
      event = dw_pass_add_call_text (pass, NULL, body->key, arguments);
    }

  /* The step is not a tool call. */
  if (event == DW_EVENT_NONE)
    return;

  /* A command that printed nothing has an empty message for its output. */
  if (result == NULL || dw_json_is (result, DW_JSON_OBJECT))
    result = error;
  output = dw_reader_dup_output (result);
  if (result != NULL || has_failed || status == STATUS_DONE)
    dw_pass_answer_event (pass, event, output, has_failed || dw_reader_has_failed (body));
}

static void
read_step (DwAntigravity *self, const DwJson *step, gint64 time)
{
  const DwJson *prompt = dw_reader_pick (step, "prompt.text", "prompt.query", "prompt.items", NULL);
  g_autofree char *text = dw_reader_dup_text (prompt);
  const DwJson *error = dw_json_get (step, "model_error.error");

  dw_antigravity_add_prompt (self, text, time);
  dw_pass_add (self->pass, DW_EVENT_REASONING, dw_json_string (step, "response.thinking"));
  dw_pass_add (self->pass, DW_EVENT_ASSISTANT, dw_json_string (step, "response.text"));
  DW_JSON_FOREACH (call, dw_json_get (step, "response.calls"))
    add_call (self->pass, call);

  /* The first checkpoint only gives the conversation its title. */
  if (dw_json_get (step, "checkpoint") != NULL && self->n_checkpoints++ > 0)
    dw_pass_add (self->pass, DW_EVENT_COMPACTION, NULL);
  dw_pass_add_error (
      self->pass, dw_json_string (dw_reader_pick (error, "message", "short", "full", NULL), NULL));
  if (dw_json_get (step, "response") == NULL)
    read_tool (self->pass, step);
}

static void
read_steps (DwAntigravity *self, const DwFile *file, GHashTable *generations)
{
  g_autoptr (DwRecordIter) rows = dw_pass_open_table (self->pass, file, "steps", DW_OPEN_QUIET);
  gboolean has_generations = g_hash_table_size (generations) > 0;
  const DwJson *step;
  gint64 index = 0;

  while ((step = decode_next (self->pass, rows, "step_payload", "step", dw_antigravity_step,
                              &index)) != NULL)
    {
      gpointer key = GINT_TO_POINTER (CLAMP (index, 0, G_MAXINT32));
      const DwJson *generation = g_hash_table_lookup (generations, key);
      gint64 time = get_time (step, "metadata.created");

      /* A step repeats its generation's usage. A checkpoint's is small, and another model's. */
      dw_pass_set_time (self->pass, time);
      if (dw_json_get (step, "response") != NULL)
        set_model (self->pass, dw_json_get (step, "metadata.model"));
      set_model (self->pass, generation);
      if (!has_generations && dw_json_get (step, "checkpoint") == NULL)
        generation = dw_json_get (step, "metadata");
      dw_pass_add_usage_from (self->pass, NULL, generation, &token_paths);
      g_hash_table_remove (generations, key);

      dw_text_fill (&dw_pass_get_session (self->pass)->title,
                    dw_json_string (step, "checkpoint.title"));
      if (index >= self->next_step)
        read_step (self, step, time);
    }
}

void
dw_antigravity_read_database (DwAntigravity *self, const DwFile *file)
{
  g_autoptr (GHashTable) generations = NULL;
  GHashTableIter others;
  gpointer generation;

  /* A new file has no tables yet. */
  if (file == NULL || file->stamp.size == 0)
    return;

  read_trajectory (self->pass, file);
  generations = load_generations (self->pass, file);
  read_steps (self, file, generations);

  /* Those whose steps are gone were still paid for. */
  g_hash_table_iter_init (&others, generations);
  while (g_hash_table_iter_next (&others, NULL, &generation))
    {
      dw_pass_set_model (
          self->pass, dw_json_string (dw_reader_pick (generation, "label", "model", NULL), NULL));
      dw_pass_add_usage_from (self->pass, NULL, generation, &token_paths);
    }
}
