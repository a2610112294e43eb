#include "secrets/dw-string-set-private.h"

#include <string.h>

#define ROOT 0

/* A node stands for the bytes on the way to it. In a link, ROOT also means none. */
typedef struct
{
  guint32 child;
  guint32 sibling;
  guint32 suffix; /* The longest proper suffix that is a node. */
  guint32 match;  /* The longest proper suffix that is a member. */
  guint32 length; /* 0 unless it is a member. */
  guint8 byte;
  guint8 is_word;
} Node;

struct DwStringSet
{
  GArray *nodes;
  guint32 firsts[G_MAXUINT8 + 1]; /* The root's children. */
  gboolean is_linked;
};

DwStringSet *
dw_string_set_new (void)
{
  DwStringSet *self = g_new0 (DwStringSet, 1);

  self->nodes = g_array_set_size (g_array_new (FALSE, TRUE, sizeof (Node)), 1);
  return self;
}

void
dw_string_set_free (DwStringSet *self)
{
  g_array_unref (self->nodes);
  g_free (self);
}

static Node *
get_node (const DwStringSet *self, guint32 node)
{
  return &g_array_index (self->nodes, Node, node);
}

static guint32
find_child (const DwStringSet *self, guint32 parent, guint8 byte)
{
  guint32 child = parent == ROOT ? self->firsts[byte] : get_node (self, parent)->child;

  while (child != ROOT && get_node (self, child)->byte != byte)
    child = get_node (self, child)->sibling;
  return child;
}

static guint32
add_child (DwStringSet *self, guint32 parent, guint8 byte)
{
  Node node = { .sibling = get_node (self, parent)->child, .byte = byte };
  guint32 child = self->nodes->len;

  g_array_append_val (self->nodes, node);
  get_node (self, parent)->child = child;
  if (parent == ROOT)
    self->firsts[byte] = child;
  return child;
}

void
dw_string_set_add (DwStringSet *self, const char *string, gboolean is_word)
{
  guint32 node = ROOT;

  for (const char *at = string; *at != '\0'; at++)
    {
      guint32 child = find_child (self, node, (guint8) *at);

      node = child != ROOT ? child : add_child (self, node, (guint8) *at);
    }
  get_node (self, node)->length = (guint32) strlen (string);
  get_node (self, node)->is_word = (guint8) is_word;
  self->is_linked = FALSE;
}

static guint32
step (const DwStringSet *self, guint32 node, guint8 byte)
{
  guint32 child;

  while ((child = find_child (self, node, byte)) == ROOT && node != ROOT)
    node = get_node (self, node)->suffix;
  return child;
}

/* Breadth first, since a node's links lead to shallower ones. */
static void
link_nodes (DwStringSet *self)
{
  g_autofree guint32 *queue = g_new0 (guint32, self->nodes->len);
  guint n_queued = 1;

  for (guint i = 0; i < n_queued; i++)
    {
      const Node *parent = get_node (self, queue[i]);

      for (guint32 child = parent->child; child != ROOT; child = get_node (self, child)->sibling)
        {
          Node *node = get_node (self, child);
          const Node *suffix;

          node->suffix = queue[i] == ROOT ? ROOT : step (self, parent->suffix, node->byte);
          suffix = get_node (self, node->suffix);
          node->match = suffix->length > 0 ? node->suffix : suffix->match;
          queue[n_queued++] = child;
        }
    }
  self->is_linked = TRUE;
}

/* The letter of a line break that is spelled out, as in JSON, is no neighbour. */
static gboolean
stands_alone (const char *text, DwSpan span)
{
  return !g_ascii_isalnum (text[span.end]) &&
         (span.start == 0 || !g_ascii_isalnum (text[span.start - 1]) ||
          (span.start > 1 && text[span.start - 2] == '\\'));
}

void
dw_string_set_find (DwStringSet *self, const char *text, GArray *spans)
{
  guint32 state = ROOT;

  if (!self->is_linked)
    link_nodes (self);

  for (gsize end = 1; self->nodes->len > 1 && text[end - 1] != '\0'; end++)
    {
      state = step (self, state, (guint8) text[end - 1]);
      for (guint32 at = state; at != ROOT; at = get_node (self, at)->match)
        {
          const Node *node = get_node (self, at);
          DwSpan span = { end - node->length, end };

          if (node->length > 0 && (!node->is_word || stands_alone (text, span)))
            {
              g_array_append_val (spans, span);
              break;
            }
        }
    }
}
