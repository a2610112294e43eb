#include "fingerprint/dw-shapes.h"

#include "base/dw-text.h"
#include "fingerprint/dw-rules.h"

#include <string.h>

DwRepair *
dw_repair_new (DwMapping *mapping)
{
  DwRepair *self = g_atomic_rc_box_new0 (DwRepair);

  self->mapping = mapping;
  return self;
}

DwRepair *
dw_repair_ref (DwRepair *self)
{
  return g_atomic_rc_box_acquire (self);
}

static void
repair_clear (gpointer data)
{
  dw_mapping_free (((DwRepair *) data)->mapping);
}

void
dw_repair_unref (DwRepair *self)
{
  g_atomic_rc_box_release_full (self, repair_clear);
}

static guint
hash_text (const char *text)
{
  return text != NULL ? g_str_hash (text) : 0;
}

static guint
hash_fact (gconstpointer data)
{
  const DwFact *fact = data;

  return ((hash_text (fact->bucket) * 31 + hash_text (fact->key)) * 31 + hash_text (fact->detail)) ^
         fact->kind;
}

static gboolean
equal_facts (gconstpointer left, gconstpointer right)
{
  const DwFact *a = left;
  const DwFact *b = right;

  return a->kind == b->kind && g_strcmp0 (a->key, b->key) == 0 &&
         g_strcmp0 (a->detail, b->detail) == 0 && g_strcmp0 (a->bucket, b->bucket) == 0;
}

static void
free_fact (gpointer data)
{
  DwFact *fact = data;

  g_clear_pointer (&fact->members, g_ptr_array_unref);
  g_free (fact);
}

DwShapes *
dw_shapes_new (void)
{
  DwShapes *self = g_new0 (DwShapes, 1);

  self->facts = g_ptr_array_new_with_free_func (free_fact);
  self->table = g_hash_table_new (hash_fact, equal_facts);
  self->strings = g_string_chunk_new (4096);
  self->repairs = g_ptr_array_new_with_free_func ((GDestroyNotify) dw_repair_unref);
  return self;
}

void
dw_shapes_free (DwShapes *self)
{
  if (self == NULL)
    return;

  g_hash_table_unref (self->table);
  g_ptr_array_unref (self->facts);
  g_string_chunk_free (self->strings);
  g_ptr_array_unref (self->repairs);
  g_free (self);
}

DwFact *
dw_shapes_find_fact (const DwShapes *self, const DwFact *like)
{
  return g_hash_table_lookup (self->table, like);
}

DwFact *
dw_shapes_find (const DwShapes *self, DwFactKind kind, const char *bucket, const char *key,
                const char *detail)
{
  return dw_shapes_find_fact (self, &(DwFact){ kind, bucket, key, detail });
}

const char *
dw_shapes_keep_string (DwShapes *self, const char *text)
{
  return text != NULL ? g_string_chunk_insert_const (self->strings, text) : NULL;
}

DwFact *
dw_shapes_ensure (DwShapes *self, DwFactKind kind, const char *bucket, const char *key,
                  const char *detail)
{
  DwFact *fact = dw_shapes_find (self, kind, bucket, key, detail);
  DwFact *owner = NULL;

  if (fact != NULL)
    return fact;

  if (kind == DW_FACT_KEY)
    owner = dw_shapes_ensure (self, DW_FACT_BUCKET, bucket, NULL, NULL);
  else if (kind == DW_FACT_TYPE || kind == DW_FACT_VALUE)
    owner = dw_shapes_ensure (self, DW_FACT_KEY, bucket, key, NULL);

  fact = g_new (DwFact, 1);
  *fact = (DwFact){
    .kind = kind,
    .bucket = dw_shapes_keep_string (self, bucket),
    .key = dw_shapes_keep_string (self, key),
    .detail = dw_shapes_keep_string (self, detail),
    .owner = owner,
    .members = kind <= DW_FACT_KEY ? g_ptr_array_new () : NULL,
    .old_build = G_MAXUINT64,
  };
  if (owner != NULL)
    g_ptr_array_add (owner->members, fact);
  g_ptr_array_add (self->facts, fact);
  g_hash_table_add (self->table, fact);
  return fact;
}

gboolean
dw_fact_init_for_node (DwFact *fact, const DwTrie *trie, guint32 node, GString *bucket)
{
  static const char *const element_types[] = {
    [DW_JSON_BOOL] = "boolean[]", [DW_JSON_INT] = "number[]",    [DW_JSON_STRING] = "string[]",
    [DW_JSON_ARRAY] = "array[]",  [DW_JSON_OBJECT] = "object[]", [DW_TAG_ELEMENT - 1] = NULL,
  };
  guint tag = trie->nodes[node].tag;
  guint32 key = dw_trie_find_key (trie, node);

  if (dw_tag_is_record (tag) || tag == DW_TAG_SPLIT)
    {
      dw_trie_name_bucket (trie, node, bucket);
      *fact = (DwFact){ DW_FACT_BUCKET, bucket->str };
      return TRUE;
    }
  if (tag == DW_TAG_REQUIRED || trie->nodes[key].parent == DW_NODE_ROOT)
    return FALSE;

  dw_trie_name_bucket (trie, trie->nodes[key].parent, bucket);
  *fact = (DwFact){ DW_FACT_TYPE, bucket->str, dw_trie_get_name (trie, key) };
  if (tag == DW_TAG_VALUE)
    {
      fact->kind = DW_FACT_VALUE;
      fact->detail = dw_trie_get_name (trie, node);
    }
  else
    fact->detail =
        tag < DW_TAG_ELEMENT ? dw_json_get_type_name (tag) : element_types[tag - DW_TAG_ELEMENT];
  return fact->detail != NULL;
}

gboolean
dw_fact_is_open (const DwFact *fact, const DwJson *rules)
{
  return fact->kind < DW_FACT_MISSING &&
         (dw_rules_find (rules, "open", fact->bucket, NULL) != NULL ||
          (fact->kind == DW_FACT_VALUE &&
           dw_rules_classify_values (rules, fact->bucket, fact->key, FALSE) == DW_VALUES_ORIGIN));
}

DwFact *
dw_shapes_add_node (DwShapes *self, const DwTrie *trie, guint32 node, GString *bucket)
{
  DwFact fact;

  if (!dw_fact_init_for_node (&fact, trie, node, bucket))
    return NULL;
  return dw_shapes_ensure (self, fact.kind, fact.bucket, fact.key, fact.detail);
}

static gboolean
holds_objects (const DwShapes *self, const char *bucket, const char *key)
{
  return dw_shapes_find (self, DW_FACT_TYPE, bucket, key, "object") != NULL ||
         dw_shapes_find (self, DW_FACT_TYPE, bucket, key, "array") != NULL;
}

/* Kinds and keys may hold dots and colons themselves, so every reading of the name is tried. */
DwFact *
dw_shapes_find_holder (const DwShapes *self, const char *bucket)
{
  g_autofree char *name = g_strdup (bucket);

  for (char *dot = strrchr (name, '.'); dot != NULL; dot = strrchr (name, '.'))
    {
      g_autofree char *key = g_strdup (bucket + (dot - name) + 1);
      char *colon;

      *dot = '\0';
      while (!holds_objects (self, name, key) && (colon = strrchr (key, ':')) != NULL)
        *colon = '\0';
      if (holds_objects (self, name, key))
        return dw_shapes_find (self, DW_FACT_KEY, name, key, NULL);
    }
  return NULL;
}

GPtrArray *
dw_fact_list_members (const DwFact *fact, DwFactKind kind)
{
  GPtrArray *names = g_ptr_array_new_null_terminated (1, NULL, TRUE);

  for (guint i = 0; fact != NULL && i < fact->members->len; i++)
    {
      const DwFact *member = fact->members->pdata[i];

      if (member->kind == kind)
        g_ptr_array_add (names, (gpointer) (kind == DW_FACT_KEY ? member->key : member->detail));
    }
  g_ptr_array_sort (names, dw_text_compare_pointers);
  return names;
}

static JsonObject *
ensure_object (JsonObject *parent, const char *key)
{
  return json_object_has_member (parent, key) ? json_object_get_object_member (parent, key)
                                              : dw_object_add_object (parent, key);
}

void
dw_shapes_write_json (const DwShapes *self, JsonObject *object)
{
  JsonObject *buckets = dw_object_add_object (object, "buckets");
  JsonObject *values = dw_object_add_object (object, "values");

  for (guint i = 0; i < self->facts->len; i++)
    {
      const DwFact *fact = self->facts->pdata[i];

      if (fact->kind == DW_FACT_BUCKET)
        ensure_object (buckets, fact->bucket);
      if (fact->kind != DW_FACT_KEY)
        continue;

      g_autoptr (GPtrArray) types = dw_fact_list_members (fact, DW_FACT_TYPE);
      g_autoptr (GPtrArray) kinds = dw_fact_list_members (fact, DW_FACT_VALUE);
      g_autofree char *joined = g_strjoinv (" ", (GStrv) types->pdata);

      json_object_set_string_member (ensure_object (buckets, fact->bucket), fact->key, joined);
      if (kinds->len > 0)
        dw_object_set_strv (ensure_object (values, fact->bucket), fact->key,
                            (const char *const *) kinds->pdata);
    }
}

static void
read_key (DwShapes *self, const char *bucket, const DwJson *key)
{
  g_auto (GStrv) types = g_strsplit (key->type == DW_JSON_STRING ? key->string : "", " ", -1);

  dw_shapes_ensure (self, DW_FACT_KEY, bucket, key->key, NULL);
  for (guint i = 0; types[i] != NULL; i++)
    dw_shapes_ensure (self, DW_FACT_TYPE, bucket, key->key, types[i]);
}

static const DwJson *
only_object (const DwJson *value)
{
  return dw_json_is (value, DW_JSON_OBJECT) ? value : NULL;
}

void
dw_shapes_read_json (DwShapes *self, const DwJson *object)
{
  DW_JSON_FOREACH (bucket, only_object (dw_json_member (object, "buckets")))
    {
      dw_shapes_ensure (self, DW_FACT_BUCKET, bucket->key, NULL, NULL);
      DW_JSON_FOREACH (key, only_object (bucket))
        read_key (self, bucket->key, key);
    }

  DW_JSON_FOREACH (bucket, only_object (dw_json_member (object, "values")))
    DW_JSON_FOREACH (key, only_object (bucket))
      DW_JSON_FOREACH (value, key)
        if (value->type == DW_JSON_STRING)
          dw_shapes_ensure (self, DW_FACT_VALUE, bucket->key, key->key, value->string);
}

JsonObject *
dw_shapes_get_type_keys (const DwShapes *self)
{
  JsonObject *object = json_object_new ();

  for (guint i = 0; i < self->facts->len; i++)
    {
      const DwFact *fact = self->facts->pdata[i];

      if (fact->kind == DW_FACT_BUCKET)
        {
          g_autoptr (GPtrArray) keys = dw_fact_list_members (fact, DW_FACT_KEY);

          dw_object_set_strv (object, fact->bucket, (const char *const *) keys->pdata);
        }
    }
  return object;
}

JsonObject *
dw_shapes_get_type_counts (const DwShapes *self)
{
  JsonObject *object = json_object_new ();

  for (guint i = 0; i < self->facts->len; i++)
    {
      const DwFact *fact = self->facts->pdata[i];

      if (fact->n_records > 0)
        json_object_set_int_member (object, fact->bucket, (gint64) fact->n_records);
    }
  return object;
}
