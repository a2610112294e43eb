#include "fingerprint/dw-yield.h"

#include <string.h>

static const char *const kind_names[DW_N_YIELD_KINDS] = {
  "prompts", "replies", "reasoning", "calls", "results", "arguments",  "notes",
  "times",   "folder",  "model",     "input", "output",  "cache_read", "cache_write",
};

DwModelYield *
dw_yield_get_model (DwYield *self, const char *model)
{
  DwModelYield added = { g_intern_string (model != NULL ? model : "") };

  for (guint i = 0; i < self->models->len; i++)
    if (g_array_index (self->models, DwModelYield, i).model == added.model)
      return &g_array_index (self->models, DwModelYield, i);

  g_array_append_val (self->models, added);
  return &g_array_index (self->models, DwModelYield, self->models->len - 1);
}

DwYieldSet
dw_yield_get_shortfall (const DwYield *self)
{
  const guint64 *counts = self->counts;
  guint64 n_turns = counts[DW_YIELD_PROMPTS] + counts[DW_YIELD_REPLIES] +
                    counts[DW_YIELD_REASONING] + counts[DW_YIELD_CALLS];
  DwYieldSet shortfall = 0;

  for (DwYieldKind kind = 0; kind < DW_N_YIELD_KINDS; kind++)
    if (kind == DW_YIELD_TIMES     ? counts[kind] < n_turns
        : kind == DW_YIELD_RESULTS ? counts[kind] * 2 <= counts[DW_YIELD_CALLS]
                                   : counts[kind] == 0)
      shortfall |= DW_YIELD_BIT (kind);

  if (counts[DW_YIELD_CALLS] == 0)
    shortfall &= ~(DW_YIELD_BIT (DW_YIELD_RESULTS) | DW_YIELD_BIT (DW_YIELD_ARGUMENTS));
  return shortfall;
}

DwYieldKind
dw_yield_kind_for_event (DwEventKind kind)
{
  static const DwYieldKind kinds[] = {
    [DW_EVENT_USER] = DW_YIELD_PROMPTS,
    [DW_EVENT_ASSISTANT] = DW_YIELD_REPLIES,
    [DW_EVENT_REASONING] = DW_YIELD_REASONING,
    [DW_EVENT_TOOL] = DW_YIELD_CALLS,
  };

  if (kind < G_N_ELEMENTS (kinds))
    return kinds[kind];
  return kind < DW_EVENT_CONTEXT ? DW_YIELD_NOTES : DW_N_YIELD_KINDS;
}

const char *
dw_yield_kind_to_string (DwYieldKind kind)
{
  g_return_val_if_fail (kind < DW_N_YIELD_KINDS, NULL);
  return kind_names[kind];
}

void
dw_loss_add (DwLoss *self, const DwLoss *other)
{
  self->sessions += other->sessions;
  self->events += other->events;
  self->tokens += other->tokens;
  self->is_estimate |= other->is_estimate;
  for (guint i = 0; i < G_N_ELEMENTS (self->kinds); i++)
    self->kinds[i] += other->kinds[i];
}

void
dw_loss_unite (DwLoss *self, const DwLoss *other)
{
  if (other->tokens > self->tokens)
    self->is_estimate = other->is_estimate;
  self->sessions = MAX (self->sessions, other->sessions);
  self->events = MAX (self->events, other->events);
  self->tokens = MAX (self->tokens, other->tokens);
  for (guint i = 0; i < G_N_ELEMENTS (self->kinds); i++)
    self->kinds[i] = MAX (self->kinds[i], other->kinds[i]);
}

void
dw_loss_write_json (const DwLoss *self, JsonObject *object, const char *key)
{
  g_autofree char *detail_key = g_strconcat (key, "_detail", NULL);
  JsonObject *figures = dw_object_add_object (object, key);
  JsonObject *detail = dw_object_add_object (object, detail_key);

  json_object_set_int_member (figures, "sessions", (gint64) self->sessions);
  json_object_set_int_member (figures, "events", (gint64) self->events);
  json_object_set_int_member (figures, "tokens", (gint64) self->tokens);
  for (guint i = 0; i < G_N_ELEMENTS (self->kinds); i++)
    if (self->kinds[i] > 0)
      json_object_set_int_member (detail, kind_names[i], (gint64) self->kinds[i]);
  if (self->is_estimate)
    json_object_set_boolean_member (detail, "tokens_estimated", TRUE);
}

static guint64
read_figure (const DwJson *object, const char *key)
{
  return (guint64) MAX (dw_json_int (object, key), 0);
}

DwLoss
dw_loss_read_json (const DwJson *object, const char *key)
{
  g_autofree char *detail_key = g_strconcat (key, "_detail", NULL);
  const DwJson *figures = dw_json_member (object, key);
  const DwJson *detail = dw_json_member (object, detail_key);
  DwLoss loss = {
    .sessions = read_figure (figures, "sessions"),
    .events = read_figure (figures, "events"),
    .tokens = read_figure (figures, "tokens"),
    .is_estimate = dw_json_bool (detail, "tokens_estimated"),
  };

  for (guint i = 0; i < G_N_ELEMENTS (loss.kinds); i++)
    loss.kinds[i] = read_figure (detail, kind_names[i]);
  return loss;
}

DwYieldSet
dw_profile_read_yields (const DwJson *names)
{
  DwYieldSet yields = 0;

  for (const char *at = dw_json_string (names, NULL); at != NULL && *at != '\0';)
    {
      gsize length = strcspn (at, " ");

      for (DwYieldKind kind = 0; kind < DW_N_YIELD_KINDS; kind++)
        if (strncmp (at, kind_names[kind], length) == 0 && kind_names[kind][length] == '\0')
          yields |= DW_YIELD_BIT (kind);
      at += length + (at[length] == ' ');
    }
  return yields;
}

DwYieldSet
dw_profile_get_use (const DwJson *profile, const char *bucket, const char *key)
{
  const DwJson *keys = dw_json_member (dw_json_member (profile, "uses"), bucket);
  DwYieldSet yields = 0;

  if (key != NULL)
    return dw_profile_read_yields (dw_json_member (keys, key));

  DW_JSON_FOREACH (used, keys)
    yields |= dw_profile_read_yields (used);
  return yields;
}

const DwJson *
dw_profile_get_needs (const DwJson *profile, const char *scope)
{
  const DwJson *needs = dw_json_member (dw_json_member (profile, "needs"), scope);

  return dw_json_is (needs, DW_JSON_OBJECT) ? needs : NULL;
}

DwYieldSet
dw_profile_get_normal (const DwJson *profile, const char *layout)
{
  return dw_profile_read_yields (dw_json_member (dw_json_member (profile, "normal"), layout));
}
