#include "fingerprint/dw-trie.h"

#include "base/dw-text.h"

#define FIRST_CAPACITY 512
#define NO_TAG 0xff

void
dw_trie_init (DwTrie *self, guint32 limit)
{
  *self = (DwTrie){
    .nodes = g_new (DwNode, FIRST_CAPACITY),
    .n_nodes = 1,
    .capacity = FIRST_CAPACITY,
    .limit = limit,
    .names = g_string_sized_new (4096),
    .slots = g_new0 (guint32, (gsize) 2 * FIRST_CAPACITY),
  };
  self->nodes[DW_NODE_ROOT] = (DwNode){ .tag = NO_TAG };
}

void
dw_trie_clear (DwTrie *self)
{
  g_free (self->nodes);
  g_free (self->slots);
  g_string_free (self->names, TRUE);
}

static guint32
first_slot (const DwTrie *self, guint32 parent, guint tag, guint32 hash)
{
  guint32 mixed = hash + (parent * 32 + tag) * 0x9e3779b1U;

  return (mixed ^ mixed >> 15) & (2 * self->capacity - 1);
}

static guint32
next_slot (const DwTrie *self, guint32 slot)
{
  return (slot + 1) & (2 * self->capacity - 1);
}

static void
grow (DwTrie *self)
{
  self->capacity *= 2;
  self->nodes = g_renew (DwNode, self->nodes, self->capacity);
  g_free (self->slots);
  self->slots = g_new0 (guint32, (gsize) 2 * self->capacity);

  for (guint32 i = 1; i < self->n_nodes; i++)
    {
      const DwNode *node = &self->nodes[i];
      guint32 slot = first_slot (self, node->parent, node->tag, node->hash);

      while (self->slots[slot] != DW_NODE_ROOT)
        slot = next_slot (self, slot);
      self->slots[slot] = i;
    }
}

guint32
dw_trie_ensure (DwTrie *self, guint32 parent, guint tag, const char *name, gsize length)
{
  guint32 hash;
  guint32 slot;

  length = MIN (length, G_MAXUINT8);
  hash = (guint32) dw_hash (name, length, 0);
  if (self->n_nodes == self->capacity)
    grow (self);

  for (slot = first_slot (self, parent, tag, hash); self->slots[slot] != DW_NODE_ROOT;
       slot = next_slot (self, slot))
    {
      guint32 node = self->slots[slot];

      if (self->nodes[node].parent == parent && dw_trie_node_is (self, node, tag, name, length))
        return node;
    }

  if (self->n_nodes >= self->limit)
    return DW_NODE_ROOT;

  self->nodes[self->n_nodes] = (DwNode){
    .parent = parent,
    .name = (guint32) self->names->len,
    .hash = hash,
    .length = (guint8) length,
    .tag = (guint8) tag,
  };
  g_string_append_len (self->names, name, (gssize) length);
  g_string_append_c (self->names, '\0');
  self->slots[slot] = self->n_nodes;
  return self->n_nodes++;
}

void
dw_trie_name_bucket (const DwTrie *self, guint32 node, GString *bucket)
{
  guint tag = self->nodes[node].tag;

  if (self->nodes[node].parent == DW_NODE_ROOT)
    {
      g_string_assign (bucket, dw_trie_get_name (self, node));
      return;
    }

  dw_trie_name_bucket (self, self->nodes[node].parent, bucket);
  if (tag < DW_TAG_ELEMENT || tag == DW_TAG_SPLIT)
    {
      g_string_append_c (bucket, tag == DW_TAG_SPLIT ? ':' : '.');
      g_string_append (bucket, dw_trie_get_name (self, node));
    }
}

void
dw_trie_name_kind (const DwTrie *self, guint32 node, GString *kind)
{
  guint32 key = self->nodes[node].parent;

  dw_trie_name_bucket (self, self->nodes[key].parent, kind);
  g_string_append_printf (kind, "[%s=%s]", dw_trie_get_name (self, key),
                          dw_trie_get_name (self, node));
}

guint32
dw_trie_find_key (const DwTrie *self, guint32 node)
{
  while (self->nodes[node].tag >= DW_TAG_ELEMENT && self->nodes[node].parent != DW_NODE_ROOT)
    node = self->nodes[node].parent;
  return node;
}

gboolean
dw_trie_has_key (const DwTrie *self, guint32 object, const char *key)
{
  for (guint32 i = object + 1; i < self->n_nodes; i++)
    if (self->nodes[i].parent == object && self->nodes[i].tag < DW_TAG_ELEMENT &&
        strcmp (dw_trie_get_name (self, i), key) == 0)
      return TRUE;
  return FALSE;
}
