/* Commands that the person ran: "!", /goal and /review. No record has one as it was typed. */
#include "readers/codex/dw-codex-private.h"
#include "readers/common/dw-reader-util.h"

#include <string.h>

void
dw_codex_read_shell_command (DwCodex *self, const char *text)
{
  g_autofree char *command = dw_reader_dup_between (text, "<command>", "</command>");
  g_autofree char *result = dw_reader_dup_between (text, "<result>\n", "\n</result>");
  g_autofree char *shown = g_strconcat ("!", command != NULL ? g_strstrip (command) : "", NULL);
  g_autoptr (GString) output = g_string_new (NULL);
  const DwJson value = { .string = result != NULL ? result : "",
                         .span = 1,
                         .type = DW_JSON_STRING };
  gboolean has_failed = dw_codex_unwrap_output (&value, NULL, output);
  DwEventId event = dw_pass_add (self->pass, DW_EVENT_COMMAND, shown);

  dw_pass_update (self->pass, event, DW_FIELD_OUTPUT, output->str);
  dw_pass_mark (self->pass, event, event + 1, DW_EVENT_ERROR, has_failed);
}

/* A thread that begins with a task for a command may never have a prompt to be named by. */
static void
add_task (DwCodex *self, const char *name, const char *task)
{
  g_autofree char *command = g_strjoin (" ", name, task, NULL);

  dw_pass_add (self->pass, DW_EVENT_COMMAND, command);
  if (!self->state.has_prompt)
    dw_text_fill (&self->session->title, command);
}

/* Several records repeat the objective, and so does each report of progress. */
static gboolean
note_goal (DwCodex *self, const char *objective)
{
  guint64 earlier = self->state.goal_hash;

  if (objective != NULL)
    self->state.goal_hash = dw_hash (objective, strlen (objective), 0);
  return self->state.goal_hash != earlier;
}

/* A change within a turn is the model's, and its call shows it. */
void
dw_codex_read_goal_event (DwCodex *self, const DwJson *event)
{
  const char *objective = dw_json_string (event, "goal.objective");

  if (note_goal (self, objective) && dw_json_string (event, "turnId") == NULL)
    add_task (self, "/goal", objective);
}

void
dw_codex_read_goal_note (DwCodex *self, const char *text)
{
  static const char label[] = "\nUser set the goal: ";
  const char *line = strstr (text, label);

  if (line != NULL)
    {
      const char *quoted = line + strlen (label);
      g_autoptr (DwJson) objective = dw_json_parse (quoted, (gssize) strcspn (quoted, "\n"), NULL);

      if (note_goal (self, dw_json_string (objective, NULL)))
        add_task (self, "/goal", objective->string);
    }
  else if (strstr (text, "\nUser cleared the goal") != NULL)
    {
      self->state.goal_hash = 0;
      dw_pass_add (self->pass, DW_EVENT_COMMAND, "/goal clear");
    }
  else if (strstr (text, "goal status: \"paused\"") != NULL)
    dw_pass_add (self->pass, DW_EVENT_COMMAND, "/goal pause");
  else if (strstr (text, "goal status: \"active\"") != NULL)
    dw_pass_add (self->pass, DW_EVENT_COMMAND, "/goal resume");
}

/* A subagent does the review. Its prompt and its events are copied here, up to the end. */
void
dw_codex_read_review_start (DwCodex *self, const DwJson *event)
{
  self->state.is_reviewing = TRUE;
  add_task (self, "/review",
            dw_reader_pick_string (event, "target.instructions", "user_facing_hint", NULL));
}

/* Newer builds go on to write the same as a reply, which then takes the place of this one. */
void
dw_codex_read_review_end (DwCodex *self, const DwJson *event)
{
  const DwJson *review = dw_json_member (event, "review_output");
  GString *text = g_string_assign (self->scratch, "");

  dw_reader_join (text, "\n\n", dw_json_string (review, "overall_explanation"));
  DW_JSON_FOREACH (finding, dw_json_member (review, "findings"))
    {
      dw_reader_join (text, "\n\n", dw_json_string (finding, "title"));
      dw_reader_join (text, "\n", dw_json_string (finding, "code_location.absolute_file_path"));
      dw_reader_join (text, "\n", dw_json_string (finding, "body"));
    }

  self->state.is_reviewing = FALSE;
  dw_pass_set_model (self->pass, self->session->model);
  self->state.review = dw_pass_add (self->pass, DW_EVENT_ASSISTANT, text->str);
}
