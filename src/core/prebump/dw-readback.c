/* Compares what the reader makes of a fresh session with what the stub model served. This catches
 * a change of meaning that leaves every shape as it was. */
#include "prebump/dw-captured-session.h"

#include "base/dw-text.h"

#include <string.h>

#define EXCERPT_LENGTH 200

typedef struct
{
  const DwCapturedSession *captured;
  const GPtrArray *events;
  const char *const *unstored; /* What the agent is known not to save. */
  DwReadback *result;
} Comparison;

static void
list_once (GPtrArray *parts, const char *part)
{
  if (!g_ptr_array_find_with_equal_func (parts, part, g_str_equal, NULL))
    g_ptr_array_add (parts, g_strdup (part));
}

static char *
dup_excerpt (const char *text)
{
  return text != NULL ? dw_text_to_line (text, EXCERPT_LENGTH) : NULL;
}

/* One finding for each part, which shows its first difference and counts the rest. */
static void
add_finding (Comparison *self, const char *part, const DwEvent *event, const char *expected,
             const char *observed)
{
  const DwSession *session = dw_captured_session_get_session (self->captured);
  GPtrArray *findings = self->result->findings;
  DwFinding *finding;

  for (guint i = 0; i < findings->len; i++)
    {
      finding = findings->pdata[i];
      if (g_str_equal (finding->key, part))
        {
          finding->count++;
          return;
        }
    }

  finding = dw_finding_new (DW_FINDING_READBACK_MISMATCH, DW_IMPACT_BREAKING);
  finding->bucket = g_strdup ("readback");
  finding->key = g_strdup (part);
  finding->expected = g_new0 (char *, 2);
  finding->expected[0] = dup_excerpt (expected);
  finding->observed = dup_excerpt (observed);
  finding->count = finding->n_sessions = 1;
  finding->lost = (DwLoss){ .sessions = 1, .events = 1 };
  finding->file = g_strdup (self->captured->path);
  finding->line = event != NULL ? MAX (event->place.line, 1) : 1;
  finding->first_seen_at = session != NULL ? session->updated_at : DW_TIME_UNKNOWN;
  finding->first_seen_version = g_strdup (session != NULL ? session->writer_version : NULL);
  g_ptr_array_add (findings, finding);
}

/* A driver's "unstored" names the parts that its agent is known not to save. */
static void
judge (Comparison *self, const char *part, gboolean agrees, const DwEvent *event,
       const char *expected, const char *observed)
{
  gboolean is_stored = !g_strv_contains (self->unstored, part);

  list_once (is_stored ? self->result->compared : self->result->not_compared, part);
  if (is_stored && !agrees)
    add_finding (self, part, event, expected, observed);
}

static gboolean
has_text (const DwEvent *event, DwField field, const char *text)
{
  return event->fields[field] != NULL && strstr (event->fields[field], text) != NULL;
}

/* Something that was served once must be shown once. */
static const DwEvent *
expect_once (Comparison *self, const char *part, DwEventKind kind, DwField field, const char *text)
{
  const DwEvent *first = NULL;
  g_autofree char *repeats = NULL;
  guint count = 0;

  for (guint i = 0; self->events != NULL && i < self->events->len; i++)
    {
      const DwEvent *event = self->events->pdata[i];

      if (event->kind == kind && dw_event_is_shown (kind, event->flags) &&
          has_text (event, field, text) && count++ == 0)
        first = event;
    }

  if (count > 1)
    repeats = g_strdup_printf ("shown %u times", count);
  judge (self, part, count == 1, first, text, repeats);
  return first;
}

static void
compare_call (Comparison *self, const DwJson *step, const DwJson *served)
{
  const DwEvent *call = expect_once (self, "tool_call", DW_EVENT_TOOL, DW_FIELD_INPUT,
                                     dw_json_string (step, "command"));
  g_auto (GStrv) pieces = dw_json_dup_strv (step, "output");
  gboolean fails = dw_json_bool (step, "fails");
  const char *states[] = { "succeeded", "failed" };
  gboolean failed;

  if (call == NULL || pieces[0] == NULL)
    return;

  /* The command was refused or its output lost before it reached the model, let alone the store. */
  if (!dw_json_bool (served, "answered"))
    {
      list_once (self->result->not_compared, fails ? "tool_error" : "tool_result");
      return;
    }

  for (GStrv piece = pieces; *piece != NULL; piece++)
    judge (self, "tool_result", has_text (call, DW_FIELD_OUTPUT, *piece), call, *piece,
           call->fields[DW_FIELD_OUTPUT]);

  failed = (call->flags & DW_EVENT_ERROR) != 0;
  if (fails || failed)
    judge (self, "tool_error", fails == failed, call, states[fails], states[failed]);
}

static void
compare_step (Comparison *self, const DwJson *step, const DwJson *served)
{
  const char *reasoning = dw_json_string (step, "reasoning");
  const char *text = dw_json_string (step, "text");

  if (reasoning != NULL)
    expect_once (self, "reasoning", DW_EVENT_REASONING, DW_FIELD_TEXT, reasoning);
  if (text != NULL)
    expect_once (self, "reply", DW_EVENT_ASSISTANT, DW_FIELD_TEXT, text);
  if (dw_json_string (step, "command") != NULL)
    compare_call (self, step, served);
}

static gint64
sum_served (const DwJson *steps, const char *path)
{
  gint64 sum = 0;

  DW_JSON_FOREACH (step, steps)
    sum += dw_json_int (step, path);
  return sum;
}

static void
compare_tokens (Comparison *self, const DwJson *steps)
{
  const DwSession *session = dw_captured_session_get_session (self->captured);
  gboolean is_known = session != NULL && session->has_tokens;
  DwTokens read = is_known ? session->tokens : (DwTokens){ 0 };
  gboolean drops_reasoning = g_strv_contains (self->unstored, "tokens.reasoning");
  const struct
  {
    const char *part;
    gint64 count;
    gint64 unstored;
  } parts[] = {
    { "tokens.input", read.input, 0 },
    { "tokens.output", read.output, drops_reasoning ? sum_served (steps, "tokens.reasoning") : 0 },
    { "tokens.cache_read", read.cache_read, 0 },
    { "tokens.cache_write", read.cache_write, 0 },
  };

  if (drops_reasoning)
    list_once (self->result->not_compared, "tokens.reasoning");

  for (gsize i = 0; i < G_N_ELEMENTS (parts); i++)
    {
      gint64 served = sum_served (steps, parts[i].part) - parts[i].unstored;
      g_autofree char *expected = g_strdup_printf ("%" G_GINT64_FORMAT, served);
      g_autofree char *observed = g_strdup_printf ("%" G_GINT64_FORMAT, parts[i].count);

      judge (self, parts[i].part, served == parts[i].count, NULL, expected,
             is_known ? observed : NULL);
    }
}

DwReadback *
dw_captured_session_read_back (const DwCapturedSession *captured, const DwDriverRun *run,
                               const DwJson *script)
{
  const DwJson *served = dw_json_get (run->served, "steps");
  const DwMemorySession *loaded = captured->loaded;
  Comparison self = {
    .captured = captured,
    .events = loaded != NULL && loaded->reading->is_listed ? loaded->events : NULL,
    .unstored = dw_driver_get_recipe (captured->unit->agent, FALSE)->unstored,
    .result = dw_readback_new (),
  };
  guint position = 0;

  expect_once (&self, "prompt", DW_EVENT_USER, DW_FIELD_TEXT, run->prompt);
  DW_JSON_FOREACH (step, dw_json_get (script, "steps"))
    compare_step (&self, step, dw_json_element (served, position++));
  compare_tokens (&self, served);
  return self.result;
}
