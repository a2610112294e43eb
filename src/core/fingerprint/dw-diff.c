#include "fingerprint/dw-diff.h"

#include "fingerprint/dw-rules.h"

/* For each of the two lists. The rest are only counted. */
#define MAX_FINDINGS 200

typedef enum
{
  KNOWN,
  BASELINE_GAP,
  NEW,
} Novelty;

typedef struct
{
  const DwJson *rules;
  const DwShapes *sample;
  const DwBaseline *baseline;
  guint64 old_below;
} Comparison;

static gboolean
is_data (const char *name)
{
  return g_strcmp0 (name, DW_DATA_NAME) == 0;
}

static gboolean
is_element_type (const char *type)
{
  return g_str_has_suffix (type, "[]");
}

/* A key known only as null accepts any scalar, and an array known only as empty any element. */
static gboolean
is_new_type (const DwFact *known_key, const char *type)
{
  gboolean is_element = is_element_type (type);

  if (g_str_equal (type, "null"))
    return FALSE;

  for (guint i = 0; i < known_key->members->len; i++)
    {
      const DwFact *known = known_key->members->pdata[i];

      if (known->kind == DW_FACT_TYPE && !g_str_equal (known->detail, "null") &&
          is_element == is_element_type (known->detail))
        return TRUE;
    }
  return g_str_equal (type, "object") || g_str_equal (type, "array");
}

/* A map that was empty, and now holds paths or ids. */
static gboolean
holds_only_data (const DwFact *bucket)
{
  return bucket->n_records == 0 && bucket->members->len == 1 &&
         is_data (((const DwFact *) bucket->members->pdata[0])->key);
}

gboolean
dw_diff_is_unknown (const DwBaseline *baseline, const DwFact *fact)
{
  const DwFact *known_key;

  if (dw_shapes_find_fact (baseline->shapes, fact) != NULL || is_data (fact->key) ||
      is_data (fact->detail))
    return FALSE;
  if (fact->kind == DW_FACT_BUCKET)
    return !holds_only_data (fact);
  if (fact->kind != DW_FACT_TYPE)
    return TRUE;

  known_key = dw_shapes_find_fact (baseline->shapes, fact->owner);
  return known_key != NULL && is_new_type (known_key, fact->detail);
}

static gboolean
is_open (const Comparison *diff, const DwFact *fact)
{
  return fact->kind < DW_FACT_MISSING &&
         dw_rules_find (diff->rules, "open", fact->bucket, NULL) != NULL;
}

static Novelty
get_novelty (const Comparison *diff, const DwFact *fact)
{
  gboolean can_be_old = fact != NULL && fact->kind < DW_FACT_MISSING && fact->kind != DW_FACT_TYPE;

  if (fact == NULL || !dw_diff_is_unknown (diff->baseline, fact))
    return KNOWN;
  if (fact->kind == DW_FACT_VALUE &&
      dw_rules_classify_values (diff->rules, fact->bucket, fact->key, FALSE) == DW_VALUES_VERSION)
    return NEW;
  if (is_open (diff, fact))
    return KNOWN;
  if (!can_be_old || fact->old_build >= diff->old_below)
    return NEW;
  return dw_rules_find (diff->rules, "migrated", fact->bucket, NULL) != NULL ? NEW : BASELINE_GAP;
}

static gboolean
has_new_type (const Comparison *diff, const DwFact *key, const char *type)
{
  return get_novelty (
             diff, dw_shapes_find (diff->sample, DW_FACT_TYPE, key->bucket, key->key, type)) == NEW;
}

/* One change is one finding: all that lies inside something new is part of it. */
static gboolean
is_implied (const Comparison *diff, const DwFact *fact, Novelty novelty)
{
  const DwFact *holder;

  if (fact->kind != DW_FACT_BUCKET)
    return get_novelty (diff, fact->owner) >= novelty;

  holder = fact->n_records == 0 ? dw_shapes_find_holder (diff->sample, fact->bucket) : NULL;
  return holder != NULL &&
         (get_novelty (diff, holder) >= novelty || has_new_type (diff, holder, "object") ||
          has_new_type (diff, holder, "array") || has_new_type (diff, holder, "object[]"));
}

gboolean
dw_diff_is_finding (const DwJson *rules, const DwShapes *sample, const DwBaseline *baseline,
                    const DwFact *fact)
{
  const Comparison diff = { rules, sample, baseline, 0 };

  return get_novelty (&diff, fact) == NEW && !is_implied (&diff, fact, NEW);
}

static int
compare_findings (gconstpointer a, gconstpointer b)
{
  return dw_finding_compare (*(DwFinding *const *) a, *(DwFinding *const *) b);
}

/* Returns the number that did not fit. */
static guint
add_findings (const Comparison *diff, Novelty novelty, GPtrArray *found)
{
  guint n_omitted;

  for (guint i = 0; i < diff->sample->facts->len; i++)
    {
      const DwFact *fact = diff->sample->facts->pdata[i];

      if (get_novelty (diff, fact) == novelty && !is_implied (diff, fact, novelty))
        g_ptr_array_add (found, dw_finding_new_for_fact (diff->rules, diff->baseline, fact));
    }

  g_ptr_array_sort (found, compare_findings);
  n_omitted = found->len - MIN (found->len, MAX_FINDINGS);
  g_ptr_array_set_size (found, (int) (found->len - n_omitted));
  return n_omitted;
}

static int
compare_names (gconstpointer left, gconstpointer right)
{
  const DwShapeName *a = left;
  const DwShapeName *b = right;
  int order = strcmp (a->bucket, b->bucket);

  return order != 0 ? order : g_strcmp0 (a->key, b->key);
}

static void
add_name (GArray *names, const DwFact *fact)
{
  DwShapeName name = { g_strdup (fact->bucket), g_strdup (fact->key) };

  g_array_append_val (names, name);
}

static void
add_unknown (DwDiff *self, const Comparison *diff)
{
  for (guint i = 0; i < diff->sample->facts->len; i++)
    {
      const DwFact *fact = diff->sample->facts->pdata[i];

      self->n_records += (gint64) fact->n_records;
      if (fact->kind <= DW_FACT_KEY &&
          get_novelty (diff, is_data (fact->key) ? fact->owner : fact) == NEW)
        add_name (self->unknown, fact);
    }
  g_array_sort (self->unknown, compare_names);
}

/* Rare buckets are left out: a baseline that learns more must not make a sample look thinner. */
static void
add_missing (DwDiff *self, const Comparison *diff)
{
  for (guint i = 0; i < diff->baseline->shapes->facts->len; i++)
    {
      const DwFact *fact = diff->baseline->shapes->facts->pdata[i];
      gboolean is_seen;

      if (fact->kind > DW_FACT_KEY || (fact->owner != NULL ? fact->owner : fact)->is_rare ||
          is_open (diff, fact))
        continue;

      is_seen = dw_shapes_find_fact (diff->sample, fact) != NULL;
      if (!is_seen)
        add_name (self->missing, fact);
      self->n_common_buckets += fact->kind == DW_FACT_BUCKET;
      self->n_seen_buckets += fact->kind == DW_FACT_BUCKET && is_seen;
    }
  g_array_sort (self->missing, compare_names);
}

static void
name_clear (gpointer data)
{
  DwShapeName *name = data;

  g_free (name->bucket);
  g_free (name->key);
}

DwDiff *
dw_diff_new_empty (void)
{
  DwDiff *self = g_new0 (DwDiff, 1);

  self->findings = dw_finding_array_new ();
  self->baseline_gaps = dw_finding_array_new ();
  self->unknown = g_array_new (FALSE, FALSE, sizeof (DwShapeName));
  self->missing = g_array_new (FALSE, FALSE, sizeof (DwShapeName));
  g_array_set_clear_func (self->unknown, name_clear);
  g_array_set_clear_func (self->missing, name_clear);
  return self;
}

DwDiff *
dw_diff_new (const DwJson *rules, const DwShapes *sample, const DwBaseline *baseline,
             guint64 old_below)
{
  const Comparison diff = { rules, sample, baseline, old_below };
  DwDiff *self;

  g_return_val_if_fail (sample != NULL, NULL);
  g_return_val_if_fail (baseline != NULL, NULL);

  self = dw_diff_new_empty ();
  add_unknown (self, &diff);
  add_missing (self, &diff);
  self->n_omitted_findings = add_findings (&diff, NEW, self->findings);
  self->n_omitted_gaps = add_findings (&diff, BASELINE_GAP, self->baseline_gaps);
  return self;
}

void
dw_diff_free (DwDiff *self)
{
  g_ptr_array_unref (self->findings);
  g_ptr_array_unref (self->baseline_gaps);
  g_array_unref (self->unknown);
  g_array_unref (self->missing);
  g_free (self);
}

gboolean
dw_diff_matches (const DwDiff *self)
{
  g_return_val_if_fail (self != NULL, FALSE);
  return self->findings->len == 0;
}
