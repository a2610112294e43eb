#include "readers/common/dw-pi-entries.h"

#include "pass/dw-branch-tracker.h"
#include "readers/common/dw-injected.h"
#include "readers/common/dw-reader-util.h"

#include <string.h>

struct DwPiEntries
{
  DwPass *pass;
  DwBranchTracker *tree;
  char *last_id;
};

DwPiEntries *
dw_pi_entries_new (DwPass *pass)
{
  DwPiEntries *self = g_new0 (DwPiEntries, 1);

  self->pass = pass;
  self->tree = dw_branch_tracker_new (pass);
  if (dw_pass_get_state (pass) != NULL)
    g_variant_get (dw_pass_get_state (pass), "ms", &self->last_id);
  return self;
}

void
dw_pi_entries_free (DwPiEntries *self)
{
  dw_branch_tracker_free (self->tree);
  g_free (self->last_id);
  g_free (self);
}

static void
add_images (DwPiEntries *self, const DwJson *content)
{
  DW_JSON_FOREACH (block, content)
    if (dw_json_equals (block, "type", "image"))
      dw_pass_add_image (self->pass, dw_json_string (block, "mimeType"),
                         dw_json_get (block, "data"), NULL);
}

static const DwTokenPaths token_paths = {
  .input = "input",
  .output = "output",
  .cache_read = "cacheRead",
  .cache_write = "cacheWrite",
};

/* Unlike dw_pass_add_usage_from(), this counts a failed response: Pi states its cost, 0. */
static void
add_usage (DwPiEntries *self, const DwJson *usage)
{
  const DwJson *cost = dw_json_get (usage, "cost.total");
  DwTokens tokens = dw_token_paths_read (&token_paths, usage);

  if (dw_json_is (usage, DW_JSON_OBJECT))
    dw_pass_add_usage (self->pass, NULL, &tokens,
                       dw_json_is_number (cost) ? dw_json_double (cost, NULL) : DW_COST_UNKNOWN);
}

/* Pi puts the files of "@NAME" arguments before a prompt, and a skill's text in place of
 * "/skill:NAME". A file that comes alone is the prompt. */
static void
add_prompt (DwPiEntries *self, const char *text)
{
  static const char *const wrappers[] = { "file", "skill", NULL };
  static const char skill[] = "<skill name=\"";

  if (g_str_has_prefix (text, skill) && dw_injected_skip_element (text, wrappers) != NULL)
    {
      const char *name = text + strlen (skill);
      g_autofree char *command = g_strdup_printf ("/skill:%.*s", (int) strcspn (name, "\""), name);

      dw_pass_add (self->pass, DW_EVENT_COMMAND, command);
      text = dw_injected_peel (self->pass, text, wrappers);
    }
  else if (g_str_has_prefix (text, "<file name=\"") &&
           !dw_text_is_blank (dw_injected_peel (NULL, text, wrappers)))
    text = dw_injected_peel (self->pass, text, wrappers);
  dw_pass_add (self->pass, DW_EVENT_USER, text);
}

static void
read_assistant (DwPiEntries *self, const DwJson *message)
{
  const DwJson *content = dw_json_get (message, "content");
  DwEventId failure;

  if (dw_json_string (message, "model") != NULL)
    dw_pass_set_model (self->pass, dw_json_string (message, "model"));

  dw_pass_add (self->pass, DW_EVENT_ASSISTANT, dw_json_string (content, NULL));
  DW_JSON_FOREACH (block, content)
    {
      if (dw_json_equals (block, "type", "text"))
        dw_pass_add (self->pass, DW_EVENT_ASSISTANT, dw_json_string (block, "text"));
      else if (dw_json_equals (block, "type", "thinking"))
        dw_pass_add (self->pass, DW_EVENT_REASONING, dw_json_string (block, "thinking"));
      else if (dw_json_equals (block, "type", "toolCall"))
        dw_pass_add_call (self->pass, dw_json_string (block, "id"), dw_json_string (block, "name"),
                          dw_json_get (block, "arguments"));
    }
  add_images (self, content);

  failure = dw_pass_add (self->pass, DW_EVENT_NOTICE, dw_json_string (message, "errorMessage"));
  if (failure != DW_EVENT_NONE && dw_json_equals (message, "stopReason", "error"))
    dw_pass_mark (self->pass, failure, failure + 1, DW_EVENT_ERROR, TRUE);
  add_usage (self, dw_json_get (message, "usage"));
}

static void
read_result (DwPiEntries *self, const DwJson *message)
{
  const DwJson *content = dw_json_get (message, "content");
  DwEventId call = dw_pass_ensure_call (self->pass, dw_json_string (message, "toolCallId"),
                                        dw_json_string (message, "toolName"));
  g_autofree char *output = dw_reader_dup_text (content);

  dw_pass_answer_event (self->pass, call, output,
                        dw_json_bool (message, "isError") ||
                            dw_json_int (message, "details.exitCode") != 0);
  add_images (self, content);
  add_usage (self, dw_json_get (message, "usage"));
}

static void
read_extension_message (DwPiEntries *self, const DwJson *message)
{
  g_autofree char *text = dw_reader_dup_text (dw_json_get (message, "content"));

  dw_pass_add (self->pass, dw_json_bool (message, "display") ? DW_EVENT_NOTICE : DW_EVENT_CONTEXT,
               text);
}

static void
read_message (DwPiEntries *self, const DwJson *message)
{
  const char *role = dw_json_string (message, "role");

  if (role == NULL)
    return;

  if (g_str_equal (role, "assistant"))
    read_assistant (self, message);
  else if (g_str_equal (role, "toolResult"))
    read_result (self, message);
  else if (g_str_equal (role, "user"))
    {
      g_autofree char *text = dw_reader_dup_text (dw_json_get (message, "content"));

      add_prompt (self, text);
      add_images (self, dw_json_get (message, "content"));
    }
  else if (g_str_equal (role, "bashExecution"))
    dw_pass_answer_event (
        self->pass, dw_pass_add (self->pass, DW_EVENT_COMMAND, dw_json_string (message, "command")),
        dw_json_string (message, "output"), dw_json_int (message, "exitCode") != 0);
  else if (g_str_equal (role, "custom") || g_str_equal (role, "hookMessage"))
    read_extension_message (self, message);
}

/* A fork names its source by path, which ends in "<time>_<id>.jsonl". */
static char *
id_from_path (const char *path)
{
  const char *name = path + strlen (path);
  const char *underscore;

  while (name > path && name[-1] != '/' && name[-1] != '\\')
    name--;
  underscore = strchr (name, '_');
  if (underscore != NULL)
    name = underscore + 1;
  return g_strndup (name, strlen (name) - (g_str_has_suffix (name, ".jsonl") ? 6 : 0));
}

static void
read_header (DwPiEntries *self, const DwJson *header)
{
  DwSession *session = dw_pass_get_session (self->pass);
  const char *source = dw_json_string (header, "parentSession");

  dw_text_fill (&session->id, dw_json_string (header, "id"));
  dw_text_fill (&session->cwd, dw_json_string (header, "cwd"));
  dw_text_fill (&session->title, dw_json_string (header, "title"));
  if (session->started_at == DW_TIME_UNKNOWN)
    session->started_at = dw_json_time (header, "timestamp");
  if (session->forked_from == NULL && !dw_text_is_blank (source))
    session->forked_from = id_from_path (source);
}

const char *
dw_pi_entries_get_last_id (DwPiEntries *self)
{
  return self->last_id;
}

void
dw_pi_entries_place (DwPiEntries *self, const DwJson *entry, const char *parent_id)
{
  const DwSession *session = dw_pass_get_session (self->pass);
  const char *id = dw_json_string (entry, "id");
  gint64 time = dw_json_time (entry, "timestamp");

  if (g_strcmp0 (parent_id, self->last_id) != 0)
    dw_pass_restart (self->pass);
  dw_branch_tracker_add (self->tree, id, parent_id);
  dw_text_update (&self->last_id, id);

  dw_pass_set_time (self->pass, time);
  dw_pass_set_inherited (self->pass, session->forked_from != NULL && time != DW_TIME_UNKNOWN &&
                                         time < session->started_at);
}

void
dw_pi_entries_decode (DwPiEntries *self, const DwJson *entry)
{
  const char *type = dw_json_string (entry, "type");

  if (type == NULL)
    return;

  if (g_str_equal (type, "session"))
    {
      read_header (self, entry);
      return;
    }

  if (g_str_equal (type, "message"))
    read_message (self, dw_json_get (entry, "message"));
  else if (g_str_equal (type, "model_change"))
    dw_pass_set_model (self->pass, dw_json_string (entry, "modelId"));
  else if (g_str_equal (type, "session_info"))
    dw_text_update (&dw_pass_get_session (self->pass)->title, dw_json_string (entry, "name"));
  else if (g_str_equal (type, "compaction"))
    dw_pass_add (self->pass, DW_EVENT_COMPACTION, dw_json_string (entry, "summary"));
  else if (g_str_equal (type, "branch_summary"))
    dw_pass_add (self->pass, DW_EVENT_NOTICE, dw_json_string (entry, "summary"));
  else if (g_str_equal (type, "custom_message"))
    read_extension_message (self, entry);
  else if (g_str_equal (type, "usage") && dw_json_string (entry, "model") != NULL)
    dw_pass_set_model (self->pass, dw_json_string (entry, "model"));

  add_usage (self, dw_json_get (entry, "usage"));
}

void
dw_pi_entries_add (DwPiEntries *self, const DwJson *entry)
{
  const char *type = dw_json_string (entry, "type");

  if (type != NULL && !g_str_equal (type, "session"))
    dw_pi_entries_place (self, entry, dw_json_string (entry, "parentId"));
  dw_pi_entries_decode (self, entry);
}

void
dw_pi_entries_finish (DwPiEntries *self)
{
  DwSession *session = dw_pass_get_session (self->pass);

  dw_branch_tracker_finish (self->tree, NULL);
  if (dw_pass_get_unit (self->pass)->member != NULL)
    return;

  /* With its header lost, the file's name still has the id. */
  if (session->id == NULL)
    session->id = id_from_path (dw_unit_get_main (dw_pass_get_unit (self->pass))->path);
  dw_pass_save_state (self->pass, g_variant_new ("ms", self->last_id));
}
