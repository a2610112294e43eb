#include "fingerprint/dw-sample.h"

#include "base/dw-time.h"
#include "base/dw-version.h"
#include "fingerprint/dw-fingerprint-private.h"
#include "fingerprint/dw-rules.h"

/* Past these, a sample has drifted beyond doubt, and learns nothing more. */
#define MAX_NODES 60000
#define MAX_NAME_BYTES ((gsize) 16 * 1024 * 1024)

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
};

typedef struct
{
  DwSample *sample;
  DwFingerprint *fingerprint;
  const DwOrigin *origin;
  guint64 build; /* Of the session as a whole. */
} Addition;

static const char *const type_names[] = {
  [DW_JSON_NULL] = "null",
  [DW_JSON_BOOL] = "boolean",
  [DW_JSON_INT] = "number",
  [DW_JSON_STRING] = "string",
  [DW_JSON_ARRAY] = "array",
  [DW_JSON_OBJECT] = "object",
  [DW_TAG_ELEMENT + DW_JSON_BOOL] = "boolean[]",
  [DW_TAG_ELEMENT + DW_JSON_INT] = "number[]",
  [DW_TAG_ELEMENT + DW_JSON_STRING] = "string[]",
  [DW_TAG_ELEMENT + DW_JSON_ARRAY] = "array[]",
  [DW_TAG_ELEMENT + DW_JSON_OBJECT] = "object[]",
  [DW_TAG_RECORD] = NULL,
};

static DwFact *
make_fact (DwSample *self, guint32 index)
{
  const DwTrie *trie = &self->trie;
  guint tag = trie->nodes[index].tag;
  const char *name = dw_trie_get_name (trie, index);
  guint32 key = index;

  if (dw_tag_is_record (tag))
    return dw_shapes_ensure (self->shapes, DW_FACT_BUCKET, name, NULL, NULL);
  if (tag != DW_TAG_VALUE && (tag > DW_TAG_RECORD || type_names[tag] == NULL))
    return NULL;

  while (trie->nodes[key].tag >= DW_TAG_ELEMENT && trie->nodes[key].parent != DW_NODE_ROOT)
    key = trie->nodes[key].parent;
  if (trie->nodes[key].parent == DW_NODE_ROOT)
    return NULL;

  dw_trie_name_bucket (trie, trie->nodes[key].parent, self->bucket);
  self->name_bytes += self->bucket->len;
  if (self->name_bytes > MAX_NAME_BYTES)
    return NULL;
  return dw_shapes_ensure (self->shapes, tag == DW_TAG_VALUE ? DW_FACT_VALUE : DW_FACT_TYPE,
                           self->bucket->str, dw_trie_get_name (trie, key),
                           tag == DW_TAG_VALUE ? name : type_names[tag]);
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
 * resumed the session, unless its file has not changed since. */
static void
note_build (const Addition *addition, DwFact *fact, guint64 own_build)
{
  guint64 build = own_build != 0 ? own_build : addition->build;

  if (build != 0 && (fact->first_build == 0 || build < fact->first_build))
    fact->first_build = build;
  if (own_build != 0 || addition->origin->predates_baseline)
    fact->old_build = MIN (fact->old_build, build);
}

/* Notes an occurrence of @fact, and so of its owners. */
static void
note (const Addition *addition, DwFact *fact, guint32 sighting, guint64 build)
{
  for (; fact != NULL; fact = fact->owner)
    {
      note_build (addition, fact, build);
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
  fact->count += node->count;
  if (node->tag == DW_TAG_RECORD)
    fact->n_records += node->count;
  else if (node->tag < DW_TAG_ELEMENT)
    fact->owner->count += node->count;
}

static void
add_nodes (const Addition *addition, guint32 *places)
{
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

static void
add_missing (const Addition *addition, const DwNode *node, const char *bucket, const char *key,
             const char *condition)
{
  DwFact *fact =
      dw_shapes_ensure (addition->sample->shapes, DW_FACT_MISSING, bucket, key, condition);

  if (fact->last_session != addition->sample->n_sessions)
    fact->count += node->count;
  note (addition, fact, node->sighting, node->build);
}

static gboolean
has_required_child (const DwTrie *trie, guint32 value, const DwJson *key)
{
  for (guint32 i = value + 1; i < trie->n_nodes; i++)
    if (trie->nodes[i].parent == value &&
        dw_trie_node_is (trie, i, DW_TAG_REQUIRED, key->string, key->length))
      return TRUE;
  return FALSE;
}

/* The "required" rule of the bucket whose keys are the children of a node, or of a value. */
static const DwJson *
find_required (DwSample *self, guint32 index)
{
  DwNode *node = &self->trie.nodes[index];

  if (node->flags != 0 || node->tag == DW_TAG_REQUIRED ||
      (node->tag < DW_TAG_RECORD && node->tag % DW_TAG_ELEMENT != DW_JSON_OBJECT))
    return node->rule;

  node->flags = 1;
  if (node->tag == DW_TAG_VALUE)
    dw_trie_name_kind (&self->trie, index, self->bucket);
  else
    dw_trie_name_bucket (&self->trie, index, self->bucket);
  node->rule = dw_json_member (dw_json_member (self->rules, "required"), self->bucket->str);
  return node->rule;
}

static void
check_required (const Addition *addition, guint32 index, guint32 place, const DwJson *rule)
{
  DwSample *self = addition->sample;
  const DwTrie *source = &addition->fingerprint->trie;
  const DwNode *node = &source->nodes[index];

  DW_JSON_FOREACH (key, rule)
    {
      if (key->type != DW_JSON_STRING)
        continue;

      if (node->tag != DW_TAG_VALUE)
        {
          const DwFact *bucket =
              dw_shapes_find (self->shapes, DW_FACT_BUCKET, rule->key, NULL, NULL);
          const DwFact *found =
              dw_shapes_find (self->shapes, DW_FACT_KEY, rule->key, key->string, NULL);

          if (bucket != NULL && bucket->last_session == self->n_sessions &&
              (found == NULL || found->last_session != self->n_sessions))
            add_missing (addition, node, rule->key, key->string, NULL);
        }
      else if (!has_required_child (source, index, key) && self->facts->pdata[place] != NULL)
        {
          const DwFact *value = self->facts->pdata[place];
          g_autofree char *condition = g_strconcat (value->key, "=", value->detail, NULL);

          add_missing (addition, node, value->bucket, key->string, condition);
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

void
dw_sample_add (DwSample *self, DwFingerprint *fingerprint, const DwOrigin *origin)
{
  const DwOrigin fresh = { .changed_at = dw_time_now () };
  Addition addition = { self, fingerprint, origin != NULL ? origin : &fresh };
  g_autofree guint32 *places = g_new0 (guint32, fingerprint->trie.n_nodes);

  addition.build =
      MAX (fingerprint->newest_build, dw_version_pack (addition.origin->writer_version));
  self->n_sessions++;
  add_nodes (&addition, places);
  if (addition.origin->is_history)
    return;

  self->newest_build = MAX (self->newest_build, addition.build);
  add_faults (&addition);

  /* A full trie may lack keys that the records have. */
  if (fingerprint->trie.n_nodes >= fingerprint->trie.limit || self->trie.n_nodes >= MAX_NODES ||
      self->name_bytes > MAX_NAME_BYTES)
    return;
  for (guint32 i = 1; i < fingerprint->trie.n_nodes; i++)
    check_required (&addition, i, places[i], find_required (self, places[i]));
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
  g_free (self);
}

DwShapes *
dw_sample_get_shapes (DwSample *self)
{
  return self->shapes;
}

guint64
dw_sample_get_newest_build (DwSample *self)
{
  return self->newest_build;
}

JsonObject *
dw_sample_to_json (DwSample *self)
{
  JsonObject *object = json_object_new ();
  JsonArray *faults = dw_object_add_array (object, "faults");

  dw_shapes_write_json (self->shapes, object);
  json_object_set_object_member (object, "type_keys", dw_shapes_get_type_keys (self->shapes));
  json_object_set_object_member (object, "type_counts", dw_shapes_get_type_counts (self->shapes));

  for (guint i = 0; i < self->shapes->facts->len; i++)
    {
      const DwFact *fact = self->shapes->facts->pdata[i];
      JsonObject *fault;

      if (fact->kind < DW_FACT_MISSING)
        continue;
      fault = dw_array_add_object (faults);
      json_object_set_string_member (fault, "bucket", fact->bucket);
      json_object_set_string_member (fault, "missing_key", fact->key);
      json_object_set_string_member (fault, "condition", fact->detail);
    }
  return object;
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
    {
      const char *bucket = dw_json_string (fault, "bucket");
      const char *key = dw_json_string (fault, "missing_key");

      if (bucket != NULL)
        dw_shapes_ensure (self->shapes, key != NULL ? DW_FACT_MISSING : DW_FACT_UNPARSEABLE, bucket,
                          key, dw_json_string (fault, "condition"));
    }
  return self;
}
