/* Prompts, commands, their output and the program's own remarks all have the user's role. */
#include "readers/claude/dw-claude-private.h"
#include "readers/common/dw-anthropic.h"
#include "readers/common/dw-injected.h"
#include "readers/common/dw-reader-util.h"

#include <string.h>

/* Each may have a real prompt after it. The last comes from programs that drive Claude Code. */
static const char *const wrappers[] = {
  "system-reminder",      "ide_opened_file",         "ide_selection",      "ide_diagnostics",
  "local-command-caveat", "user-prompt-submit-hook", "system_instruction", NULL,
};

static const char *const slash_commands[] = { "<command-name>", "<command-message>", NULL };
static const char *const shell_commands[] = { "<bash-input>", NULL };
static const char *const outputs[] = { "<local-command-std", "<bash-std", NULL };
static const char *const notifications[] = { "<task-notification>", NULL };
static const char *const notices[] = { "[Request interrupted", "Stop hook feedback:", NULL };
static const char *const remarks[] = { "<system-reminder>", "<local-command-caveat>", NULL };

static void
append_element (GString *out, const char *text, const char *tag, const char *separator)
{
  g_autofree char *open = g_strconcat ("<", tag, ">", NULL);
  g_autofree char *close = g_strconcat ("</", tag, ">", NULL);
  g_autofree char *inner = dw_reader_dup_between (text, open, close);

  if (!dw_text_is_blank (inner))
    dw_reader_join (out, separator, inner);
}

static void
read_output (DwClaude *self, const char *text)
{
  g_autoptr (GString) output = g_string_new (NULL);

  append_element (output, text, "local-command-stdout", "\n");
  append_element (output, text, "local-command-stderr", "\n");
  append_element (output, text, "bash-stdout", "\n");
  append_element (output, text, "bash-stderr", "\n");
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
      append_element (command, text, "bash-input", "");
    }
  else
    {
      append_element (command, text, "command-name", "");
      if (command->len == 0)
        append_element (command, text, "command-message", "");
      append_element (command, text, "command-args", " ");
    }

  self->state.command = dw_pass_add (self->pass, DW_EVENT_COMMAND, command->str);
  read_output (self, text);

  /* A command such as /init can be all that the person typed. */
  if (!self->state.has_prompt && self->state.title_rank == 0)
    dw_text_update (&self->session->title, command->str);
}

static void
read_notification (DwClaude *self, const char *text)
{
  g_autoptr (GString) notice = g_string_new (NULL);

  append_element (notice, text, "summary", "");
  append_element (notice, text, "result", "\n\n");
  dw_pass_add (self->pass, DW_EVENT_NOTICE, notice->len > 0 ? notice->str : text);
}

/* TRUE if the program wrote @text, which is then dealt with. */
static gboolean
read_remark (DwClaude *self, const char *text, const DwJson *about)
{
  if (dw_reader_starts_with (text, outputs))
    read_output (self, text);
  else if (dw_reader_starts_with (text, notifications))
    read_notification (self, text);
  else if (dw_json_bool (about, "isMeta") || dw_reader_starts_with (text, remarks))
    dw_injected_add (self->pass, text, -1);
  else if (dw_reader_starts_with (text, notices) || dw_json_get (about, "origin.from") != NULL ||
           dw_json_equals (about, "origin.kind", "task-notification") ||
           dw_json_equals (about, "commandMode", "task-notification"))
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

  if (dw_json_equals (about, "promptSource", "typed") || !read_remark (self, text, about))
    dw_injected_strip (self->pass, text, wrappers, DW_INJECTED_AT_LINE_START, self->scratch);
  return FALSE;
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

  if (dw_pass_add (self->pass, DW_EVENT_USER, self->scratch->str) != DW_EVENT_NONE)
    {
      /* 2.0 primes its cache with subagents that are asked only this. */
      if (self->is_subagent && !self->state.has_prompt &&
          g_str_equal (self->scratch->str, "Warmup"))
        dw_pass_discard (self->pass);

      if (self->state.title_rank == 0)
        g_clear_pointer (&self->session->title, g_free);
      self->state.has_prompt = TRUE;
      self->state.command = DW_EVENT_NONE;
      is_input = TRUE;
    }
  dw_anthropic_add_media (self->pass, content);
  return is_input;
}
