#include "prebump/dw-readback.h"

#include "base/dw-text.h"

#include <string.h>

#define EXCERPT_LENGTH 200

typedef struct
{
  const DwCapturedSession *captured;
  const GPtrArray *events;
  const DwJson *recipe;
  JsonObject *json;
  GHashTable *findings; /* From a part's name to its finding, which the JSON owns. */
} Readback;

static void
list_once (Readback *self, const char *list, const char *part)
{
  dw_array_ensure_string (json_object_get_array_member (self->json, list), part);
}

static void
set_excerpt (JsonObject *finding, const char *key, const char *text)
{
  g_autofree char *excerpt = text != NULL ? dw_text_to_line (text, EXCERPT_LENGTH) : NULL;

  json_object_set_string_member (finding, key, excerpt);
}

/* One finding for each part, which shows its first difference and counts the rest. */
static void
add_finding (Readback *self, const char *part, const DwEvent *event, const char *expected,
             const char *observed)
{
  const DwSession *session = dw_captured_session_get_session (self->captured);
  JsonObject *finding = g_hash_table_lookup (self->findings, part);

  if (finding != NULL)
    {
      json_object_set_int_member (finding, "count",
                                  json_object_get_int_member (finding, "count") + 1);
      return;
    }

  finding = dw_array_add_object (json_object_get_array_member (self->json, "findings"));
  g_hash_table_insert (self->findings, (gpointer) part, finding);
  json_object_set_string_member (finding, "kind", "readback_mismatch");
  json_object_set_string_member (finding, "impact", "breaking");
  json_object_set_string_member (finding, "bucket", "readback");
  json_object_set_string_member (finding, "key", part);
  set_excerpt (finding, "expected", expected);
  set_excerpt (finding, "observed", observed);
  json_object_set_int_member (finding, "count", 1);
  json_object_set_int_member (finding, "sessions", 1);
  json_object_set_string_member (finding, "file", self->captured->path);
  json_object_set_int_member (finding, "line", event != NULL ? MAX (event->place.line, 1) : 1);
  dw_object_set_time (finding, "first_seen_utc", session != NULL ? session->updated_at : 0);
  json_object_set_string_member (finding, "first_seen_version",
                                 session != NULL ? session->writer_version : NULL);
}

/* A driver's "unstored" names the parts that its agent is known not to save. */
static void
judge (Readback *self, const char *part, gboolean agrees, const DwEvent *event,
       const char *expected, const char *observed)
{
  gboolean is_stored = !dw_json_contains (self->recipe, "unstored", part);

  list_once (self, is_stored ? "compared" : "not_compared", part);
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
expect_once (Readback *self, const char *part, DwEventKind kind, DwField field, const char *text)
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
compare_call (Readback *self, const DwJson *step, const DwJson *served)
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
      list_once (self, "not_compared", fails ? "tool_error" : "tool_result");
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
compare_step (Readback *self, const DwJson *step, const DwJson *served)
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
compare_tokens (Readback *self, const DwJson *steps)
{
  const DwSession *session = dw_captured_session_get_session (self->captured);
  gboolean is_known = session != NULL && session->has_tokens;
  DwTokens read = is_known ? session->tokens : (DwTokens){ 0 };
  gboolean drops_reasoning = dw_json_contains (self->recipe, "unstored", "tokens.reasoning");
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
    list_once (self, "not_compared", "tokens.reasoning");

  for (gsize i = 0; i < G_N_ELEMENTS (parts); i++)
    {
      gint64 served = sum_served (steps, parts[i].part) - parts[i].unstored;
      g_autofree char *expected = g_strdup_printf ("%" G_GINT64_FORMAT, served);
      g_autofree char *observed = g_strdup_printf ("%" G_GINT64_FORMAT, parts[i].count);

      judge (self, parts[i].part, served == parts[i].count, NULL, expected,
             is_known ? observed : NULL);
    }
}

JsonObject *
dw_readback_new (const DwCapturedSession *captured, const DwDriverRun *run, const DwJson *script)
{
  g_autoptr (GHashTable) findings = g_hash_table_new (g_str_hash, g_str_equal);
  const DwJson *served = dw_json_get (run->served, "steps");
  const DwMemorySession *loaded = captured->loaded;
  Readback self = {
    .captured = captured,
    .events = loaded != NULL && loaded->reading->is_listed ? loaded->events : NULL,
    .recipe = dw_json_get (dw_driver_get (captured->unit->agent), "stub"),
    .json = json_object_new (),
    .findings = findings,
  };
  guint position = 0;

  dw_object_add_array (self.json, "compared");
  dw_object_add_array (self.json, "not_compared");
  dw_object_add_array (self.json, "findings");

  expect_once (&self, "prompt", DW_EVENT_USER, DW_FIELD_TEXT, run->prompt);
  DW_JSON_FOREACH (step, dw_json_get (script, "steps"))
    compare_step (&self, step, dw_json_element (served, position++));
  compare_tokens (&self, served);

  json_object_set_boolean_member (self.json, "ok", g_hash_table_size (findings) == 0);
  return self.json;
}
