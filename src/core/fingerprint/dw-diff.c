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
is_format_version (const Comparison *diff, const DwFact *fact)
{
  return fact->kind == DW_FACT_VALUE &&
         dw_rules_classify_values (diff->rules, fact->bucket, fact->key, FALSE) ==
             DW_VALUES_VERSION;
}

/* A loss is a finding even if it is old, or if the user accepted the change before it cost
 * anything. A row that a migration rewrote still names the build and the day that made it. */
static Novelty
get_novelty (const Comparison *diff, const DwFact *fact)
{
  if (fact != NULL && fact->lost.sessions > 0)
    return NEW;
  if (fact == NULL || !dw_baseline_lacks (diff->baseline, fact) ||
      (dw_fact_is_open (fact, diff->rules) && !is_format_version (diff, fact)))
    return KNOWN;
  if (diff->old_below == 0 || (fact->old_build >= diff->old_below && !fact->is_old))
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

  if (fact->lost.sessions > 0)
    return FALSE;
  if (fact->kind != DW_FACT_BUCKET)
    return get_novelty (diff, fact->owner) >= novelty;

  holder = fact->n_records == 0 ? dw_shapes_find_holder (diff->sample, fact->bucket) : NULL;
  return holder != NULL &&
         (get_novelty (diff, holder) >= novelty || has_new_type (diff, holder, "object") ||
          has_new_type (diff, holder, "array") || has_new_type (diff, holder, "object[]"));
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

static gboolean
is_rare (const DwFact *fact)
{
  return (fact->owner != NULL ? fact->owner : fact)->is_rare;
}

/* Which of an agent's formats the fact is of, as a bit: 1 for the first, 2 for "second_format". */
static guint
get_format (const Comparison *diff, const DwFact *fact)
{
  return dw_rules_find (diff->rules, "second_format", fact->bucket, NULL) != NULL ? 2 : 1;
}

/* The formats of which the sample has a common bucket; the first if it has none. */
static guint
get_sampled_formats (const Comparison *diff)
{
  guint formats = 0;

  for (guint i = 0; i < diff->baseline->shapes->facts->len; i++)
    {
      const DwFact *fact = diff->baseline->shapes->facts->pdata[i];

      if (fact->kind == DW_FACT_BUCKET && !is_rare (fact) &&
          dw_shapes_find_fact (diff->sample, fact) != NULL)
        formats |= get_format (diff, fact);
    }
  return MAX (formats, 1);
}

/* Rare buckets are left out, and so are those of a format that the sample is not in: a baseline
 * that learns more must not make a sample look thinner. */
static void
add_missing (DwDiff *self, const Comparison *diff)
{
  guint formats = get_sampled_formats (diff);

  for (guint i = 0; i < diff->baseline->shapes->facts->len; i++)
    {
      const DwFact *fact = diff->baseline->shapes->facts->pdata[i];
      gboolean is_seen;

      if (fact->kind > DW_FACT_KEY || is_rare (fact) || dw_fact_is_open (fact, diff->rules) ||
          (get_format (diff, fact) & formats) == 0)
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
  self->repairs = g_ptr_array_new_with_free_func ((GDestroyNotify) dw_repair_unref);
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
  self->lost = sample->lost;
  for (guint i = 0; i < sample->repairs->len; i++)
    g_ptr_array_add (self->repairs, dw_repair_ref (sample->repairs->pdata[i]));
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
  g_ptr_array_unref (self->repairs);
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
