/* The tree of every path through some records. Observing a record only moves along it, so bucket
 * names are spelled out once for each node, not for each record. */
#pragma once

#include "json/dw-json.h"

#include <string.h>

G_BEGIN_DECLS

/* The root. It is nobody's child, so it also means "no node". */
#define DW_NODE_ROOT 0

typedef enum
{
  DW_TAG_KEY = 0,     /* Plus the value's DwJsonType. */
  DW_TAG_ELEMENT = 8, /* Plus the DwJsonType of an array's element. */
  DW_TAG_RECORD = 16,
  DW_TAG_INNER,    /* Named like a record, but not counted as one. */
  DW_TAG_SPLIT,    /* The "type" of an object on the first level. */
  DW_TAG_VALUE,    /* Of a key whose values belong to the format. */
  DW_TAG_REQUIRED, /* A required key, found beside that value. */
} DwTag;

typedef enum
{
  DW_NODE_KNOWN,
  DW_NODE_NOVEL, /* The built-in baseline lacks it. */
  DW_NODE_IN_NOVEL,
  DW_NODE_OPEN, /* It lacks it in an open bucket, which matters only if something was renamed. */
} DwNodeNovelty;

static inline gboolean
dw_novelty_is_expected (guint novelty)
{
  return novelty == DW_NODE_KNOWN || novelty == DW_NODE_OPEN;
}

typedef struct
{
  guint32 parent;
  guint32 name; /* An offset into the trie's names. */
  guint32 hash; /* Of the name. */
  guint8 length;
  guint8 tag;

  /* The rest belongs to whoever fills the trie. */
  guint8 flags;
  guint8 novelty;
  guint32 first; /* The child and the sibling that came next last time. */
  guint32 next;
  guint32 sighting;
  guint32 count;
  guint64 build;
  const DwJson *rule;
} DwNode;

/* A parent always comes before its children. */
typedef struct
{
  DwNode *nodes;
  guint32 n_nodes;
  guint32 capacity;
  guint32 limit;
  GString *names;
  guint32 *slots; /* An open hash table, twice the capacity. */
} DwTrie;

void dw_trie_init (DwTrie *self, guint32 limit);
void dw_trie_clear (DwTrie *self);

/* Finds a child, or adds it. That may move the nodes. DW_NODE_ROOT once the trie is full. */
guint32 dw_trie_ensure (DwTrie *self, guint32 parent, guint tag, const char *name, gsize length);

/* Writes the bucket in which the children of @node are keys. */
void dw_trie_name_bucket (const DwTrie *self, guint32 node, GString *bucket);

/* The nearest key at or above @node, or else its record. */
guint32 dw_trie_find_key (const DwTrie *self, guint32 node);

/* Whether @object has a key of this name, of any type. */
gboolean dw_trie_has_key (const DwTrie *self, guint32 object, const char *key);

/* Writes "bucket[key=value]" for a node that is a value. */
void dw_trie_name_kind (const DwTrie *self, guint32 node, GString *kind);

static inline const char *
dw_trie_get_name (const DwTrie *self, guint32 node)
{
  return self->names->str + self->nodes[node].name;
}

static inline gboolean
dw_trie_node_is (const DwTrie *self, guint32 node, guint tag, const char *name, gsize length)
{
  const DwNode *found = &self->nodes[node];

  return found->tag == tag && found->length == length &&
         memcmp (self->names->str + found->name, name, length) == 0;
}

static inline gboolean
dw_tag_is_record (guint tag)
{
  return tag == DW_TAG_RECORD || tag == DW_TAG_INNER;
}

G_END_DECLS
