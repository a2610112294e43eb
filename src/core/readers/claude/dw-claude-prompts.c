/* Prompts, commands, their output and the program's own remarks all have the user's role. */
#include "readers/claude/dw-claude-private.h"
#include "readers/common/dw-anthropic.h"
#include "readers/common/dw-injected.h"
#include "readers/common/dw-reader-util.h"

#include <string.h>

/* Before the task of a subagent that was forked from its parent. */
#define DIRECTIVE "Your directive: "

/* Each may have a real prompt after it. The last two come from programs that drive Claude Code. */
static const char *const wrappers[] = {
  "system-reminder",      "ide_opened_file",
  "ide_selection",        "ide_diagnostics",
  "local-command-caveat", "user-prompt-submit-hook",
  "fork-boilerplate",     "uploaded_files",
  "system_instruction",   NULL,
};

static const char *const slash_commands[] = { "<command-name>", "<command-message>", NULL };
static const char *const shell_commands[] = { "<bash-input>", NULL };
static const char *const outputs[] = { "<local-command-std", "<bash-std", NULL };
static const char *const notices[] = {
  "[Request interrupted", "Unknown slash command: ", "Unknown skill: ", "Unknown command: ", NULL,
};
static const char *const remarks[] = {
  "<system-reminder>",
  "<local-command-caveat>",
  "Caveat: The messages below were generated",
  NULL,
};

/* What the person typed is not escaped. */
static void
join_typed (GString *out, const char *separator, const char *text, const char *tag)
{
  g_autofree char *inner = NULL;
  DwElement element;

  if (dw_claude_find_element (text, tag, &element))
    inner = dw_claude_element_dup_raw (&element);
  if (!dw_text_is_blank (inner))
    dw_reader_join (out, separator, inner);
}

static void
read_output (DwClaude *self, const char *text)
{
  g_autoptr (GString) output = g_string_new (NULL);

  dw_claude_join_element (output, "\n", text, "local-command-stdout");
  dw_claude_join_element (output, "\n", text, "local-command-stderr");
  dw_claude_join_element (output, "\n", text, "bash-stdout");
  dw_claude_join_element (output, "\n", text, "bash-stderr");
  if (output->len == 0)
    return;

  if (self->state.command != DW_EVENT_NONE)
    dw_pass_update (self->pass, self->state.command, DW_FIELD_OUTPUT, output->str);
  else
    dw_pass_add (self->pass, DW_EVENT_NOTICE, output->str);
  self->state.command = DW_EVENT_NONE;
}

static void
read_command (DwClaude *self, const char *text)
{
  g_autoptr (GString) command = g_string_new (NULL);

  if (dw_reader_starts_with (text, shell_commands))
    {
      g_string_append_c (command, '!');
      join_typed (command, "", text, "bash-input");
    }
  else
    {
      join_typed (command, "", text, "command-name");
      if (command->len == 0)
        join_typed (command, "", text, "command-message");
      join_typed (command, " ", text, "command-args");
    }

  self->state.command = dw_pass_add (self->pass, DW_EVENT_COMMAND, command->str);
  read_output (self, text);

  /* A command such as /init can be all that the person typed. */
  if (!self->state.has_prompt && self->state.title_rank == 0)
    dw_text_update (&self->session->title, command->str);
}

/* An accepted plan opens a new session, and its heading is a title. */
static void
read_plan (DwClaude *self, const char *text)
{
  g_autofree char *plan = dw_claude_dup_unframed (text);
  const char *heading = plan + strspn (plan, "# ");
  g_autofree char *title = g_strndup (heading, strcspn (heading, "\r\n"));

  dw_pass_add (self->pass, DW_EVENT_NOTICE, plan);
  if (!self->state.has_prompt)
    dw_claude_offer_title (self, DW_CLAUDE_TITLE_PLAN, title);
}

static gboolean
is_plan (const char *text, const DwJson *about)
{
  return g_str_has_prefix (text, "Implement the following plan:") &&
         (dw_json_member (about, "planContent") != NULL ||
          strstr (text, "from before exiting plan mode") != NULL);
}

static void
read_hook_feedback (DwClaude *self, const char *text, const DwJson *about)
{
  /* Builds that mark it also store the hook's words in a record of their own. */
  if (dw_json_bool (about, "isMeta"))
    dw_injected_add (self->pass, text, -1);
  else
    dw_claude_add_hook_notice (self, text, FALSE);
}

static gboolean
is_from_program (DwClaude *self, const DwJson *about)
{
  const char *kind = dw_json_string (about, "origin.kind");

  if (self->is_subagent && !self->state.has_prompt)
    return FALSE;
  return kind != NULL ? !g_str_equal (kind, "human")
                      : dw_json_equals (about, "promptSource", "system");
}

/* TRUE if the program wrote @text, which is then dealt with. */
static gboolean
read_remark (DwClaude *self, const char *text, const DwJson *about)
{
  if (dw_claude_read_message (self, text, about))
    return TRUE;

  if (dw_reader_starts_with (text, outputs))
    read_output (self, text);
  else if (g_str_has_prefix (text, "Stop hook feedback:"))
    read_hook_feedback (self, text, about);
  else if (dw_json_bool (about, "isMeta") || dw_reader_starts_with (text, remarks))
    dw_injected_add (self->pass, text, -1);
  else if (is_plan (text, about))
    read_plan (self, text);
  else if (dw_reader_starts_with (text, notices) || is_from_program (self, about))
    dw_pass_add (self->pass, DW_EVENT_NOTICE, text);
  else
    return FALSE;
  return TRUE;
}

/* Leaves what the person typed in the scratch text. TRUE for a command. */
static gboolean
read_text (DwClaude *self, const char *text, const DwJson *about)
{
  text = dw_injected_peel (self->pass, text, wrappers);
  if (dw_text_is_blank (text))
    return FALSE;

  if (!dw_json_bool (about, "isMeta") && (dw_reader_starts_with (text, slash_commands) ||
                                          dw_reader_starts_with (text, shell_commands)))
    {
      read_command (self, text);
      return TRUE;
    }

  if (!dw_json_equals (about, "promptSource", "typed") && read_remark (self, text, about))
    return FALSE;

  if (self->is_subagent && g_str_has_prefix (text, DIRECTIVE))
    text += strlen (DIRECTIVE);
  dw_injected_strip (self->pass, text, wrappers, DW_INJECTED_AT_LINE_START, self->scratch);
  return FALSE;
}

gboolean
dw_claude_add_prompt (DwClaude *self, const char *text, gboolean is_typed)
{
  g_autofree char *typed = dw_claude_dup_unpasted (text);
  DwEventId prompt = is_typed ? dw_pass_add_typed (self->pass, typed)
                              : dw_pass_add (self->pass, DW_EVENT_USER, typed);

  if (prompt == DW_EVENT_NONE)
    return FALSE;

  /* 2.0 primes its cache with subagents that are asked only this. */
  if (self->is_subagent && !self->state.has_prompt && g_str_equal (typed, "Warmup"))
    dw_pass_discard (self->pass);

  if (self->state.title_rank == 0)
    g_clear_pointer (&self->session->title, g_free);
  self->state.has_prompt = TRUE;
  self->state.command = DW_EVENT_NONE;
  return TRUE;
}

void
dw_claude_read_text (DwClaude *self, const char *text)
{
  g_string_truncate (self->scratch, 0);
  read_text (self, text, NULL);
  dw_claude_add_prompt (self, self->scratch->str, FALSE);
}

gboolean
dw_claude_read_input (DwClaude *self, const DwJson *content, const DwJson *about)
{
  gboolean is_input;

  g_string_truncate (self->scratch, 0);
  is_input = read_text (self, dw_json_string (content, NULL), about);
  DW_JSON_FOREACH (block, content)
    {
      if (dw_json_equals (block, "type", "text"))
        is_input |= read_text (self, dw_json_string (block, "text"), about);
      else if (dw_json_equals (block, "type", "image"))
        is_input |= !dw_json_bool (about, "isMeta");
    }

  is_input |= dw_claude_add_prompt (self, self->scratch->str,
                                    dw_json_equals (about, "promptSource", "typed"));
  dw_anthropic_add_media (self->pass, content);
  return is_input;
}
