/* Counts the keys, types and values of one record into the fingerprint's trie. */
#include "base/dw-version.h"
#include "fingerprint/dw-fingerprint-private.h"

#include "fingerprint/dw-rules.h"

/* What the rules say of a node, worked out when a record first reaches it. */
enum
{
  RESOLVED = 1 << 0,
  CLOSED = 1 << 1, /* Its value is data. */
  KEEPS_VALUES = 1 << 2,
  SPLITS = 1 << 3,
  MAY_HIDE_TEXT = 1 << 4,
};

static void walk_record (DwFingerprint *self, const DwJson *rule, guint tag, const DwJson *record,
                         guint depth);
static void walk_value (DwFingerprint *self, guint32 node, const DwJson *value, guint depth);

static void
resolve_key (DwFingerprint *self, guint32 index)
{
  DwNode *node = &self->trie.nodes[index];
  const char *key = dw_trie_get_name (&self->trie, index);
  gboolean is_record = dw_tag_is_record (self->trie.nodes[node->parent].tag);
  const char *bucket;

  dw_trie_name_bucket (&self->trie, node->parent, self->bucket);
  bucket = self->bucket->str;

  if (strcmp (key, DW_DATA_NAME) == 0)
    node->flags |= CLOSED;
  else if (node->tag == DW_JSON_OBJECT || node->tag == DW_JSON_ARRAY)
    {
      node->flags |= is_record ? SPLITS : 0;
      node->rule = dw_rules_find (self->rules, "inner", bucket, key);
      if (dw_rules_is_opaque (self->rules, bucket, key))
        node->flags |= CLOSED;
    }
  else
    {
      DwValues values = dw_rules_classify_values (self->rules, bucket, key, is_record);

      if (values == DW_VALUES_VERSION ||
          (values != DW_VALUES_IGNORED && node->tag == DW_JSON_STRING))
        node->flags |= KEEPS_VALUES;
    }
}

static void
resolve_value (DwFingerprint *self, guint32 index)
{
  dw_trie_name_kind (&self->trie, index, self->bucket);
  self->trie.nodes[index].rule = dw_profile_get_needs (
      self->baseline != NULL ? self->baseline->profile : NULL, self->bucket->str);
}

static DwNodeNovelty
get_novelty (DwFingerprint *self, guint32 index)
{
  DwFact fact;

  if (!dw_novelty_is_expected (self->trie.nodes[self->trie.nodes[index].parent].novelty))
    return DW_NODE_IN_NOVEL;
  if (self->baseline == NULL || !dw_fact_init_for_node (&fact, &self->trie, index, self->bucket))
    return DW_NODE_KNOWN;

  if (!dw_baseline_lacks (self->baseline, &fact) &&
      (fact.kind != DW_FACT_TYPE ||
       !dw_baseline_lacks (self->baseline, &(DwFact){ DW_FACT_KEY, fact.bucket, fact.key })))
    return DW_NODE_KNOWN;

  /* A new version of the format changes nothing in the record that names it. */
  if (fact.kind == DW_FACT_VALUE &&
      dw_rules_classify_values (self->rules, fact.bucket, fact.key, FALSE) == DW_VALUES_VERSION)
    return DW_NODE_KNOWN;

  /* An open format may have any kind of record, but a record has some kind. */
  if (self->trie.nodes[index].tag == DW_TAG_RECORD &&
      g_str_has_suffix (fact.bucket, DW_MISSING_KIND))
    return DW_NODE_NOVEL;
  return dw_fact_is_open (&fact, self->rules) ? DW_NODE_OPEN : DW_NODE_NOVEL;
}

static void
resolve (DwFingerprint *self, guint32 index)
{
  DwNode *node = &self->trie.nodes[index];

  if (node->sighting == 0)
    {
      if (self->sighting == 0)
        self->sighting = dw_fingerprint_add_sighting (self, self->record);
      node->sighting = self->sighting;
      if (self->build == 0)
        g_array_append_val (self->undated, index);
    }

  node->flags = RESOLVED;
  node->novelty = (guint8) get_novelty (self, index);
  if (node->novelty == DW_NODE_NOVEL ||
      (node->novelty == DW_NODE_OPEN &&
       dw_fingerprint_get_setting (self, index)->is_named_like_text))
    node->flags |= MAY_HIDE_TEXT;
  if (node->tag == DW_TAG_VALUE)
    resolve_value (self, index);
  else if (node->tag < DW_TAG_ELEMENT && node->tag != DW_JSON_NULL && node->tag != DW_JSON_BOOL)
    resolve_key (self, index);
  else if (node->tag >= DW_TAG_ELEMENT && node->tag < DW_TAG_RECORD)
    {
      node->flags |= self->trie.nodes[node->parent].flags & SPLITS;
      node->rule = self->trie.nodes[node->parent].rule;
    }
}

static guint32
look_up (DwFingerprint *self, guint32 parent, guint tag, const char *name, gsize length)
{
  if (!dw_tag_is_record (tag) && dw_rules_is_data (name, length))
    return dw_trie_ensure (&self->trie, parent, tag, DW_DATA_NAME, strlen (DW_DATA_NAME));
  return dw_trie_ensure (&self->trie, parent, tag, name, length);
}

/* Counts a child of @parent. Records repeat their order, so the child is nearly always the one
 * that followed @previous last time, and then costs one comparison. */
static inline guint32
visit (DwFingerprint *self, guint32 parent, guint32 previous, guint tag, const char *name,
       gsize length)
{
  DwTrie *trie = &self->trie;
  guint32 index = previous != DW_NODE_ROOT ? trie->nodes[previous].next : trie->nodes[parent].first;
  DwNode *node;

  if (!dw_trie_node_is (trie, index, tag, name, length))
    {
      index = look_up (self, parent, tag, name, length);
      if (index == DW_NODE_ROOT)
        return index;
      if (previous != DW_NODE_ROOT)
        trie->nodes[previous].next = index;
      else
        trie->nodes[parent].first = index;
      if (trie->nodes[index].flags == 0)
        resolve (self, index);
    }

  node = &trie->nodes[index];
  node->count += node->count < G_MAXUINT32;
  if (self->build != 0 && (node->build == 0 || self->build < node->build))
    node->build = self->build;
  return index;
}

/* @object has @value as a member, or is NULL. */
static inline void
note_novelty (DwFingerprint *self, guint32 node, const DwJson *value, const DwJson *object)
{
  if (G_UNLIKELY ((self->trie.nodes[node].flags & MAY_HIDE_TEXT) != 0))
    g_array_append_val (self->novelties, ((DwNovelty){ node, value, object }));
}

static void
keep_value (DwFingerprint *self, guint32 key, const DwJson *value, const DwJson *object)
{
  char number[G_ASCII_DTOSTR_BUF_SIZE];
  guint32 previous = DW_NODE_ROOT;
  guint32 node;

  if (value->type == DW_JSON_STRING)
    node = visit (self, key, DW_NODE_ROOT, DW_TAG_VALUE, value->string, value->length);
  else
    {
      g_ascii_formatd (number, sizeof number, "%.15g", dw_json_double (value, NULL));
      node = visit (self, key, DW_NODE_ROOT, DW_TAG_VALUE, number, strlen (number));
    }

  note_novelty (self, node, object, NULL);
  DW_JSON_FOREACH (need, self->trie.nodes[node].rule)
    if (dw_json_member (object, need->key) != NULL)
      previous = visit (self, node, previous, DW_TAG_REQUIRED, need->key, need->key_length);
}

/* Integers and fractions are one type. */
static inline guint
get_type (const DwJson *value)
{
  return value->type == DW_JSON_DOUBLE ? DW_JSON_INT : value->type;
}

static void
walk_members (DwFingerprint *self, guint32 parent, const DwJson *object, guint depth)
{
  guint32 node = DW_NODE_ROOT;

  if (parent == DW_NODE_ROOT)
    return;

  DW_JSON_FOREACH (member, object)
    {
      node = visit (self, parent, node, get_type (member), member->key, member->key_length);
      note_novelty (self, node, member, object);
      if (member->type >= DW_JSON_ARRAY)
        walk_value (self, node, member, depth);
      else if ((self->trie.nodes[node].flags & KEEPS_VALUES) != 0)
        keep_value (self, node, member, object);
    }
}

static void
walk_value (DwFingerprint *self, guint32 node, const DwJson *value, guint depth)
{
  guint flags = self->trie.nodes[node].flags;
  const DwJson *rule = self->trie.nodes[node].rule;
  const DwJson *split;

  if (node == DW_NODE_ROOT || (flags & CLOSED) != 0 || depth >= DW_MAX_BUCKET_DEPTH)
    return;

  if (value->type == DW_JSON_ARRAY)
    {
      DW_JSON_FOREACH (element, value)
        {
          guint32 child =
              visit (self, node, DW_NODE_ROOT, DW_TAG_ELEMENT + get_type (element), "", 0);

          note_novelty (self, child, element, NULL);
          if (element->type >= DW_JSON_ARRAY)
            walk_value (self, child, element, depth + (element->type == DW_JSON_ARRAY));
        }
    }
  else if (rule != NULL)
    walk_record (self, rule, DW_TAG_INNER, value, depth + 1);
  else if ((flags & SPLITS) != 0 && (split = dw_rules_get_split (value)) != NULL)
    {
      node = visit (self, node, DW_NODE_ROOT, DW_TAG_SPLIT, split->string, split->length);
      note_novelty (self, node, value, NULL);
      walk_members (self, node, value, depth + 1);
    }
  else
    walk_members (self, node, value, depth + 1);
}

static void
walk_record (DwFingerprint *self, const DwJson *rule, guint tag, const DwJson *record, guint depth)
{
  GString *bucket = self->bucket;
  guint32 node;

  dw_rules_name_record (rule, record, bucket);
  node = visit (self, DW_NODE_ROOT, DW_NODE_ROOT, tag, bucket->str, bucket->len);
  note_novelty (self, node, record, NULL);
  walk_members (self, node, record, depth);
}

/* Records that name no build were written by one no newer than the next that does. */
static void
note_build (DwFingerprint *self, const DwJson *record)
{
  guint64 build = 0;

  if (self->version_path != NULL)
    build = dw_version_pack (dw_json_string (record, self->version_path));
  self->newest_build = MAX (self->newest_build, build);
  self->build = self->header_only ? 0 : build;
  if (self->build == 0)
    return;

  for (guint i = 0; i < self->undated->len; i++)
    self->trie.nodes[g_array_index (self->undated, guint32, i)].build = self->newest_build;
  g_array_set_size (self->undated, 0);
}

void
dw_fingerprint_walk (DwFingerprint *self, const DwJson *rule, const DwJson *object)
{
  const DwJson *counted = dw_json_member (rule, "counted");

  note_build (self, object);
  walk_record (self, rule,
               counted == NULL || dw_json_bool (counted, NULL) ? DW_TAG_RECORD : DW_TAG_INNER,
               object, 0);
}
