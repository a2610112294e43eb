#include "readers/opencode/dw-opencode-private.h"

#include "readers/common/dw-reader-util.h"

#include <string.h>

/* The synthetic prompt before a shell command that the person ran with "!". */
#define USER_SHELL_PROMPT "The following tool was executed by the user"

/* Stands in for a call that names no tool, or has bad arguments. It always completes. */
#define INVALID_TOOL "invalid"

struct DwOpencode
{
  DwPass *pass;
  DwJson *session;
  const DwJson *message;
  gboolean is_user;
  gboolean expects_command;
  DwEventId compaction; /* One that still lacks its summary. */
  DwEventId undone_from;
};

static gboolean
is_placeholder_title (const char *title)
{
  static const char *const prefixes[] = { "New session - 2", "Child session - 2", NULL };

  return dw_reader_starts_with (title, prefixes) && g_str_has_suffix (title, "Z");
}

DwOpencode *
dw_opencode_new (DwPass *pass, const DwJson *session)
{
  DwOpencode *self = g_new0 (DwOpencode, 1);
  DwSession *about = dw_pass_get_session (pass);
  const char *title = dw_json_string (session, "title");

  self->pass = pass;
  self->session = dw_json_copy (session);
  self->compaction = DW_EVENT_NONE;
  self->undone_from = DW_EVENT_NONE;

  dw_text_update (&about->id, dw_json_string (session, "id"));
  dw_text_update (&about->title, is_placeholder_title (title) ? NULL : title);
  dw_text_update (&about->cwd, dw_json_string (session, "directory"));
  dw_text_update (&about->model, dw_json_string (session, "model.id"));
  dw_text_update (&about->parent_id, dw_json_string (session, "parentID"));
  dw_text_update (&about->writer_version, dw_json_string (session, "version"));
  about->started_at = dw_json_time (session, "time.created");
  return self;
}

/* "revert" names the first message that was undone, or else the first part. */
static void
note_revert (DwOpencode *self, const DwJson *record)
{
  const DwJson *first = dw_reader_pick (self->session, "revert.partID", "revert.messageID", NULL);
  const char *id = dw_json_string (first, NULL);

  if (id != NULL && dw_json_equals (record, "id", id))
    self->undone_from = dw_pass_get_next_event (self->pass);
}

static const DwTokenPaths token_paths = {
  .usage = "tokens",
  .input = "input",
  .output = "output",
  .reasoning = "reasoning",
  .cache_read = "cache.read",
  .cache_write = "cache.write",
  .cost = "cost",
};

/* "output" holds the reasoning in 1.2.27 and not in 1.19.5. Only the total tells them apart. */
static void
add_usage (DwOpencode *self)
{
  DwTokenPaths paths = token_paths;
  DwTokens with_reasoning = dw_token_paths_read (&paths, self->message);

  if (dw_tokens_get_total (&with_reasoning) != dw_json_int (self->message, "tokens.total"))
    paths.reasoning = NULL;
  dw_pass_add_usage_from (self->pass, NULL, self->message, &paths);
}

void
dw_opencode_begin_message (DwOpencode *self, const DwJson *message)
{
  DwSession *about = dw_pass_get_session (self->pass);
  gint64 time = dw_json_time (message, "time.created");
  const char *model = dw_json_string (message, "modelID");

  self->message = message;
  self->is_user = dw_json_equals (message, "role", "user");
  note_revert (self, message);

  /* A fork does not name its source. Its copied messages keep their times. */
  dw_pass_set_inherited (self->pass, time != DW_TIME_UNKNOWN && time < about->started_at);
  dw_pass_set_time (self->pass, time);
  dw_pass_set_model (self->pass, model);
  dw_text_update (&about->model, model);
  dw_text_fill (&about->cwd, dw_json_string (message, "path.cwd"));

  if (self->is_user)
    self->expects_command = FALSE;
  else
    add_usage (self);
}

/* `opencode run` is the one client that forbids the model to ask questions. A fork loses that
 * rule. */
static gboolean
may_be_headless (const DwJson *session)
{
  const char *title = dw_json_string (session, "title");

  if (title != NULL && strstr (title, " (fork #") != NULL)
    return TRUE;

  DW_JSON_FOREACH (rule, dw_json_member (session, "permission"))
    if (dw_json_equals (rule, "permission", "question") && dw_json_equals (rule, "action", "deny"))
      return TRUE;
  return FALSE;
}

/* `opencode run` puts an argument with spaces in quotes. NULL if @text is not one such argument. */
static char *
dup_unquoted (const char *text)
{
  g_autoptr (GString) plain = g_string_new (NULL);

  if (*text != '"' || strchr (text, ' ') == NULL)
    return NULL;

  for (text++; *text != '"'; text++)
    {
      if (*text == '\0')
        return NULL;
      if (text[0] == '\\' && text[1] == '"')
        text++;
      g_string_append_c (plain, *text);
    }
  return dw_text_is_blank (text + 1) ? g_string_free (g_steal_pointer (&plain), FALSE) : NULL;
}

static void
add_prompt (DwOpencode *self, const char *text)
{
  g_autofree char *unquoted = may_be_headless (self->session) ? dup_unquoted (text) : NULL;

  /* 1.1 and 1.2 put a newline before a piped prompt. */
  dw_pass_add (self->pass, DW_EVENT_USER, unquoted != NULL ? unquoted : text + (*text == '\n'));
}

static void
add_summary (DwOpencode *self, const char *text)
{
  if (self->compaction == DW_EVENT_NONE)
    dw_pass_add (self->pass, DW_EVENT_COMPACTION, text);
  else
    dw_pass_update (self->pass, self->compaction, DW_FIELD_TEXT, text);
  self->compaction = DW_EVENT_NONE;
}

/* A user's message has a "summary" too, which is an object of diffs. */
static gboolean
is_summary (DwOpencode *self)
{
  return !self->is_user && dw_json_bool (self->message, "summary");
}

static void
add_text (DwOpencode *self, const DwJson *part)
{
  const char *text = dw_json_string (part, "text");

  if (dw_text_is_blank (text))
    return;

  if (dw_json_bool (part, "synthetic") || dw_json_bool (part, "ignored"))
    {
      self->expects_command = g_str_equal (text, USER_SHELL_PROMPT);
      dw_pass_add (self->pass, DW_EVENT_CONTEXT, text);
    }
  else if (self->is_user)
    add_prompt (self, text);
  else if (is_summary (self))
    add_summary (self, text);
  else
    dw_pass_add (self->pass, DW_EVENT_ASSISTANT, text);
}

static void
add_reasoning (DwOpencode *self, const DwJson *part)
{
  dw_pass_add (self->pass, is_summary (self) ? DW_EVENT_CONTEXT : DW_EVENT_REASONING,
               dw_json_string (part, "text"));
}

static void
add_file (DwOpencode *self, const DwJson *part)
{
  const char *media_type = dw_json_string (part, "mime");
  const char *name = dw_json_string (part, "filename");

  if (media_type != NULL && g_str_has_prefix (media_type, "image/"))
    dw_pass_add_image (self->pass, media_type, dw_json_member (part, "url"), name);
  else
    dw_pass_add (self->pass, DW_EVENT_CONTEXT, name);
}

static void
add_tool (DwOpencode *self, const DwJson *part)
{
  const DwJson *state = dw_json_member (part, "state");
  const char *name = dw_json_string (part, "tool");
  DwEventId event = DW_EVENT_NONE;

  if (self->expects_command)
    event = dw_pass_add (self->pass, DW_EVENT_COMMAND, dw_json_string (state, "input.command"));
  if (event == DW_EVENT_NONE)
    event = dw_pass_add_call (self->pass, NULL, name, dw_json_member (state, "input"));
  self->expects_command = FALSE;

  if (dw_json_equals (state, "status", "error"))
    dw_pass_answer_event (self->pass, event, dw_json_string (state, "error"), TRUE);
  else if (dw_json_equals (state, "status", "completed"))
    dw_pass_answer_event (self->pass, event, dw_json_string (state, "output"),
                          dw_json_int (state, "metadata.exit") != 0 ||
                              g_strcmp0 (name, INVALID_TOOL) == 0);

  if (g_strcmp0 (name, "task") == 0)
    dw_pass_update (self->pass, event, DW_FIELD_SUBAGENT,
                    dw_json_string (state, "metadata.sessionId"));
  DW_JSON_FOREACH (attachment, dw_json_member (state, "attachments"))
    add_file (self, attachment);
}

static void
add_patch (DwOpencode *self, const DwJson *part)
{
  DW_JSON_FOREACH (file, dw_json_member (part, "files"))
    dw_pass_add_edited_file (self->pass, dw_json_string (file, NULL));
}

static void
add_compaction (DwOpencode *self, const DwJson *part)
{
  self->compaction = dw_pass_add (self->pass, DW_EVENT_COMPACTION, NULL);
}

static void
add_subtask (DwOpencode *self, const DwJson *part)
{
  const char *command = dw_json_string (part, "command");
  g_autofree char *typed = command != NULL ? g_strconcat ("/", command, NULL) : NULL;

  dw_pass_add (self->pass, DW_EVENT_COMMAND, typed);
  dw_pass_add (self->pass, typed != NULL ? DW_EVENT_CONTEXT : DW_EVENT_USER,
               dw_json_string (part, "prompt"));
}

/* For a retried request, and for a message that failed. */
static void
add_failure (DwOpencode *self, const DwJson *record)
{
  const DwJson *error = dw_json_member (record, "error");
  const char *text = dw_reader_pick_string (error, "data.message", "name", NULL);

  if (dw_json_equals (error, "name", "MessageAbortedError"))
    dw_pass_add (self->pass, DW_EVENT_NOTICE, text);
  else
    dw_pass_add_error (self->pass, text);
}

void
dw_opencode_add_part (DwOpencode *self, const DwJson *part)
{
  static const struct
  {
    const char *type;
    void (*add) (DwOpencode *self, const DwJson *part);
  } decoders[] = {
    { "text", add_text },       { "tool", add_tool },     { "reasoning", add_reasoning },
    { "patch", add_patch },     { "file", add_file },     { "compaction", add_compaction },
    { "subtask", add_subtask }, { "retry", add_failure },
  };
  const char *type = dw_json_string (part, "type");
  const DwJson *start = dw_reader_pick (part, "time.start", "state.time.start", NULL);

  note_revert (self, part);
  if (start != NULL)
    dw_pass_set_time (self->pass, dw_json_time (start, NULL));

  for (gsize i = 0; i < G_N_ELEMENTS (decoders); i++)
    if (g_strcmp0 (type, decoders[i].type) == 0)
      decoders[i].add (self, part);
}

void
dw_opencode_end_message (DwOpencode *self)
{
  add_failure (self, self->message);
  self->message = NULL;
}

void
dw_opencode_finish (DwOpencode *self)
{
  if (self->undone_from != DW_EVENT_NONE)
    dw_pass_mark (self->pass, self->undone_from, dw_pass_get_next_event (self->pass),
                  DW_EVENT_ABANDONED, TRUE);
  g_free (self->session);
  g_free (self);
}
