/* Derives data/profiles/KEY.json from the fixtures, and fails if the file differs. For each key
 * that a reader looks up, it reads the session again without that key, and notes which yields fell.
 * To renew the files:
 *
 *   DW_TEST_RENEW=1 build-aux/test profiles
 */
#include "check/loss/dw-outcome.h"
#include "fingerprint/dw-rules.h"
#include "support/dw-test.h"
#include "json/dw-bundle.h"

#include <string.h>

#define RENEW "DW_TEST_RENEW=1 build-aux/test profiles"

/* A session that lacks one of these is not whole. It may well have no reasoning or calls. */
#define ESSENTIAL                                                                                  \
  (DW_YIELD_BIT (DW_YIELD_PROMPTS) | DW_YIELD_BIT (DW_YIELD_REPLIES) | DETAILS |                   \
   DW_YIELD_BIT (DW_YIELD_INPUT) | DW_YIELD_BIT (DW_YIELD_OUTPUT))
#define DETAILS                                                                                    \
  (DW_YIELD_BIT (DW_YIELD_TIMES) | DW_YIELD_BIT (DW_YIELD_FOLDER) | DW_YIELD_BIT (DW_YIELD_MODEL))

/* Times, folders and tokens are optional in many formats, and a few fixtures cannot show that. */
#define MIN_SESSIONS 8

/* A bucket, or the objects of one kind in it. */
typedef struct
{
  char *name;
  gboolean is_bucket;
  guint n_sessions;
  GHashTable *keys; /* Key, by name. */
} Scope;

typedef struct
{
  guint n_sessions;
  DwYieldSet yields;
} Key;

/* Walks the records of one session. It lists its scopes and their keys, or removes one key. */
typedef struct
{
  const DwJson *rules;
  GHashTable *seen; /* A set of keys for each scope. */
  const char *scope;
  const char *key;
  GPtrArray *removed;
} Walk;

static void
scope_free (gpointer data)
{
  Scope *scope = data;

  g_hash_table_unref (scope->keys);
  g_free (scope->name);
  g_free (scope);
}

static GHashTable *
set_new (void)
{
  return g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL);
}

static void
visit_scope (Walk *walk, const char *scope, const DwJson *object)
{
  GHashTable *keys;

  if (walk->seen == NULL)
    {
      if (g_str_equal (scope, walk->scope) && dw_json_member (object, walk->key) != NULL)
        g_ptr_array_add (walk->removed, (gpointer) dw_json_member (object, walk->key));
      return;
    }

  keys = g_hash_table_lookup (walk->seen, scope);
  if (keys == NULL)
    g_hash_table_insert (walk->seen, g_strdup (scope), keys = set_new ());
  DW_JSON_FOREACH (member, object)
    g_hash_table_add (keys, g_strdup (member->key));
}

/* Whether a kind of object in @bucket can be the scope that the walk is after. */
static gboolean
may_concern (const Walk *walk, const char *bucket)
{
  return walk->seen != NULL ||
         (g_str_has_prefix (walk->scope, bucket) && walk->scope[strlen (bucket)] == '[');
}

static void walk_value (Walk *walk, const char *bucket, const char *key, gboolean is_first_level,
                        const DwJson *value);

static void
walk_object (Walk *walk, const char *bucket, gboolean is_record, const DwJson *object)
{
  visit_scope (walk, bucket, object);
  DW_JSON_FOREACH (member, object)
    {
      DwValues values = member->type == DW_JSON_STRING && may_concern (walk, bucket)
                            ? dw_rules_classify_values (walk->rules, bucket, member->key, is_record)
                            : DW_VALUES_IGNORED;

      if (values != DW_VALUES_IGNORED && values != DW_VALUES_VERSION)
        {
          g_autofree char *scope =
              g_strdup_printf ("%s[%s=%s]", bucket, member->key, member->string);

          visit_scope (walk, scope, object);
        }
      else if (member->type >= DW_JSON_ARRAY &&
               !dw_rules_is_data (member->key, member->key_length) &&
               !dw_rules_is_opaque (walk->rules, bucket, member->key))
        walk_value (walk, bucket, member->key, is_record, member);
    }
}

static void
walk_record (Walk *walk, const DwJson *rule, const DwJson *record)
{
  g_autoptr (GString) bucket = g_string_new (NULL);

  dw_rules_name_record (rule, record, bucket);
  walk_object (walk, bucket->str, TRUE, record);
}

static void
walk_value (Walk *walk, const char *bucket, const char *key, gboolean is_first_level,
            const DwJson *value)
{
  const DwJson *inner = dw_rules_find (walk->rules, "inner", bucket, key);
  const DwJson *split = is_first_level ? dw_rules_get_split (value) : NULL;
  g_autofree char *name = g_strconcat (bucket, ".", key, split != NULL ? ":" : NULL,
                                       dw_json_string (split, NULL), NULL);

  DW_JSON_FOREACH (element, value->type == DW_JSON_ARRAY ? value : NULL)
    walk_value (walk, bucket, key, is_first_level, element);
  if (value->type == DW_JSON_OBJECT && inner != NULL)
    walk_record (walk, inner, value);
  else if (value->type == DW_JSON_OBJECT)
    walk_object (walk, name, FALSE, value);
}

/* An observer sees a record after the fingerprint and before the reader. */
static void
record_cb (gpointer data, const DwRecord *record)
{
  Walk *walk = data;
  const DwJsonTracer *tracer = dw_json_set_tracer (NULL);
  const DwJson *rule = dw_json_member (dw_json_member (walk->rules, "streams"), record->stream);
  g_autoptr (GPtrArray) removed = g_ptr_array_new ();

  walk->removed = removed;
  if (rule != NULL && record->json->type == DW_JSON_OBJECT)
    walk_record (walk, rule, record->json);
  DW_JSON_FOREACH (element, dw_json_bool (rule, "each") ? record->json : NULL)
    if (record->json->type == DW_JSON_ARRAY && element->type == DW_JSON_OBJECT)
      walk_record (walk, rule, element);

  for (guint i = 0; i < removed->len; i++)
    {
      ((DwJson *) removed->pdata[i])->key = "";
      ((DwJson *) removed->pdata[i])->key_length = 0;
    }
  walk->removed = NULL;
  dw_json_set_tracer (tracer);
}

static void
trace_cb (const DwJson *object, const char *key, gsize length, const DwJson *member, gpointer data)
{
  if (member != NULL)
    g_hash_table_add (data, g_strndup (key, length));
}

static DwOutcome *
read_walking (DwUnit *unit, Walk *walk)
{
  const DwObserver observer = { .record = record_cb, .data = walk };
  DwOutcome *outcome = dw_outcome_new (
      unit, &(DwPassOptions){ .observers = &observer, .n_observers = 1 }, NULL, NULL);

  g_assert_nonnull (outcome);
  return outcome;
}

static const guint64 *
get_counts (const DwOutcome *outcome)
{
  return dw_fingerprint_get_yield (outcome->reading->fingerprint)->counts;
}

static DwYieldSet
measure_key (DwUnit *unit, const DwOutcome *whole, const char *scope, const char *key)
{
  Walk walk = { unit->agent->spec->fingerprint, NULL, scope, key };
  g_autoptr (DwOutcome) without = read_walking (unit, &walk);
  DwYieldSet yields = 0;

  for (DwYieldKind kind = 0; kind < DW_N_YIELD_KINDS; kind++)
    if (get_counts (without)[kind] < get_counts (whole)[kind])
      yields |= DW_YIELD_BIT (kind);

  /* Details go with their events. A result that has lost its call is counted as one more call, and
   * a compaction that has lost its summary is still counted. */
  if ((yields & DW_YIELDS_TEXT) != 0)
    yields &= ~DETAILS;
  else if (get_counts (without)[DW_YIELD_CALLS] > get_counts (whole)[DW_YIELD_CALLS])
    yields |= without->n_parts < whole->n_parts ? DW_YIELD_BIT (DW_YIELD_RESULTS) : 0;
  else if (without->n_parts < whole->n_parts)
    yields |= DW_YIELD_BIT (DW_YIELD_NOTES);
  return yields;
}

/* For each layout: the sessions that have prompts, replies to them, calls, and results of them. */
static void
count_normal (GHashTable *layouts, const DwUnit *unit, const guint64 *counts)
{
  const char *layout = dw_unit_get_main (unit)->layout->name;
  guint *sums = g_hash_table_lookup (layouts, layout);

  if (sums == NULL)
    g_hash_table_insert (layouts, (gpointer) layout, sums = g_new0 (guint, DW_N_YIELD_KINDS));
  sums[DW_YIELD_PROMPTS] += counts[DW_YIELD_PROMPTS] > 0;
  sums[DW_YIELD_REPLIES] += counts[DW_YIELD_PROMPTS] > 0 && counts[DW_YIELD_REPLIES] > 0;
  sums[DW_YIELD_CALLS] += counts[DW_YIELD_CALLS] > 0;
  sums[DW_YIELD_RESULTS] += counts[DW_YIELD_RESULTS] > 0;
}

static void
add_session (GHashTable *scopes, GHashTable *layouts, DwUnit *unit)
{
  g_autoptr (GHashTable) seen =
      g_hash_table_new_full (g_str_hash, g_str_equal, g_free, (GDestroyNotify) g_hash_table_unref);
  g_autoptr (GHashTable) looked_up = set_new ();
  const DwJsonTracer tracer = { trace_cb, looked_up };
  g_autoptr (DwOutcome) whole = NULL;
  g_auto (GStrv) names = NULL;

  dw_json_set_tracer (&tracer);
  whole = read_walking (unit, &(Walk){ unit->agent->spec->fingerprint, seen });
  dw_json_set_tracer (NULL);
  count_normal (layouts, unit, get_counts (whole));

  names = dw_text_dup_sorted_keys (seen);
  for (GStrv name = names; *name != NULL; name++)
    {
      g_auto (GStrv) keys = dw_text_dup_sorted_keys (g_hash_table_lookup (seen, *name));
      Scope *scope = g_hash_table_lookup (scopes, *name);

      if (scope == NULL)
        {
          scope = g_new (Scope, 1);
          *scope = (Scope){ g_strdup (*name), !g_str_has_suffix (*name, "]"), 0,
                            g_hash_table_new_full (g_str_hash, g_str_equal, g_free, g_free) };
          g_hash_table_insert (scopes, scope->name, scope);
        }

      scope->n_sessions++;
      for (GStrv key_name = keys; *key_name != NULL; key_name++)
        {
          Key *key = g_hash_table_lookup (scope->keys, *key_name);

          if (key == NULL)
            g_hash_table_insert (scope->keys, g_strdup (*key_name), key = g_new0 (Key, 1));
          key->n_sessions++;
          if (g_hash_table_contains (looked_up, *key_name))
            key->yields |= measure_key (unit, whole, *name, *key_name);
        }
    }
}

static void
set_yields (JsonObject *parent, const char *group, const char *name, DwYieldSet yields)
{
  g_autoptr (GString) names = g_string_new (NULL);

  for (DwYieldKind kind = 0; kind < DW_N_YIELD_KINDS; kind++)
    if ((yields & DW_YIELD_BIT (kind)) != 0)
      g_string_append_printf (names, " %s", dw_yield_kind_to_string (kind));
  if (yields == 0)
    return;

  if (!json_object_has_member (parent, group))
    dw_object_add_object (parent, group);
  json_object_set_string_member (json_object_get_object_member (parent, group), name,
                                 names->str + 1);
}

/* Whether some kind of object in the bucket goes without the key. */
static gboolean
is_for_some_kinds (GHashTable *scopes, const Scope *bucket, const char *key)
{
  g_autofree char *prefix = g_strconcat (bucket->name, "[", NULL);
  GHashTableIter iter;
  gpointer value;

  for (g_hash_table_iter_init (&iter, scopes); g_hash_table_iter_next (&iter, NULL, &value);)
    if (g_str_has_prefix (((Scope *) value)->name, prefix) &&
        !g_hash_table_contains (((Scope *) value)->keys, key))
      return TRUE;
  return FALSE;
}

/* Every fixture may happen to have a key that is optional, such as a reply's thoughts. So a key is
 * needed only for what is essential, or for all that its objects are there to yield. */
static DwYieldSet
get_need (const Scope *scope, const char *name, const Key *key, DwYieldSet all)
{
  g_autofree char *condition = g_strdup_printf ("[%s=", name);
  DwYieldSet own = key->yields & DW_YIELDS_TEXT;

  if (key->n_sessions < scope->n_sessions || strstr (scope->name, condition) != NULL)
    return 0;
  if ((key->yields & ESSENTIAL) != 0)
    return key->yields & ESSENTIAL & (scope->n_sessions < MIN_SESSIONS ? DW_YIELDS_TEXT : ~0U);
  return (all & ESSENTIAL & DW_YIELDS_TEXT) == 0 ? own & ~DW_YIELD_BIT (DW_YIELD_NOTES) : 0;
}

static DwYieldSet
unite_yields (const Scope *scope)
{
  DwYieldSet all = 0;
  GHashTableIter iter;
  gpointer key;

  for (g_hash_table_iter_init (&iter, scope->keys); g_hash_table_iter_next (&iter, NULL, &key);)
    all |= ((const Key *) key)->yields;
  return all;
}

/* A kind need not repeat what its whole bucket needs. */
static gboolean
is_needed_by_bucket (GHashTable *scopes, const Scope *kind, const char *key)
{
  g_autofree char *name = g_strndup (kind->name, strcspn (kind->name, "["));
  const Scope *bucket = kind->is_bucket ? NULL : g_hash_table_lookup (scopes, name);

  return bucket != NULL && !is_for_some_kinds (scopes, bucket, key) &&
         get_need (bucket, key, g_hash_table_lookup (bucket->keys, key), unite_yields (bucket)) !=
             0;
}

static void
write_scope (JsonObject *profile, GHashTable *scopes, const Scope *scope)
{
  g_auto (GStrv) names = dw_text_dup_sorted_keys (scope->keys);
  DwYieldSet all = unite_yields (scope);

  for (GStrv name = names; *name != NULL; name++)
    {
      const Key *key = g_hash_table_lookup (scope->keys, *name);

      if (scope->is_bucket)
        set_yields (json_object_get_object_member (profile, "uses"), scope->name, *name,
                    key->yields);
      if (!is_for_some_kinds (scopes, scope, *name) && !is_needed_by_bucket (scopes, scope, *name))
        set_yields (json_object_get_object_member (profile, "needs"), scope->name, *name,
                    get_need (scope, *name, key, all));
    }
}

static char *
write_profile (GHashTable *scopes, GHashTable *layouts)
{
  g_autoptr (JsonObject) profile = json_object_new ();
  GHashTableIter iter;
  gpointer name;
  gpointer value;

  dw_object_add_object (profile, "uses");
  dw_object_add_object (profile, "needs");
  for (g_hash_table_iter_init (&iter, scopes); g_hash_table_iter_next (&iter, NULL, &value);)
    write_scope (profile, scopes, value);

  for (g_hash_table_iter_init (&iter, layouts); g_hash_table_iter_next (&iter, &name, &value);)
    {
      const guint *sums = value;
      gboolean has_replies = sums[DW_YIELD_REPLIES] * 2 > sums[DW_YIELD_PROMPTS];
      gboolean has_results = sums[DW_YIELD_RESULTS] * 2 > sums[DW_YIELD_CALLS];

      set_yields (profile, "normal", name,
                  (has_replies ? DW_YIELD_BIT (DW_YIELD_REPLIES) : 0) |
                      (has_results ? DW_YIELD_BIT (DW_YIELD_RESULTS) : 0));
    }
  return dw_object_to_text (profile);
}

static void
add_fixture (GHashTable *scopes, GHashTable *layouts, const char *key, const char *name)
{
  g_autofree char *fixture = g_build_filename (key, name, NULL);
  g_autoptr (DwContext) context = NULL;
  g_autoptr (GPtrArray) sessions = NULL;

  g_assert_true (dw_files_remove_tree (g_getenv ("HOME"), NULL));
  dw_test_use_fixture (fixture);
  context = dw_test_new_context ();
  sessions = dw_memory_sessions_load (dw_context_find_agent (context, key),
                                      context->homes->pdata[0], NULL, 0, NULL);
  g_assert_nonnull (sessions);
  for (guint i = 0; i < sessions->len; i++)
    add_session (scopes, layouts, ((DwMemorySession *) sessions->pdata[i])->unit);
}

static void
test_profile (gconstpointer data)
{
  const char *key = data;
  g_autofree char *folder = g_build_filename (DW_SOURCE_ROOT, "fixtures", key, NULL);
  g_autofree char *path = g_strdup_printf (DW_SOURCE_ROOT "/data/profiles/%s.json", key);
  g_autoptr (DwStore) store = dw_store_new_for_folder (folder);
  g_auto (GStrv) fixtures = store->find (store, "*/expected.json", NULL);
  g_autoptr (GHashTable) scopes = g_hash_table_new_full (g_str_hash, g_str_equal, NULL, scope_free);
  g_autoptr (GHashTable) layouts = g_hash_table_new_full (g_str_hash, g_str_equal, NULL, g_free);
  g_autofree char *derived = NULL;
  g_autofree char *saved = NULL;

  for (GStrv expected = fixtures; *expected != NULL; expected++)
    {
      g_autofree char *name = g_path_get_dirname (*expected);

      add_fixture (scopes, layouts, key, name);
    }

  g_assert_cmpuint (g_hash_table_size (layouts), >, 0);
  derived = write_profile (scopes, layouts);
  if (g_file_get_contents (path, &saved, NULL, NULL) && g_str_equal (saved, derived))
    return;
  if (g_getenv ("DW_TEST_RENEW") != NULL)
    g_assert_true (g_file_set_contents (path, derived, -1, NULL));
  else
    g_test_fail_printf ("%s is out of date. Run: " RENEW, path);
}

int
main (int argc, char **argv)
{
  dw_test_init (&argc, &argv);
  for (const DwRegistryEntry *entry = dw_registry_entries; entry->key != NULL; entry++)
    {
      g_autofree char *path = g_strconcat ("/profiles/", entry->key, NULL);
      g_autofree char *name = g_strdup_printf ("agents/%s.json", entry->key);
      g_autoptr (DwJson) descriptor = dw_bundle_load (name);

      /* An agent that is like another has that one's reader, and so its profile. */
      if (dw_json_member (descriptor, "like") == NULL)
        dw_test_add_data (path, entry->key, test_profile);
    }
  return g_test_run ();
}
