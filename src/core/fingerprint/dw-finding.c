#include "fingerprint/dw-finding.h"

#include "base/dw-version.h"
#include "fingerprint/dw-rules.h"

#include <string.h>

static DwValues
classify (const DwJson *rules, const DwFact *fact)
{
  return dw_rules_classify_values (rules, fact->bucket, fact->key, FALSE);
}

static DwFindingKind
get_kind (const DwJson *rules, const DwFact *fact)
{
  static const DwFindingKind kinds[] = {
    [DW_FACT_BUCKET] = DW_FINDING_UNKNOWN_TYPE,
    [DW_FACT_KEY] = DW_FINDING_UNKNOWN_KEY,
    [DW_FACT_TYPE] = DW_FINDING_TYPE_CHANGED,
    [DW_FACT_VALUE] = DW_FINDING_UNKNOWN_VALUE,
    [DW_FACT_MISSING] = DW_FINDING_REQUIRED_KEY_MISSING,
    [DW_FACT_SHORTFALL] = DW_FINDING_YIELD_DROPPED,
    [DW_FACT_UNPARSEABLE] = DW_FINDING_UNPARSEABLE,
  };

  if (fact->kind == DW_FACT_VALUE && classify (rules, fact) == DW_VALUES_VERSION)
    return DW_FINDING_FORMAT_VERSION_CHANGED;
  return kinds[fact->kind];
}

/* Only the keys of a nested bucket are counted, and its commonest is in nearly every object. */
static guint64
get_count (const DwFact *fact)
{
  guint64 count = MAX (fact->count, 1);

  for (guint i = 0; fact->kind == DW_FACT_BUCKET && i < fact->members->len; i++)
    count = MAX (count, ((const DwFact *) fact->members->pdata[i])->count);
  return count;
}

static void
add_change (DwFinding *self, const DwBaseline *baseline, const DwFact *fact)
{
  if (fact->kind == DW_FACT_TYPE || fact->kind == DW_FACT_VALUE)
    {
      g_autoptr (GPtrArray) known =
          dw_fact_list_members (dw_shapes_find_fact (baseline->shapes, fact->owner), fact->kind);

      self->expected = g_strdupv ((GStrv) known->pdata);
      self->observed = g_strdup (fact->detail);
    }
  else if (fact->kind == DW_FACT_KEY)
    {
      g_autoptr (GPtrArray) types = dw_fact_list_members (fact, DW_FACT_TYPE);

      self->observed = g_strjoinv (" ", (GStrv) types->pdata);
    }
  else if (fact->kind == DW_FACT_SHORTFALL)
    self->observed = g_strdup (fact->detail);
  else if (fact->detail != NULL)
    self->condition = g_strdup (fact->detail);
  else
    self->cause = g_strdup (fact->cause);
}

DwFinding *
dw_finding_new (DwFindingKind kind, DwImpact impact)
{
  DwFinding *self = g_atomic_rc_box_new0 (DwFinding);

  self->kind = kind;
  self->impact = impact;
  return self;
}

DwFinding *
dw_finding_new_for_fact (const DwJson *rules, const DwBaseline *baseline, const DwFact *fact)
{
  DwFinding *self;

  g_return_val_if_fail (baseline != NULL, NULL);
  g_return_val_if_fail (fact != NULL, NULL);

  self = dw_finding_new (get_kind (rules, fact),
                         fact->lost.sessions > 0 ? DW_IMPACT_BREAKING : DW_IMPACT_ADDITIVE);
  self->lost = fact->lost;
  self->repair = fact->repair != NULL ? dw_repair_ref (fact->repair) : NULL;
  self->bucket = g_strdup (fact->bucket);
  self->key = g_strdup (fact->key);
  add_change (self, baseline, fact);
  self->count = (gint64) get_count (fact);
  self->n_sessions = MAX (fact->n_sessions, 1);
  self->session_id = g_strdup (fact->session_id);
  self->file = g_strdup (fact->file);
  self->stream = g_strdup (fact->stream);
  self->line = fact->line;
  self->first_seen_at = fact->time;
  self->first_seen_version = dw_version_unpack (fact->first_build);
  return self;
}

DwFinding *
dw_finding_ref (DwFinding *self)
{
  return g_atomic_rc_box_acquire (self);
}

static void
finding_clear (gpointer data)
{
  DwFinding *self = data;

  g_clear_pointer (&self->repair, dw_repair_unref);
  g_free (self->bucket);
  g_free (self->key);
  g_strfreev (self->expected);
  g_free (self->observed);
  g_free (self->condition);
  g_free (self->cause);
  g_free (self->session_id);
  g_free (self->file);
  g_free (self->stream);
  g_free (self->first_seen_version);
}

void
dw_finding_unref (DwFinding *self)
{
  g_atomic_rc_box_release_full (self, finding_clear);
}

int
dw_finding_compare (const DwFinding *a, const DwFinding *b)
{
  const char *const pairs[][2] = {
    { a->bucket, b->bucket },
    { a->key, b->key },
    { dw_finding_kind_to_string (a->kind), dw_finding_kind_to_string (b->kind) },
    { a->observed, b->observed },
    { a->condition, b->condition },
  };
  int order = (int) b->impact - (int) a->impact;

  for (guint i = 0; i < G_N_ELEMENTS (pairs) && order == 0; i++)
    order = g_strcmp0 (pairs[i][0], pairs[i][1]);
  return order;
}

GPtrArray *
dw_finding_array_new (void)
{
  return g_ptr_array_new_with_free_func ((GDestroyNotify) dw_finding_unref);
}

guint
dw_finding_array_count_breaking (const GPtrArray *findings)
{
  guint count = 0;

  g_return_val_if_fail (findings != NULL, 0);

  for (guint i = 0; i < findings->len; i++)
    count += ((const DwFinding *) findings->pdata[i])->impact == DW_IMPACT_BREAKING;
  return count;
}

gboolean
dw_finding_array_has_breaking (const GPtrArray *findings)
{
  return dw_finding_array_count_breaking (findings) > 0;
}

const char *
dw_finding_kind_to_string (DwFindingKind kind)
{
  static const char *const codes[] = {
    [DW_FINDING_UNKNOWN_TYPE] = "unknown_type",
    [DW_FINDING_UNKNOWN_KEY] = "unknown_key",
    [DW_FINDING_UNKNOWN_VALUE] = "unknown_value",
    [DW_FINDING_TYPE_CHANGED] = "type_changed",
    [DW_FINDING_FORMAT_VERSION_CHANGED] = "format_version_changed",
    [DW_FINDING_REQUIRED_KEY_MISSING] = "required_key_missing",
    [DW_FINDING_YIELD_DROPPED] = "yield_dropped",
    [DW_FINDING_UNPARSEABLE] = "unparseable",
    [DW_FINDING_READBACK_MISMATCH] = "readback_mismatch",
  };

  g_return_val_if_fail (kind < DW_N_FINDING_KINDS, NULL);
  return codes[kind];
}

const char *
dw_impact_to_string (DwImpact impact)
{
  return impact == DW_IMPACT_BREAKING ? "breaking" : "additive";
}
