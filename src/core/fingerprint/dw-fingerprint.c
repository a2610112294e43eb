#include "fingerprint/dw-fingerprint-private.h"

#include "base/dw-time.h"
#include "fingerprint/dw-rules.h"

#define MIN_BAD_RECORDS 3
#define MAX_FAULTS 8

/* What the rules say of a node, worked out when a record first reaches it. */
enum
{
  RESOLVED = 1 << 0,
  CLOSED = 1 << 1, /* Its value is data. */
  KEEPS_VALUES = 1 << 2,
  SPLITS = 1 << 3,
};

static void walk_record (DwFingerprint *self, const DwJson *rule, guint tag, const DwJson *record,
                         guint depth);
static void walk_value (DwFingerprint *self, guint32 node, const DwJson *value, guint depth);

static guint32
add_text (DwFingerprint *self, const char *text)
{
  /* Sightings in one file follow each other, so a repeated text is a recent one. */
  for (guint i = self->texts->len; i > 1 && i + 16 > self->texts->len; i--)
    if (strcmp (self->texts->pdata[i - 1], text) == 0)
      return i - 1;

  g_ptr_array_add (self->texts, g_strdup (text));
  return self->texts->len - 1;
}

static gint64
find_time (const DwJson *record)
{
  static const char *const paths[] = { "timestamp", "time.created", "time.start", "time" };
  gint64 time = DW_TIME_UNKNOWN;

  for (guint i = 0; i < G_N_ELEMENTS (paths) && time == DW_TIME_UNKNOWN; i++)
    time = dw_json_time (record, paths[i]);
  return MAX (time, DW_TIME_UNKNOWN);
}

static guint32
add_sighting (DwFingerprint *self, const DwRecord *record)
{
  DwSighting sighting = {
    .path = add_text (self, record->path != NULL ? record->path : ""),
    .stream = add_text (self, record->stream != NULL ? record->stream : ""),
    .line = record->place.line,
    .time = find_time (record->json),
  };

  g_array_append_val (self->sightings, sighting);
  return self->sightings->len - 1;
}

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
      node->flags |= dw_rules_find (self->rules, "opaque", bucket, key) != NULL ? CLOSED : 0;
      node->rule = dw_rules_find (self->rules, "inner", bucket, key);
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
  self->trie.nodes[index].rule =
      dw_json_member (dw_json_member (self->rules, "required"), self->bucket->str);
}

static void
resolve (DwFingerprint *self, guint32 index)
{
  DwNode *node = &self->trie.nodes[index];

  if (node->sighting == 0)
    {
      if (self->sighting == 0)
        self->sighting = add_sighting (self, self->record);
      node->sighting = self->sighting;
      if (self->build == 0)
        g_array_append_val (self->undated, index);
    }

  node->flags = RESOLVED;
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

  DW_JSON_FOREACH (required, self->trie.nodes[node].rule)
    if (dw_json_member (object, dw_json_string (required, NULL)) != NULL)
      previous = visit (self, node, previous, DW_TAG_REQUIRED, required->string, required->length);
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

          if (element->type >= DW_JSON_ARRAY)
            walk_value (self, child, element, depth + (element->type == DW_JSON_ARRAY));
        }
    }
  else if (rule != NULL)
    walk_record (self, rule, DW_TAG_INNER, value, depth + 1);
  else if ((flags & SPLITS) != 0 && (split = dw_rules_get_split (value)) != NULL)
    walk_members (self,
                  visit (self, node, DW_NODE_ROOT, DW_TAG_SPLIT, split->string, split->length),
                  value, depth + 1);
  else
    walk_members (self, node, value, depth + 1);
}

static void
walk_record (DwFingerprint *self, const DwJson *rule, guint tag, const DwJson *record, guint depth)
{
  GString *bucket = self->bucket;

  dw_rules_name_record (rule, record, bucket);
  walk_members (self, visit (self, DW_NODE_ROOT, DW_NODE_ROOT, tag, bucket->str, bucket->len),
                record, depth);
}

/* Records that name no build were written by one no newer than the next that does. */
static void
note_build (DwFingerprint *self, const DwJson *record)
{
  guint64 build = 0;

  if (self->version_path != NULL)
    build = dw_build_parse (dw_json_string (record, self->version_path));
  self->newest_build = MAX (self->newest_build, build);
  self->build = self->header_only ? 0 : build;
  if (self->build == 0)
    return;

  for (guint i = 0; i < self->undated->len; i++)
    self->trie.nodes[g_array_index (self->undated, guint32, i)].build = self->newest_build;
  g_array_set_size (self->undated, 0);
}

DwTally *
dw_fingerprint_get_tally (DwFingerprint *self, const char *stream)
{
  DwTally tally = { 0 };

  for (guint i = 0; i < self->tallies->len; i++)
    if (strcmp (g_array_index (self->tallies, DwTally, i).stream, stream) == 0)
      return &g_array_index (self->tallies, DwTally, i);

  tally.stream = g_intern_string (stream);
  tally.rule = dw_json_member (dw_json_member (self->rules, "streams"), stream);
  tally.path = g_string_new (NULL);
  g_array_append_val (self->tallies, tally);
  return &g_array_index (self->tallies, DwTally, self->tallies->len - 1);
}

gboolean
dw_tally_get_fault (const DwTally *self, DwFault *fault)
{
  guint64 total = (guint64) self->n_objects + self->n_others + self->n_bad;

  *fault = (DwFault){ self->first_bad, self->n_bad, self->message };
  if (self->n_bad >= MIN_BAD_RECORDS &&
      (self->n_bad_at_end >= MIN_BAD_RECORDS || (guint64) self->n_bad * 5 > total))
    return TRUE;
  if (self->n_others < MIN_BAD_RECORDS || (guint64) self->n_others * 2 <= total)
    return FALSE;

  fault->count += self->n_others;
  return TRUE;
}

static void
add_fault (DwFingerprint *self, const DwFault *fault)
{
  if (self->faults->len < MAX_FAULTS)
    g_array_append_vals (self->faults, fault, 1);
}

/* Each file is judged alone, but files too short for that, such as documents, are judged together.
 */
static DwTally *
follow_file (DwFingerprint *self, const DwRecord *record)
{
  DwTally *tally = dw_fingerprint_get_tally (self, record->stream != NULL ? record->stream : "");
  DwFault fault;

  if (record->path == NULL || strcmp (tally->path->str, record->path) == 0)
    return tally;

  g_string_assign (tally->path, record->path);
  if (tally->n_bad > 0 && tally->n_bad < MIN_BAD_RECORDS && tally->n_objects == 0)
    return tally;

  if (dw_tally_get_fault (tally, &fault))
    add_fault (self, &fault);
  *tally = (DwTally){ tally->stream, tally->rule, tally->path };
  return tally;
}

static void
note_first_bad (DwFingerprint *self, DwTally *tally, const DwRecord *record, const char *message)
{
  if (tally->first_bad != 0)
    return;

  tally->first_bad = add_sighting (self, record);
  tally->message = add_text (self, message);
}

static void
observe_object (DwFingerprint *self, const DwJson *rule, const DwJson *object)
{
  const DwJson *counted = dw_json_member (rule, "counted");

  note_build (self, object);
  walk_record (self, rule,
               counted == NULL || dw_json_bool (counted, NULL) ? DW_TAG_RECORD : DW_TAG_INNER,
               object, 0);
}

static void
record_cb (gpointer data, const DwRecord *record)
{
  DwFingerprint *self = data;
  DwTally *tally = follow_file (self, record);
  gboolean is_list = dw_json_is (record->json, DW_JSON_ARRAY) && dw_json_bool (tally->rule, "each");

  if (tally->rule == NULL)
    return;

  self->n_records++;
  self->record = record;
  self->sighting = 0;
  tally->n_bad_at_end = 0;
  if (!is_list && !dw_json_is (record->json, DW_JSON_OBJECT))
    {
      tally->n_others++;
      note_first_bad (self, tally, record, "not a JSON object");
      return;
    }

  tally->n_objects++;
  if (!is_list)
    observe_object (self, tally->rule, record->json);
  DW_JSON_FOREACH (element, is_list ? record->json : NULL)
    if (element->type == DW_JSON_OBJECT)
      observe_object (self, tally->rule, element);
}

static void
bad_record_cb (gpointer data, const DwRecord *record, const GError *error)
{
  DwFingerprint *self = data;
  DwTally *tally = follow_file (self, record);

  if (tally->rule == NULL)
    return;

  self->n_records++;
  self->n_bad++;
  tally->n_bad++;
  tally->n_bad_at_end++;
  note_first_bad (self, tally, record, error->message);
}

/* Whether an error is about this computer or this moment, and so says nothing of the format. */
static gboolean
is_circumstance (const GError *error)
{
  static const int codes[] = {
    G_IO_ERROR_BUSY,          G_IO_ERROR_CANCELLED,         G_IO_ERROR_NOT_FOUND,
    G_IO_ERROR_PARTIAL_INPUT, G_IO_ERROR_PERMISSION_DENIED, G_IO_ERROR_TOO_MANY_OPEN_FILES,
    G_IO_ERROR_NO_SPACE,
  };

  for (guint i = 0; i < G_N_ELEMENTS (codes); i++)
    if (g_error_matches (error, G_IO_ERROR, codes[i]))
      return TRUE;
  return error->domain == G_FILE_ERROR;
}

static void
bad_source_cb (gpointer data, const char *stream, const char *path, const GError *error)
{
  DwFingerprint *self = data;
  DwRecord record = { .stream = stream, .path = path };
  DwFault fault = { .count = 1 };

  if (is_circumstance (error) || self->faults->len >= MAX_FAULTS)
    return;

  fault.sighting = add_sighting (self, &record);
  fault.message = add_text (self, error->message);
  add_fault (self, &fault);
}

static void
clear_tally (gpointer data)
{
  g_string_free (((DwTally *) data)->path, TRUE);
}

DwFingerprint *
dw_fingerprint_new (const DwJson *rules)
{
  DwFingerprint *self = g_new0 (DwFingerprint, 1);

  self->rules = rules;
  dw_trie_init (&self->trie, DW_FINGERPRINT_MAX_NODES);
  self->texts = g_ptr_array_new_with_free_func (g_free);
  g_ptr_array_add (self->texts, g_strdup (""));
  self->sightings = g_array_set_size (g_array_new (FALSE, TRUE, sizeof (DwSighting)), 1);
  self->tallies = g_array_new (FALSE, FALSE, sizeof (DwTally));
  g_array_set_clear_func (self->tallies, clear_tally);
  self->faults = g_array_new (FALSE, FALSE, sizeof (DwFault));
  self->version_path = dw_json_string (rules, "writer_version.path");
  self->header_only = dw_json_bool (rules, "writer_version.header_only");
  self->undated = g_array_new (FALSE, FALSE, sizeof (guint32));
  self->bucket = g_string_new (NULL);
  return self;
}

void
dw_fingerprint_free (DwFingerprint *self)
{
  if (self == NULL)
    return;

  dw_trie_clear (&self->trie);
  g_ptr_array_unref (self->texts);
  g_array_unref (self->sightings);
  g_array_unref (self->tallies);
  g_array_unref (self->faults);
  g_array_unref (self->undated);
  g_string_free (self->bucket, TRUE);
  g_free (self);
}

DwObserver
dw_fingerprint_observe (DwFingerprint *self)
{
  return (DwObserver){ record_cb, bad_record_cb, bad_source_cb, self };
}

guint64
dw_fingerprint_count_records (DwFingerprint *self)
{
  return self->n_records;
}

guint64
dw_fingerprint_count_bad_records (DwFingerprint *self)
{
  return self->n_bad;
}

guint64
dw_fingerprint_count_bucket (DwFingerprint *self, const char *pattern)
{
  guint64 count = 0;

  for (guint32 i = 1; i < self->trie.n_nodes; i++)
    if (self->trie.nodes[i].parent == DW_NODE_ROOT &&
        dw_rules_match (pattern, dw_trie_get_name (&self->trie, i), NULL))
      count += self->trie.nodes[i].count;
  return count;
}

gboolean
dw_fingerprint_has_failed (DwFingerprint *self)
{
  return self->faults->len > 0;
}
