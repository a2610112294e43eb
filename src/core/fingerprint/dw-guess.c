/* Guesses, from names and shapes alone, which of a session's novelties are known things in
 * disguise. Reading the session again with a guess applied then shows whether it is right. */
#include "fingerprint/dw-fingerprint-private.h"

#include "fingerprint/dw-names.h"
#include "fingerprint/dw-rules.h"

/* A store with more novelties than this is no longer the format that the reader knows. */
#define MAX_GUESSES 400

typedef struct
{
  DwFingerprint *fingerprint;
  const DwTrie *trie;
  const DwShapes *known;
  DwShapes *seen; /* The session's buckets, keys and kinds. */
  GPtrArray *guesses;

  /* The novelty in hand. */
  guint32 node;
  guint32 object; /* The node whose children are the keys of the object that has it. */
  char *bucket;
} Guesser;

DwGuess *
dw_guess_new (DwMapping *mapping, DwGuessRank rank)
{
  DwGuess *self = g_new (DwGuess, 1);

  *self = (DwGuess){ mapping, rank, g_array_new (FALSE, FALSE, sizeof (guint32)) };
  return self;
}

void
dw_guess_free (DwGuess *self)
{
  dw_mapping_free (self->mapping);
  g_array_unref (self->nodes);
  g_free (self);
}

static const char *
get_last_name (const char *path)
{
  const char *dot = strrchr (path, '.');

  return dot != NULL ? dot + 1 : path + (*path == '^');
}

/* An inner record hangs from the root of the trie, so only the rules say what it lies under. */
static void
add_holders (const Guesser *self, DwMapping *mapping)
{
  guint32 key = dw_trie_find_key (self->trie, self->object);
  guint tag = self->trie->nodes[key].tag;

  dw_mapping_add_holder (mapping, dw_tag_is_record (tag) ? DW_HOLDER_RECORD
                                                         : dw_trie_get_name (self->trie, key));
  DW_JSON_FOREACH (rule, dw_json_member (self->fingerprint->rules, "inner"))
    if (tag == DW_TAG_INNER)
      dw_mapping_add_holder (mapping, get_last_name (rule->key));
}

/* A reader hides a message whose origin it does not know, which is right for nearly every new
 * origin. But if the model has answered and nothing is shown that it answered, one is the user. */
static gboolean
may_hide_all_prompts (const Guesser *self)
{
  const guint64 *counts = self->fingerprint->yield.counts;
  guint32 key = dw_trie_find_key (self->trie, self->node);

  return counts[DW_YIELD_PROMPTS] + counts[DW_YIELD_NOTES] == 0 &&
         counts[DW_YIELD_REPLIES] + counts[DW_YIELD_CALLS] > 0 &&
         self->trie->nodes[self->node].tag == DW_TAG_VALUE &&
         dw_rules_classify_values (self->fingerprint->rules, self->bucket,
                                   dw_trie_get_name (self->trie, key), FALSE) == DW_VALUES_ORIGIN;
}

static void
add_guess (Guesser *self, DwMappingKind kind, const char *key, const char *from, const char *to,
           DwGuessRank rank)
{
  g_autoptr (DwMapping) mapping = dw_mapping_new (kind, key, from, to);
  DwGuess *guess = NULL;

  /* An open bucket has many keys that the baseline lacks, and some would fit by chance. */
  if (self->trie->nodes[self->node].novelty == DW_NODE_OPEN && rank != DW_GUESS_BY_NAME &&
      !may_hide_all_prompts (self))
    return;

  for (guint i = 0; guess == NULL && i < self->guesses->len; i++)
    if (dw_mapping_is_like (((DwGuess *) self->guesses->pdata[i])->mapping, mapping))
      guess = self->guesses->pdata[i];

  if (guess == NULL)
    {
      if (self->guesses->len >= MAX_GUESSES)
        return;
      guess = dw_guess_new (g_steal_pointer (&mapping), rank);
      g_ptr_array_add (self->guesses, guess);
    }

  guess->rank = MAX (guess->rank, rank);
  add_holders (self, guess->mapping);
  g_array_append_val (guess->nodes, self->node);
}

static gboolean
was_seen (const Guesser *self, const DwFact *fact)
{
  return dw_shapes_find_fact (self->seen, fact) != NULL;
}

static gboolean
has_unread (const Guesser *self)
{
  return dw_fingerprint_get_unread (self->fingerprint, self->node) > 0;
}

/* Whether the objects that have the new kind @node could be of the kind @known: some object beside
 * them has each key that the reader needs for that kind's text. */
static gboolean
could_be (DwFingerprint *self, guint32 node, const DwFact *known)
{
  g_autofree char *scope = g_strdup_printf ("%s[%s=%s]", known->bucket, known->key, known->detail);
  guint32 object = self->trie.nodes[self->trie.nodes[node].parent].parent;

  DW_JSON_FOREACH (need, dw_profile_get_needs (self->baseline->profile, scope))
    if ((dw_profile_read_yields (need) & DW_YIELDS_TEXT) != 0 &&
        !dw_trie_has_key (&self->trie, object, need->key))
      return FALSE;
  return TRUE;
}

/* Whether some kind of the objects at @object needs @key. */
static gboolean
is_needed_by_a_kind (DwFingerprint *self, guint32 object, const char *key)
{
  const DwTrie *trie = &self->trie;
  g_autoptr (GString) scope = g_string_new (NULL);

  for (guint32 i = object + 1; i < trie->n_nodes; i++)
    if (trie->nodes[i].tag == DW_TAG_VALUE && trie->nodes[trie->nodes[i].parent].parent == object)
      {
        dw_trie_name_kind (trie, i, scope);
        if (dw_json_member (dw_profile_get_needs (self->baseline->profile, scope->str), key) !=
            NULL)
          return TRUE;
      }
  return FALSE;
}

/* Keys */

/* The count that a key's name announces, as a set of one. */
static DwYieldSet
name_count (const char *key)
{
  gboolean is_cache = dw_name_has_word (key, "cache cached");

  if (is_cache && dw_name_has_word (key, "write written creation created"))
    return DW_YIELD_BIT (DW_YIELD_CACHE_WRITE);
  if (is_cache)
    return dw_name_has_word (key, "miss") ? 0 : DW_YIELD_BIT (DW_YIELD_CACHE_READ);
  if (dw_name_has_word (key, "reasoning thought audio image tool total max"))
    return 0;
  if (dw_name_has_word (key, "input prompt in"))
    return DW_YIELD_BIT (DW_YIELD_INPUT);
  return dw_name_has_word (key, "output completion out") ? DW_YIELD_BIT (DW_YIELD_OUTPUT) : 0;
}

/* Any number would raise a count that is absent, so only the names can tell which one it is. */
static gboolean
may_replace (const Guesser *self, const char *key, const DwFact *known)
{
  const DwJson *profile = self->fingerprint->baseline->profile;
  DwYieldSet use = dw_profile_get_use (profile, known->bucket, known->key);
  guint type = self->trie->nodes[self->node].tag;

  if (dw_shapes_find (self->known, DW_FACT_TYPE, known->bucket, known->key,
                      dw_json_get_type_name (type)) == NULL)
    return FALSE;

  /* A key may be renamed in one kind of object, and stay in the others. */
  if (was_seen (self, known))
    return has_unread (self) && is_needed_by_a_kind (self->fingerprint, self->object, known->key);
  if (type == DW_JSON_INT)
    return (use & DW_YIELDS_TOKENS) != 0 && name_count (key) != 0 &&
           name_count (key) == name_count (known->key);
  if (dw_names_compare (key, known->key) == DW_NAMES_OVERLAP)
    return use != 0;
  return dw_json_member (dw_profile_get_needs (profile, known->bucket), known->key) != NULL ||
         (use != 0 && (type >= DW_JSON_ARRAY || has_unread (self) ||
                       is_needed_by_a_kind (self->fingerprint, self->object, known->key)));
}

static gboolean
guess_by_name (Guesser *self, const char *key, const char *known)
{
  if (g_str_equal (key, known) || dw_names_compare (key, known) != DW_NAMES_SAME)
    return FALSE;

  add_guess (self, DW_MAPPING_KEY, NULL, key, known, DW_GUESS_BY_NAME);
  return TRUE;
}

static void
guess_key (Guesser *self, const char *key)
{
  const DwFact *bucket = dw_shapes_find (self->known, DW_FACT_BUCKET, self->bucket, NULL, NULL);
  gboolean is_named = FALSE;

  for (guint i = 0; bucket != NULL && i < bucket->members->len; i++)
    is_named |= guess_by_name (self, key, ((const DwFact *) bucket->members->pdata[i])->key);

  for (guint i = 0; !is_named && bucket != NULL && i < bucket->members->len; i++)
    {
      const DwFact *known = bucket->members->pdata[i];

      if (may_replace (self, key, known))
        add_guess (self, DW_MAPPING_KEY, NULL, key, known->key,
                   dw_names_compare (key, known->key) == DW_NAMES_OVERLAP ? DW_GUESS_BY_WORDS
                                                                          : DW_GUESS_BY_SHAPE);
    }
}

static void
guess_type (Guesser *self, const char *key, const DwFact *known)
{
  const char *type = dw_json_get_type_name (self->trie->nodes[self->node].tag);

  for (guint i = 0; i < known->members->len; i++)
    {
      const DwFact *was = known->members->pdata[i];

      if (was->kind == DW_FACT_TYPE && !g_str_has_suffix (was->detail, "[]") &&
          !g_str_equal (was->detail, "null"))
        add_guess (self, DW_MAPPING_TYPE, key, type, was->detail, DW_GUESS_BY_NAME);
    }
}

/* The key that names an object's kind also names its bucket, so the baseline cannot say that it is
 * missing. Any string that all of the kindless objects have could be that key. */
static void
guess_sorting_key (Guesser *self, const char *key, const char *sorting_key)
{
  guint type = self->trie->nodes[self->node].tag;

  if (g_str_equal (key, sorting_key))
    {
      if (type >= DW_JSON_ARRAY)
        add_guess (self, DW_MAPPING_TYPE, key, dw_json_get_type_name (type), "string",
                   DW_GUESS_BY_NAME);
    }
  else if (guess_by_name (self, key, sorting_key) || type != DW_JSON_STRING ||
           dw_shapes_find (self->seen, DW_FACT_KEY, self->bucket, sorting_key, NULL) != NULL)
    return;
  else if (dw_name_has_word (key, "type kind event role tag class category variant"))
    add_guess (self, DW_MAPPING_KEY, NULL, key, sorting_key, DW_GUESS_BY_WORDS);
  else if (g_str_has_suffix (self->bucket, DW_MISSING_KIND) &&
           self->trie->nodes[self->node].count >= self->trie->nodes[self->object].count)
    add_guess (self, DW_MAPPING_KEY, NULL, key, sorting_key, DW_GUESS_BY_SHAPE);
}

/* Calls @func with each rule that names records, and each path by which it does. */
static void
foreach_sorting (Guesser *self, void (*func) (Guesser *, const DwJson *rule, const char *path))
{
  static const char *const lists[] = { "streams", "inner" };

  for (guint i = 0; i < G_N_ELEMENTS (lists); i++)
    DW_JSON_FOREACH (rule, dw_json_member (self->fingerprint->rules, lists[i]))
      {
        const DwJson *by = dw_json_member (rule, "by");

        if (dw_json_is (by, DW_JSON_STRING))
          func (self, rule, by->string);
        DW_JSON_FOREACH (path, by)
          if (path->type == DW_JSON_STRING)
            func (self, rule, path->string);
      }
}

static void
guess_record_key (Guesser *self, const DwJson *rule, const char *path)
{
  const char *key = dw_trie_get_name (self->trie, self->node);
  g_autofree char *first = g_strndup (path, strcspn (path, "."));
  guint32 holder = dw_trie_find_key (self->trie, self->object);

  /* A kind such as "message.role" lies in an object of its own. */
  if (!dw_tag_is_record (self->trie->nodes[holder].tag))
    {
      if (strchr (path, '.') != NULL && g_str_equal (dw_trie_get_name (self->trie, holder), first))
        guess_sorting_key (self, key, get_last_name (path));
      return;
    }

  if (strchr (path, '.') != NULL)
    guess_by_name (self, key, first);
  else
    guess_sorting_key (self, key, path);
  DW_JSON_FOREACH (marker, dw_json_member (rule, "by_key"))
    if (marker->type == DW_JSON_STRING)
      guess_by_name (self, key, marker->string);
}

/* Kinds */

static void
guess_value (Guesser *self, const char *key, const char *value)
{
  const DwFact *known = dw_shapes_find (self->known, DW_FACT_KEY, self->bucket, key, NULL);
  gboolean may_lose =
      dw_profile_get_use (self->fingerprint->baseline->profile, self->bucket, NULL) != 0 ||
      may_hide_all_prompts (self);

  for (guint i = 0; known != NULL && i < known->members->len; i++)
    {
      const DwFact *was = known->members->pdata[i];
      DwLikeness likeness;

      if (was->kind != DW_FACT_VALUE)
        continue;

      likeness = dw_names_compare (value, was->detail);
      if (likeness == DW_NAMES_SAME)
        add_guess (self, DW_MAPPING_KIND, key, value, was->detail, DW_GUESS_BY_NAME);
      else if (may_lose && (!was_seen (self, was) || has_unread (self)) &&
               could_be (self->fingerprint, self->node, was))
        add_guess (self, DW_MAPPING_KIND, key, value, was->detail,
                   likeness == DW_NAMES_OVERLAP ? DW_GUESS_BY_WORDS : DW_GUESS_BY_SHAPE);
    }
}

/* Whether the new bucket has all that the reader needs of @known, and little that @known lacks. */
static gboolean
has_shape_of (const Guesser *self, const DwFact *known)
{
  const DwJson *profile = self->fingerprint->baseline->profile;
  const DwFact *own = dw_shapes_find (self->seen, DW_FACT_BUCKET, self->bucket, NULL, NULL);
  guint n_shared = 0;

  if (own == NULL || dw_profile_get_use (profile, known->bucket, NULL) == 0)
    return FALSE;

  DW_JSON_FOREACH (need, dw_profile_get_needs (profile, known->bucket))
    if (dw_shapes_find (self->seen, DW_FACT_KEY, self->bucket, need->key, NULL) == NULL)
      return FALSE;

  for (guint i = 0; i < own->members->len; i++)
    n_shared += dw_shapes_find (self->known, DW_FACT_KEY, known->bucket,
                                ((const DwFact *) own->members->pdata[i])->key, NULL) != NULL;
  return n_shared > 1 && n_shared * 4 >= own->members->len * 3;
}

/* The bucket's name is @prefix and then the value of @key. */
static void
guess_bucket (Guesser *self, const char *prefix, const char *key)
{
  const char *kind = self->bucket + strlen (prefix);

  if (!g_str_has_prefix (self->bucket, prefix) || g_str_equal (kind, DW_MISSING_KIND))
    return;

  for (guint i = 0; i < self->known->facts->len; i++)
    {
      const DwFact *known = self->known->facts->pdata[i];
      DwLikeness likeness;

      if (known->kind != DW_FACT_BUCKET || !g_str_has_prefix (known->bucket, prefix))
        continue;

      likeness = dw_names_compare (kind, known->bucket + strlen (prefix));
      if ((likeness == DW_NAMES_SAME ||
           ((!was_seen (self, known) || has_unread (self)) && has_shape_of (self, known))) &&
          (strchr (known->bucket + strlen (prefix), '.') == NULL ||
           dw_shapes_find_holder (self->known, known->bucket) == NULL))
        add_guess (self, DW_MAPPING_KIND, key, kind, known->bucket + strlen (prefix),
                   likeness == DW_NAMES_SAME      ? DW_GUESS_BY_NAME
                   : likeness == DW_NAMES_OVERLAP ? DW_GUESS_BY_WORDS
                                                  : DW_GUESS_BY_SHAPE);
    }
}

static void
guess_record_kind (Guesser *self, const DwJson *rule, const char *path)
{
  const char *prefix = dw_json_string (rule, "prefix");
  guint32 record = self->object;

  /* A kind such as "data.type" lies in an object of its own. */
  for (guint32 i = record + 1; strchr (path, '.') != NULL && i < self->trie->n_nodes; i++)
    if (self->trie->nodes[i].parent == record &&
        dw_trie_node_is (self->trie, i, DW_JSON_OBJECT, path, strcspn (path, ".")))
      self->object = i;

  guess_bucket (self, prefix != NULL ? prefix : "", get_last_name (path));
  self->object = record;
}

static void
guess_node (Guesser *self, GString *bucket)
{
  const DwNode *node = &self->trie->nodes[self->node];
  guint32 key = dw_trie_find_key (self->trie, self->node);
  const char *name = dw_trie_get_name (self->trie, key);
  gboolean is_bucket = dw_tag_is_record (node->tag) || node->tag == DW_TAG_SPLIT;
  gboolean is_first_level;
  const DwFact *known;

  self->object = is_bucket ? self->node : self->trie->nodes[key].parent;
  dw_trie_name_bucket (self->trie, self->object, bucket);
  self->bucket = bucket->str;
  is_first_level = dw_tag_is_record (
      self->trie->nodes[self->trie->nodes[dw_trie_find_key (self->trie, self->object)].parent].tag);

  if (node->tag < DW_TAG_ELEMENT &&
      (is_first_level || dw_tag_is_record (self->trie->nodes[self->object].tag)))
    foreach_sorting (self, guess_record_key);
  if (node->novelty == DW_NODE_IN_NOVEL)
    return;

  if (dw_tag_is_record (node->tag))
    foreach_sorting (self, guess_record_kind);
  else if (node->tag == DW_TAG_SPLIT)
    {
      g_autofree char *prefix = g_strndup (bucket->str, bucket->len - node->length);

      guess_bucket (self, prefix, "type");
    }
  else if (node->tag == DW_TAG_VALUE)
    guess_value (self, name, dw_trie_get_name (self->trie, self->node));
  else if (node->tag < DW_TAG_ELEMENT)
    {
      known = dw_shapes_find (self->known, DW_FACT_KEY, self->bucket, name, NULL);
      if (is_first_level)
        guess_sorting_key (self, name, "type");
      if (known != NULL)
        guess_type (self, name, known);
      else
        guess_key (self, name);
    }
}

static int
compare_guesses (gconstpointer left, gconstpointer right)
{
  return (int) (*(const DwGuess *const *) right)->rank -
         (int) (*(const DwGuess *const *) left)->rank;
}

GPtrArray *
dw_fingerprint_guess (DwFingerprint *self)
{
  g_autoptr (GString) bucket = g_string_new (NULL);
  g_autoptr (DwShapes) seen = NULL;
  Guesser guesser = { self, &self->trie,
                      .guesses = g_ptr_array_new_with_free_func ((GDestroyNotify) dw_guess_free) };

  for (guesser.node = 1; guesser.node < self->trie.n_nodes; guesser.node++)
    {
      if (self->trie.nodes[guesser.node].novelty == DW_NODE_KNOWN || self->baseline == NULL)
        continue;

      if (seen == NULL)
        {
          guesser.known = self->baseline->shapes;
          guesser.seen = seen = dw_shapes_new ();
          for (guint32 i = 1; i < self->trie.n_nodes; i++)
            dw_shapes_add_node (seen, &self->trie, i, bucket);
        }
      guess_node (&guesser, bucket);
    }

  g_ptr_array_sort (guesser.guesses, compare_guesses);
  return guesser.guesses;
}
