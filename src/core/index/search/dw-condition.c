#include "index/search/dw-condition.h"

#include "base/dw-time.h"
#include "index/search/dw-needle.h"
#include "index/storage/dw-usage-table.h"

#include <string.h>

typedef enum
{
  KEY_AGENT,
  KEY_PROJECT,
  KEY_BRANCH,
  KEY_MODEL,
  KEY_MACHINE,
  KEY_TAG, /* From here on, a session can satisfy several. */
  KEY_TOOL,
  KEY_FILE,
  KEY_IS,
  KEY_AFTER,
  KEY_BEFORE,
} Key;

typedef enum
{
  STATE_STARRED,
  STATE_ERROR,
  STATE_LIVE,
  STATE_KEPT,
  STATE_MISSING,
  STATE_SUBAGENT,
} State;

static const char *const keys[] = { "agent", "project", "branch", "model", "machine", "tag",
                                    "tool",  "file",    "is",     "after", "before",  NULL };
static const char *const states[] = { "starred", "error",    "live", "kept",
                                      "missing", "subagent", NULL };

struct DwCondition
{
  Key key;
  gboolean is_negated;
  DwNeedle *value;
  gint64 number; /* A time or a state. */
};

static int
find_name (const char *const *names, const char *name)
{
  for (int i = 0; names[i] != NULL; i++)
    if (g_ascii_strcasecmp (names[i], name) == 0)
      return i;
  return -1;
}

DwCondition *
dw_condition_new (const char *key, const char *value, gboolean is_negated)
{
  int position = find_name (keys, key);
  DwCondition self = { (Key) position, is_negated };
  g_autofree char *expanded = NULL;

  if (position == KEY_IS)
    self.number = find_name (states, value);
  else if (position == KEY_AFTER || position == KEY_BEFORE)
    self.number = dw_time_parse_bound (value, FALSE);

  if (position < 0 || self.number < 0 || (position >= KEY_AFTER && self.number == DW_TIME_UNKNOWN))
    return NULL;

  if ((position == KEY_PROJECT || position == KEY_FILE) && g_str_has_prefix (value, "~/"))
    expanded = g_build_filename (g_get_home_dir (), value + 2, NULL);
  self.value = dw_needle_new (expanded != NULL ? expanded : value, TRUE);
  return g_memdup2 (&self, sizeof self);
}

void
dw_condition_free (DwCondition *self)
{
  dw_needle_free (self->value);
  g_free (self);
}

void
dw_filter_context_clear (DwFilterContext *self)
{
  g_clear_pointer (&self->live, dw_live_snapshot_free);
}

static gboolean
fits (const DwCondition *self, const char *text, gboolean as_whole)
{
  g_autofree char *valid = text != NULL ? g_utf8_make_valid (text, -1) : NULL;
  gsize start;
  gsize end;

  return valid != NULL && dw_needle_find (self->value, valid, strlen (valid), 0, &start, &end) &&
         (!as_whole || (start == 0 && valid[end] == '\0'));
}

static gboolean
fits_any (const DwCondition *self, GStrv texts, gboolean as_whole)
{
  for (; texts != NULL && *texts != NULL; texts++)
    if (fits (self, *texts, as_whole))
      return TRUE;
  return FALSE;
}

static gboolean
is_in_state (State state, const DwSession *session, DwFilterContext *context)
{
  if (state == STATE_LIVE && context->live == NULL)
    context->live = dw_live_snapshot_take (context->index->context->config);

  switch (state)
    {
    case STATE_STARRED:
      return session->starred;
    case STATE_ERROR:
      return session->n_errors > 0;
    case STATE_LIVE:
      return dw_live_snapshot_get (context->live, session, dw_time_now ()) >= DW_LIVENESS_LIVE;
    case STATE_KEPT:
      return session->kept;
    case STATE_MISSING:
      return session->missing;
    default:
      return session->parent_id != NULL;
    }
}

static gboolean
is_by_agent (const DwCondition *self, const DwSession *session, const DwContext *context)
{
  const DwAgent *agent = dw_context_find_agent (context, self->value->text);

  return agent != NULL &&
         (agent->key == session->agent || g_strcmp0 (agent->key, session->orchestrator) == 0);
}

static void
note_model_cb (gint64 row, const DwUsage *usage, gpointer models)
{
  if (!g_ptr_array_find (models, usage->model, NULL))
    g_ptr_array_add (models, (gpointer) usage->model);
}

/* The session has only its last model, and the ledger the earlier ones. */
static gboolean
has_model (const DwCondition *self, const DwSession *session, DwIndex *index)
{
  g_autoptr (GPtrArray) models = g_ptr_array_new ();

  if (fits (self, session->model, FALSE))
    return TRUE;

  dw_usage_table_foreach (index, session->row, note_model_cb, models);
  for (guint i = 0; i < models->len; i++)
    if (fits (self, models->pdata[i], FALSE))
      return TRUE;
  return FALSE;
}

static gboolean
is_true (const DwCondition *self, const DwSession *session, DwFilterContext *context)
{
  switch (self->key)
    {
    case KEY_AGENT:
      return is_by_agent (self, session, context->index->context);
    case KEY_PROJECT:
      return fits (self, session->project, FALSE) || fits (self, session->cwd, FALSE);
    case KEY_BRANCH:
      return fits (self, session->branch, FALSE);
    case KEY_MODEL:
      return has_model (self, session, context->index);
    case KEY_MACHINE:
      return fits (self, session->machine != NULL ? session->machine : "local", TRUE);
    case KEY_TAG:
      return fits_any (self, session->tags, TRUE);
    case KEY_TOOL:
      return fits_any (self, session->tools, FALSE);
    case KEY_FILE:
      return fits_any (self, session->edited_files, FALSE);
    case KEY_IS:
      return is_in_state ((State) self->number, session, context);
    case KEY_AFTER:
      return session->updated_at >= self->number;
    default:
      return (session->started_at != DW_TIME_UNKNOWN ? session->started_at : session->updated_at) <
             self->number;
    }
}

gboolean
dw_conditions_hold (GPtrArray *conditions, const DwSession *session, DwFilterContext *context)
{
  guint asked = 0;
  guint satisfied = 0;

  for (guint i = 0; i < conditions->len; i++)
    {
      const DwCondition *condition = conditions->pdata[i];
      gboolean holds = !is_true (condition, session, context) != !condition->is_negated;

      if (condition->key < KEY_TAG && !condition->is_negated)
        {
          asked |= 1U << condition->key;
          satisfied |= (guint) holds << condition->key;
        }
      else if (!holds)
        return FALSE;
    }
  return asked == satisfied;
}
