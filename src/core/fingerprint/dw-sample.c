#include "fingerprint/dw-sample.h"

#include "base/dw-time.h"
#include "base/dw-version.h"
#include "fingerprint/dw-fingerprint-private.h"
#include "fingerprint/dw-rules.h"
#include "fingerprint/dw-yield-watch-private.h"

/* Past these, a sample has drifted beyond doubt, and learns nothing more. */
#define MAX_NODES 60000
#define MAX_NAME_BYTES ((gsize) 16 * 1024 * 1024)

/* A record from this long before the baseline was written by a build that the baseline forgot. */
#define OLD_AGE_MS ((gint64) 30 * 24 * 60 * 60 * 1000)

/* A reply or two may have been cut off before their tokens were counted. */
#define MIN_REPLIES_WITHOUT_TOKENS 3

/* A trie of its own maps each session's nodes to facts, so that names are spelled out once. */
struct DwSample
{
  const DwJson *rules;
  DwTrie trie;
  GPtrArray *facts; /* For each node, its DwFact or NULL. */
  DwShapes *shapes;
  GString *bucket;
  gsize name_bytes;
  guint n_sessions;
  guint64 newest_build;
  DwYieldWatch *watch;
  DwLoss lost; /* But for what the watch finds. */
};

typedef struct
{
  DwSample *sample;
  DwFingerprint *fingerprint;
  const DwOrigin *origin;
  guint64 build;               /* Of the session as a whole. */
  guint32 *places;             /* For each node of the fingerprint, the sample's. */
  gboolean has_explained_loss; /* That then accounts for what the session is short of. */
  GHashTable *losses;          /* What each DwFact costs this session. */
} Addition;

static DwFact *
make_fact (DwSample *self, guint32 node)
{
  DwFact fact;

  if (!dw_fact_init_for_node (&fact, &self->trie, node, self->bucket))
    return NULL;

  self->name_bytes += self->bucket->len;
  if (self->name_bytes > MAX_NAME_BYTES)
    return NULL;
  return dw_shapes_ensure (self->shapes, fact.kind, fact.bucket, fact.key, fact.detail);
}

static const DwJson *
get_profile (const Addition *addition)
{
  const DwBaseline *baseline = addition->fingerprint->baseline;

  return baseline != NULL ? baseline->profile : NULL;
}

/* The fact of a node of the fingerprint, or NULL. */
static DwFact *
get_fact (const Addition *addition, guint32 node)
{
  return addition->sample->facts->pdata[addition->places[node]];
}

static void
note_place (const Addition *addition, DwFact *fact, guint32 position)
{
  DwFingerprint *fingerprint = addition->fingerprint;
  const DwSighting *sighting = &g_array_index (fingerprint->sightings, DwSighting, position);
  gint64 time = sighting->time != DW_TIME_UNKNOWN ? sighting->time : addition->origin->changed_at;
  DwShapes *shapes = addition->sample->shapes;

  if (fact->file != NULL && time >= fact->time)
    return;

  fact->time = time;
  fact->line = sighting->line;
  fact->file = dw_shapes_keep_string (shapes, fingerprint->texts->pdata[sighting->path]);
  fact->stream = dw_shapes_keep_string (shapes, fingerprint->texts->pdata[sighting->stream]);
  fact->session_id = dw_shapes_keep_string (shapes, addition->origin->session_id);
}

/* @own_build is what the records themselves say, or 0. A header says less: a newer build may have
 * resumed the session, unless its file has not changed since the baseline was made. */
static void
note_age (const Addition *addition, DwFact *fact, guint32 sighting, guint64 own_build)
{
  gint64 time = g_array_index (addition->fingerprint->sightings, DwSighting, sighting).time;
  gint64 baseline_time = addition->origin->baseline_time;
  guint64 build = own_build != 0 ? own_build : addition->build;

  if (time == DW_TIME_UNKNOWN && own_build == 0)
    time = addition->origin->changed_at;
  if (build != 0 && (fact->first_build == 0 || build < fact->first_build))
    fact->first_build = build;
  if (build != 0 && (own_build != 0 || MAX (time, addition->origin->changed_at) < baseline_time))
    fact->old_build = MIN (fact->old_build, build);
  fact->is_old |= time != DW_TIME_UNKNOWN && time < baseline_time - OLD_AGE_MS;
}

/* Notes an occurrence of @fact, and so of its owners. */
static void
note (const Addition *addition, DwFact *fact, guint32 sighting, guint64 build)
{
  for (; fact != NULL; fact = fact->owner)
    {
      note_age (addition, fact, sighting, build);
      if (addition->origin->is_history || fact->last_session == addition->sample->n_sessions)
        continue;

      fact->last_session = addition->sample->n_sessions;
      fact->n_sessions++;
      note_place (addition, fact, sighting);
    }
}

static void
count (DwFact *fact, const DwNode *node)
{
  fact->count += node->tag != DW_TAG_SPLIT ? node->count : 0;
  if (node->tag == DW_TAG_RECORD)
    fact->n_records += node->count;
  else if (node->tag < DW_TAG_ELEMENT)
    fact->owner->count += node->count;
}

static void
add_nodes (const Addition *addition)
{
  guint32 *places = addition->places;
  DwSample *self = addition->sample;
  const DwTrie *source = &addition->fingerprint->trie;

  /* History adds no facts, so its nodes find no room. */
  self->trie.limit = addition->origin->is_history ? 0 : MAX_NODES;

  for (guint32 i = 1; i < source->n_nodes; i++)
    {
      const DwNode *node = &source->nodes[i];
      DwFact *fact;

      if (node->parent != DW_NODE_ROOT && places[node->parent] == DW_NODE_ROOT)
        continue;

      places[i] = dw_trie_ensure (&self->trie, places[node->parent], node->tag,
                                  dw_trie_get_name (source, i), node->length);
      if (places[i] == self->facts->len)
        g_ptr_array_add (self->facts, make_fact (self, places[i]));

      fact = self->facts->pdata[places[i]];
      note (addition, fact, node->sighting, node->build);
      if (fact != NULL && !addition->origin->is_history)
        count (fact, node);
    }
}

/* Losses */

static void
charge (const Addition *addition, DwFact *fact, const DwLoss *loss)
{
  DwLoss *charged = g_hash_table_lookup (addition->losses, fact);

  if (fact == NULL || loss->sessions == 0)
    return;
  if (charged == NULL)
    g_hash_table_insert (addition->losses, fact, g_memdup2 (loss, sizeof *loss));
  else
    dw_loss_unite (charged, loss);
}

/* The fact by which a novelty is reported: the outermost one that the built-in baseline lacks. */
static DwFact *
get_reported (const Addition *addition, guint32 node)
{
  DwFact *fact = get_fact (addition, node);

  while (fact != NULL && fact->owner != NULL &&
         dw_baseline_lacks (addition->fingerprint->baseline, fact->owner))
    fact = fact->owner;
  return fact;
}

static DwRepair *
ensure_repair (DwShapes *shapes, const DwMapping *mapping)
{
  for (guint i = 0; i < shapes->repairs->len; i++)
    if (dw_mapping_is_like (((DwRepair *) shapes->repairs->pdata[i])->mapping, mapping))
      return shapes->repairs->pdata[i];

  g_ptr_array_add (shapes->repairs, dw_repair_new (dw_mapping_copy (mapping)));
  return shapes->repairs->pdata[shapes->repairs->len - 1];
}

/* Whether the reader is known to use what @mapping restores at @node. */
static gboolean
restores_used (const Addition *addition, const DwMapping *mapping, guint32 node)
{
  const DwFact *fact = get_fact (addition, node);

  return fact != NULL &&
         dw_profile_get_use (get_profile (addition), fact->bucket,
                             mapping->kind == DW_MAPPING_KEY ? mapping->to : mapping->key) != 0;
}

/* A change is often made in many places, of which only some matter. */
static void
charge_explanation (const Addition *addition, const DwExplanation *explanation)
{
  DwRepair *repair = ensure_repair (addition->sample->shapes, explanation->mapping);
  const guint32 *nodes = (const guint32 *) (gconstpointer) explanation->nodes->data;
  gboolean has_used = FALSE;

  dw_mapping_add_holders (repair->mapping, explanation->mapping);
  dw_loss_add (&repair->recovered, &explanation->loss);
  for (guint i = 0; i < explanation->nodes->len; i++)
    has_used |= restores_used (addition, explanation->mapping, nodes[i]);

  for (guint i = 0; i < explanation->nodes->len; i++)
    {
      DwFact *fact = get_reported (addition, nodes[i]);

      if (fact == NULL || (has_used && !restores_used (addition, explanation->mapping, nodes[i])))
        continue;
      charge (addition, fact, &explanation->loss);
      fact->repair = repair;
    }
}

/* Inside an opaque value a key has no fact of its own. */
static void
charge_hidden (const Addition *addition, const DwExplanation *explanation)
{
  const DwMapping *mapping = explanation->mapping;
  DwFact *fact =
      dw_shapes_ensure (addition->sample->shapes, DW_FACT_MISSING, mapping->holders->pdata[0],
                        mapping->key != NULL ? mapping->key : mapping->to, NULL);

  note (addition, fact, MIN (1, addition->fingerprint->sightings->len - 1), 0);
  charge (addition, fact, &explanation->loss);
  fact->repair = ensure_repair (addition->sample->shapes, mapping);
}

static gboolean
is_explained (const DwFingerprint *fingerprint, guint32 node)
{
  for (guint i = 0; i < fingerprint->explanations->len; i++)
    {
      const GArray *nodes = g_array_index (fingerprint->explanations, DwExplanation, i).nodes;

      for (guint j = 0; j < nodes->len; j++)
        if (g_array_index (nodes, guint32, j) == node)
          return TRUE;
    }
  return FALSE;
}

/* A novelty that no mapping explains costs its unread text. A value of a new type also costs what
 * its key yields, if the session is short of that. */
static void
charge_novelties (const Addition *addition)
{
  DwFingerprint *fingerprint = addition->fingerprint;
  DwYieldSet shortfall = dw_yield_get_shortfall (&fingerprint->yield);

  for (guint i = 0; i < fingerprint->explanations->len; i++)
    if (g_array_index (fingerprint->explanations, DwExplanation, i).loss.sessions > 0)
      charge_explanation (addition, &g_array_index (fingerprint->explanations, DwExplanation, i));

  for (guint i = 0; g_hash_table_size (addition->losses) == 0 && i < fingerprint->explanations->len;
       i++)
    if (g_array_index (fingerprint->explanations, DwExplanation, i).loss.sessions > 0)
      charge_hidden (addition, &g_array_index (fingerprint->explanations, DwExplanation, i));

  for (guint32 i = 1; i < fingerprint->trie.n_nodes; i++)
    {
      const DwNode *node = &fingerprint->trie.nodes[i];
      DwFact *fact = node->novelty == DW_NODE_NOVEL ? get_reported (addition, i) : NULL;
      DwLoss loss = { .sessions = 1, .events = dw_fingerprint_get_unread (fingerprint, i) };
      const DwLoss *charged = g_hash_table_lookup (addition->losses, fact);

      if (fact == NULL || is_explained (fingerprint, i))
        continue;

      if (loss.events == 0 && fact->kind == DW_FACT_TYPE &&
          (dw_profile_get_use (get_profile (addition), fact->bucket, fact->key) & shortfall) != 0)
        loss.events = node->count;
      if (loss.events == 0)
        continue;

      loss.events += charged != NULL ? charged->events : 0;
      charge (addition, fact, &loss);
    }
}

/* With no new name to blame, a session must have none of something. Some calls have no result in
 * any build, and some sessions no model. */
static DwYieldSet
get_lacking (const DwYield *yield, guint n_objects)
{
  DwYieldSet lacking = dw_yield_get_shortfall (yield) & ~DW_YIELD_BIT (DW_YIELD_MODEL);

  if (n_objects < MIN_REPLIES_WITHOUT_TOKENS)
    lacking &= ~DW_YIELDS_TOKENS;
  return yield->counts[DW_YIELD_RESULTS] > 0 ? lacking & ~DW_YIELD_BIT (DW_YIELD_RESULTS) : lacking;
}

/* @need names a key that is in none of the objects at @node. */
static void
add_missing (const Addition *addition, const DwNode *node, const char *bucket, const DwJson *need,
             const char *condition)
{
  const GArray *explanations = addition->fingerprint->explanations;
  DwYieldSet gone =
      dw_profile_read_yields (need) & get_lacking (&addition->fingerprint->yield, node->count);
  DwLoss loss = { .sessions = gone != 0 && !addition->has_explained_loss, .events = node->count };
  DwFact *fact;

  for (guint i = 0; i < explanations->len; i++)
    {
      const DwExplanation *explanation = &g_array_index (explanations, DwExplanation, i);

      if (explanation->mapping->kind == DW_MAPPING_KEY &&
          g_str_equal (explanation->mapping->to, need->key))
        loss = explanation->loss;
    }
  if (loss.sessions == 0)
    return;

  fact = dw_shapes_ensure (addition->sample->shapes, DW_FACT_MISSING, bucket, need->key, condition);
  if (fact->last_session != addition->sample->n_sessions)
    fact->count += node->count;
  note (addition, fact, node->sighting, node->build);
  charge (addition, fact, &loss);
}

static gboolean
has_required_child (const DwTrie *trie, guint32 value, const DwJson *key)
{
  for (guint32 i = value + 1; i < trie->n_nodes; i++)
    if (trie->nodes[i].parent == value &&
        dw_trie_node_is (trie, i, DW_TAG_REQUIRED, key->key, key->key_length))
      return TRUE;
  return FALSE;
}

/* The needs of the bucket whose keys are the children of a node, or of a kind. */
static const DwJson *
find_needs (const Addition *addition, guint32 index)
{
  DwSample *self = addition->sample;
  DwNode *node = &self->trie.nodes[index];

  if (node->flags != 0 || node->tag == DW_TAG_REQUIRED ||
      (node->tag < DW_TAG_RECORD && node->tag % DW_TAG_ELEMENT != DW_JSON_OBJECT))
    return node->rule;

  node->flags = 1;
  if (node->tag == DW_TAG_VALUE)
    dw_trie_name_kind (&self->trie, index, self->bucket);
  else
    dw_trie_name_bucket (&self->trie, index, self->bucket);
  node->rule = dw_profile_get_needs (get_profile (addition), self->bucket->str);
  return node->rule;
}

static void
check_needs (const Addition *addition, guint32 index)
{
  guint32 place = addition->places[index];
  const DwJson *rule = find_needs (addition, place);
  DwSample *self = addition->sample;
  const DwTrie *source = &addition->fingerprint->trie;
  const DwNode *node = &source->nodes[index];

  DW_JSON_FOREACH (key, rule)
    {
      if (node->tag != DW_TAG_VALUE)
        {
          const DwFact *bucket =
              dw_shapes_find (self->shapes, DW_FACT_BUCKET, rule->key, NULL, NULL);
          const DwFact *found =
              dw_shapes_find (self->shapes, DW_FACT_KEY, rule->key, key->key, NULL);

          if (bucket != NULL && bucket->last_session == self->n_sessions &&
              (found == NULL || found->last_session != self->n_sessions))
            add_missing (addition, node, rule->key, key, NULL);
        }
      else if (!has_required_child (source, index, key) && self->facts->pdata[place] != NULL)
        {
          const DwFact *value = self->facts->pdata[place];
          g_autofree char *condition = g_strconcat (value->key, "=", value->detail, NULL);

          add_missing (addition, node, value->bucket, key, condition);
        }
    }
}

static void
add_fault (const Addition *addition, const DwFault *fault)
{
  DwFingerprint *fingerprint = addition->fingerprint;
  DwShapes *shapes = addition->sample->shapes;
  const DwSighting *sighting = &g_array_index (fingerprint->sightings, DwSighting, fault->sighting);
  DwFact *fact = dw_shapes_ensure (shapes, DW_FACT_UNPARSEABLE,
                                   fingerprint->texts->pdata[sighting->stream], NULL, NULL);

  fact->count += fault->count;
  note (addition, fact, fault->sighting, 0);
  charge (addition, fact, &(DwLoss){ .sessions = 1, .events = fault->count });
  if (fact->line == sighting->line &&
      g_strcmp0 (fact->file, fingerprint->texts->pdata[sighting->path]) == 0)
    fact->cause = dw_shapes_keep_string (shapes, fingerprint->texts->pdata[fault->message]);
}

static void
add_faults (const Addition *addition)
{
  DwFingerprint *fingerprint = addition->fingerprint;
  gboolean is_lost = addition->origin->is_document && fingerprint->trie.n_nodes == 1;

  for (guint i = 0; i < fingerprint->faults->len; i++)
    add_fault (addition, &g_array_index (fingerprint->faults, DwFault, i));

  for (guint i = 0; i < fingerprint->tallies->len; i++)
    {
      DwFault fault;

      if (dw_tally_get_fault (&g_array_index (fingerprint->tallies, DwTally, i), &fault) ||
          (is_lost && fault.sighting != 0))
        {
          fault.count = MAX (fault.count, 1);
          add_fault (addition, &fault);
        }
    }
}

/* The token counts whose keys are missing from a bucket that the session has. */
static DwYieldSet
find_absent_keys (const Addition *addition, const DwJson *uses)
{
  const DwSample *self = addition->sample;
  DwYieldSet absent = 0;

  DW_JSON_FOREACH (use, uses)
    {
      const DwFact *key = dw_shapes_find (self->shapes, DW_FACT_KEY, uses->key, use->key, NULL);

      if (key == NULL || key->last_session != self->n_sessions)
        absent |= dw_profile_read_yields (use);
    }
  return absent & DW_YIELDS_TOKENS;
}

/* The token counts that the session should have a key for, and has not. Whole records of usage may
 * come only at a session's end, so their absence says something only of a build. Beside a number
 * under a new name, a count of 0 may be a leftover, so then its key is no excuse. */
static DwYieldSet
find_missing_counts (const Addition *addition)
{
  const DwSample *self = addition->sample;
  const DwJson *profile = get_profile (addition);
  const DwTrie *trie = &addition->fingerprint->trie;
  DwYieldSet missing = 0;
  DwYieldSet stored = 0;
  DwYieldSet doubted = 0;

  DW_JSON_FOREACH (uses, dw_json_member (profile, "uses"))
    {
      const DwFact *bucket = dw_shapes_find (self->shapes, DW_FACT_BUCKET, uses->key, NULL, NULL);

      if (bucket != NULL && bucket->last_session == self->n_sessions)
        missing |= addition->build != 0 ? dw_profile_get_use (profile, uses->key, NULL)
                                        : find_absent_keys (addition, uses);
    }

  for (guint32 i = 1; i < trie->n_nodes; i++)
    {
      const DwNode *node = &trie->nodes[i];
      const DwFact *fact = get_fact (addition, i);
      DwYieldSet beside;

      if (fact == NULL || (node->tag != DW_JSON_INT && node->tag != DW_JSON_OBJECT))
        continue;

      beside =
          node->novelty == DW_NODE_NOVEL ? dw_profile_get_use (profile, fact->bucket, NULL) : 0;
      doubted |= (beside & ~DW_YIELDS_TOKENS) == 0 ? beside : 0;
      if (node->tag == DW_JSON_INT)
        stored |= dw_profile_get_use (profile, fact->bucket, fact->key);
    }
  return ((missing & ~stored) | doubted) & DW_YIELDS_TOKENS;
}

static void
measure (const Addition *addition)
{
  DwSample *self = addition->sample;
  DwFingerprint *fingerprint = addition->fingerprint;
  DwLoss unread = { .events = dw_fingerprint_count_unread (fingerprint) };
  GHashTableIter iter;
  gpointer fact;
  gpointer loss;

  add_faults (addition);
  charge_novelties (addition);

  /* A full trie may lack keys that the records have. */
  if (fingerprint->trie.n_nodes < fingerprint->trie.limit && self->trie.n_nodes < MAX_NODES &&
      self->name_bytes <= MAX_NAME_BYTES)
    for (guint32 i = 1; i < fingerprint->trie.n_nodes; i++)
      check_needs (addition, i);

  /* Several facts may tell of one loss, so the session's is the largest of them, not their sum. */
  if (fingerprint->explanations->len == 0)
    dw_loss_unite (&fingerprint->loss, &unread);
  g_hash_table_iter_init (&iter, addition->losses);
  while (g_hash_table_iter_next (&iter, &fact, &loss))
    {
      dw_loss_add (&((DwFact *) fact)->lost, loss);
      dw_loss_unite (&fingerprint->loss, loss);
    }
  if (g_hash_table_size (addition->losses) > 0)
    dw_loss_add (&self->lost, &fingerprint->loss);
}

void
dw_sample_add (DwSample *self, DwFingerprint *fingerprint, const DwOrigin *origin)
{
  const DwOrigin fresh = { .changed_at = dw_time_now () };
  g_autofree guint32 *places = g_new0 (guint32, fingerprint->trie.n_nodes);
  g_autoptr (GHashTable) losses = g_hash_table_new_full (NULL, NULL, NULL, g_free);
  Addition addition = { self, fingerprint, origin != NULL ? origin : &fresh, .places = places,
                        .losses = losses };

  addition.build =
      MAX (fingerprint->newest_build, dw_version_pack (addition.origin->writer_version));
  addition.has_explained_loss =
      fingerprint->explanations->len > 0 && fingerprint->loss.sessions > 0;
  self->n_sessions++;
  add_nodes (&addition);
  if (!addition.origin->is_history)
    {
      self->newest_build = MAX (self->newest_build, addition.build);
      measure (&addition);
    }
  dw_yield_watch_add (self->watch, fingerprint, addition.origin, addition.build,
                      addition.origin->is_history ? 0 : find_missing_counts (&addition));
}

DwSample *
dw_sample_new (const DwJson *rules)
{
  DwSample *self = g_new0 (DwSample, 1);

  self->rules = rules;
  dw_trie_init (&self->trie, MAX_NODES);
  self->facts = g_ptr_array_new ();
  g_ptr_array_add (self->facts, NULL);
  self->shapes = dw_shapes_new ();
  self->bucket = g_string_new (NULL);
  self->watch = dw_yield_watch_new ();
  return self;
}

void
dw_sample_free (DwSample *self)
{
  if (self == NULL)
    return;

  dw_trie_clear (&self->trie);
  g_ptr_array_unref (self->facts);
  dw_shapes_free (self->shapes);
  g_string_free (self->bucket, TRUE);
  dw_yield_watch_free (self->watch);
  g_free (self);
}

DwShapes *
dw_sample_get_shapes (DwSample *self)
{
  self->shapes->lost = dw_yield_watch_report (self->watch, self->shapes);
  dw_loss_add (&self->shapes->lost, &self->lost);
  return self->shapes;
}

gboolean
dw_sample_wants_history (DwSample *self)
{
  return dw_yield_watch_wants_history (self->watch);
}

guint64
dw_sample_get_newest_build (DwSample *self)
{
  return self->newest_build;
}

/* Saving */

static const char *const fact_kind_names[] = {
  [DW_FACT_BUCKET] = "bucket",
  [DW_FACT_KEY] = "key",
  [DW_FACT_TYPE] = "type",
  [DW_FACT_VALUE] = "value",
  [DW_FACT_MISSING] = "missing",
  [DW_FACT_SHORTFALL] = "shortfall",
  [DW_FACT_UNPARSEABLE] = "unparseable",
};

JsonObject *
dw_sample_to_json (DwSample *self)
{
  const DwShapes *shapes = dw_sample_get_shapes (self);
  JsonObject *object = json_object_new ();
  JsonArray *faults = dw_object_add_array (object, "faults");

  dw_shapes_write_json (shapes, object);
  json_object_set_object_member (object, "type_keys", dw_shapes_get_type_keys (shapes));
  json_object_set_object_member (object, "type_counts", dw_shapes_get_type_counts (shapes));

  for (guint i = 0; i < shapes->facts->len; i++)
    {
      const DwFact *fact = shapes->facts->pdata[i];
      JsonObject *fault;

      if (fact->lost.sessions == 0)
        continue;
      fault = dw_array_add_object (faults);
      json_object_set_string_member (fault, "fact", fact_kind_names[fact->kind]);
      json_object_set_string_member (fault, "bucket", fact->bucket);
      json_object_set_string_member (fault, "missing_key", fact->key);
      json_object_set_string_member (fault, "condition", fact->detail);
      dw_loss_write_json (&fact->lost, fault, "lost");
    }
  return object;
}

/* A fault that names neither its fact nor its loss is a missing key or unparseable data, and costs
 * its session. */
static void
read_fault (DwSample *self, const DwJson *fault)
{
  const char *bucket = dw_json_string (fault, "bucket");
  const char *key = dw_json_string (fault, "missing_key");
  const char *detail = dw_json_string (fault, "condition");
  DwFactKind kind = key != NULL ? DW_FACT_MISSING : DW_FACT_UNPARSEABLE;
  DwLoss loss = dw_loss_read_json (fault, "lost");

  for (guint i = 0; i < G_N_ELEMENTS (fact_kind_names); i++)
    if (dw_json_equals (fault, "fact", fact_kind_names[i]))
      kind = i;
  if (bucket == NULL ||
      (kind < DW_FACT_MISSING && dw_shapes_find (self->shapes, kind, bucket, key, detail) == NULL))
    return;

  loss.sessions = MAX (loss.sessions, 1);
  dw_shapes_ensure (self->shapes, kind, bucket, key, detail)->lost = loss;
  dw_loss_unite (&self->lost, &loss);
}

DwSample *
dw_sample_new_from_json (const DwJson *rules, const DwJson *json)
{
  DwSample *self = dw_sample_new (rules);

  dw_shapes_read_json (self->shapes, json);
  DW_JSON_FOREACH (number, dw_json_member (json, "type_counts"))
    if (number->key != NULL)
      dw_shapes_ensure (self->shapes, DW_FACT_BUCKET, number->key, NULL, NULL)->n_records =
          (guint64) MAX (dw_json_int (number, NULL), 0);

  DW_JSON_FOREACH (fault, dw_json_member (json, "faults"))
    read_fault (self, fault);
  return self;
}
