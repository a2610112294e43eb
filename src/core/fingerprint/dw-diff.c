#include "fingerprint/dw-diff.h"

#include "fingerprint/dw-finding.h"
#include "fingerprint/dw-rules.h"

/* For each of the two lists. The rest are only counted. */
#define MAX_FINDINGS 200

typedef enum
{
  KNOWN,
  OLD_NEWS,
  NEW,
} Novelty;

typedef struct
{
  const DwJson *rules;
  const DwShapes *sample;
  const DwBaseline *baseline;
  guint64 old_below;
} Diff;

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
is_open (const Diff *diff, const DwFact *fact)
{
  return fact->kind < DW_FACT_MISSING &&
         dw_rules_find (diff->rules, "open", fact->bucket, NULL) != NULL;
}

static Novelty
get_novelty (const Diff *diff, const DwFact *fact)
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
  return dw_rules_find (diff->rules, "migrated", fact->bucket, NULL) != NULL ? NEW : OLD_NEWS;
}

static gboolean
has_new_type (const Diff *diff, const DwFact *key, const char *type)
{
  return get_novelty (
             diff, dw_shapes_find (diff->sample, DW_FACT_TYPE, key->bucket, key->key, type)) == NEW;
}

/* One change is one finding: all that lies inside something new is part of it. */
static gboolean
is_implied (const Diff *diff, const DwFact *fact, Novelty novelty)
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
  const Diff diff = { rules, sample, baseline, 0 };

  return get_novelty (&diff, fact) == NEW && !is_implied (&diff, fact, NEW);
}

static int
compare_findings (gconstpointer a, gconstpointer b)
{
  return dw_finding_compare (*(JsonObject *const *) a, *(JsonObject *const *) b);
}

static void
add_findings (const Diff *diff, Novelty novelty, JsonObject *object, const char *name)
{
  g_autoptr (GPtrArray) found = g_ptr_array_new_with_free_func ((GDestroyNotify) json_object_unref);
  g_autofree char *omitted = g_strconcat (name, "_omitted", NULL);
  JsonArray *list = dw_object_add_array (object, name);

  for (guint i = 0; i < diff->sample->facts->len; i++)
    {
      const DwFact *fact = diff->sample->facts->pdata[i];

      if (get_novelty (diff, fact) == novelty && !is_implied (diff, fact, novelty))
        g_ptr_array_add (found, dw_finding_new (diff->rules, diff->baseline, fact));
    }

  g_ptr_array_sort (found, compare_findings);
  for (guint i = 0; i < MIN (found->len, MAX_FINDINGS); i++)
    json_array_add_object_element (list, json_object_ref (found->pdata[i]));
  if (found->len > MAX_FINDINGS)
    json_object_set_int_member (object, omitted, found->len - MAX_FINDINGS);
}

static int
compare_facts (gconstpointer left, gconstpointer right)
{
  const DwFact *a = *(const DwFact *const *) left;
  const DwFact *b = *(const DwFact *const *) right;
  int order = strcmp (a->bucket, b->bucket);

  return order != 0 ? order : g_strcmp0 (a->key, b->key);
}

/* Writes buckets to the array @types_name and keys to the map @keys_name. */
static void
add_names (JsonObject *object, GPtrArray *facts, const char *types_name, const char *keys_name)
{
  JsonArray *types = dw_object_add_array (object, types_name);
  JsonObject *keys = dw_object_add_object (object, keys_name);

  g_ptr_array_sort (facts, compare_facts);
  for (guint i = 0; i < facts->len; i++)
    {
      const DwFact *fact = facts->pdata[i];

      if (fact->kind == DW_FACT_BUCKET)
        json_array_add_string_element (types, fact->bucket);
      else if (json_object_has_member (keys, fact->bucket))
        json_array_add_string_element (json_object_get_array_member (keys, fact->bucket),
                                       fact->key);
      else
        json_array_add_string_element (dw_object_add_array (keys, fact->bucket), fact->key);
    }
}

static gboolean
add_unknown (const Diff *diff, JsonObject *object)
{
  g_autoptr (GPtrArray) unknown = g_ptr_array_new ();
  guint64 n_events = 0;

  for (guint i = 0; i < diff->sample->facts->len; i++)
    {
      DwFact *fact = diff->sample->facts->pdata[i];

      n_events += fact->n_records;
      if (fact->kind <= DW_FACT_KEY &&
          get_novelty (diff, is_data (fact->key) ? fact->owner : fact) == NEW)
        g_ptr_array_add (unknown, fact);
    }

  add_names (object, unknown, "unknown_types", "unknown_keys");
  json_object_set_int_member (object, "observed_event_count", (gint64) n_events);
  json_object_set_boolean_member (object, "unknown_only_is_empty", unknown->len == 0);
  return unknown->len > 0;
}

/* Rare buckets are left out: a baseline that learns more must not make a sample look thinner. */
static gboolean
add_missing (const Diff *diff, JsonObject *object)
{
  g_autoptr (GPtrArray) missing = g_ptr_array_new ();
  guint n_common = 0;
  guint n_seen = 0;

  for (guint i = 0; i < diff->baseline->shapes->facts->len; i++)
    {
      DwFact *fact = diff->baseline->shapes->facts->pdata[i];
      gboolean is_seen;

      if (fact->kind > DW_FACT_KEY || (fact->owner != NULL ? fact->owner : fact)->is_rare ||
          is_open (diff, fact))
        continue;

      is_seen = dw_shapes_find_fact (diff->sample, fact) != NULL;
      if (!is_seen)
        g_ptr_array_add (missing, fact);
      n_common += fact->kind == DW_FACT_BUCKET;
      n_seen += fact->kind == DW_FACT_BUCKET && is_seen;
    }

  add_names (object, missing, "missing_types", "missing_keys");
  json_object_set_int_member (object, "baseline_type_count", n_common);
  json_object_set_int_member (object, "observed_baseline_type_count", n_seen);
  if (n_common > 0)
    json_object_set_double_member (object, "coverage_ratio", (double) n_seen / n_common);
  else
    json_object_set_null_member (object, "coverage_ratio");
  return missing->len > 0;
}

JsonObject *
dw_diff_new (const DwJson *rules, const DwShapes *sample, const DwBaseline *baseline,
             guint64 old_below)
{
  const Diff diff = { rules, sample, baseline, old_below };
  JsonObject *object = json_object_new ();
  gboolean has_unknown = add_unknown (&diff, object);
  gboolean has_missing = add_missing (&diff, object);

  json_object_set_boolean_member (object, "is_empty", !has_unknown && !has_missing);
  add_findings (&diff, NEW, object, "findings");
  add_findings (&diff, OLD_NEWS, object, "baseline_gaps");
  return object;
}

void
dw_diff_add_finding (JsonObject *diff, JsonObject *finding)
{
  json_array_add_object_element (json_object_get_array_member (diff, "findings"), finding);
}

gboolean
dw_diff_matches (JsonObject *diff)
{
  return json_array_get_length (json_object_get_array_member (diff, "findings")) == 0;
}

gboolean
dw_diff_is_breaking (JsonObject *diff)
{
  JsonArray *findings = json_object_get_array_member (diff, "findings");

  for (guint i = 0; i < json_array_get_length (findings); i++)
    if (dw_finding_is_breaking (json_array_get_object_element (findings, i)))
      return TRUE;
  return FALSE;
}
