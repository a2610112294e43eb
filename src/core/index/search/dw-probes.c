/* The variants of a word share most of their grams. So the grams form a tree, with those that most
 * needles have at its root, and one that a signature lacks rules out a whole branch. */
#include "index/search/dw-probes-private.h"

/* What a signature must have for one way in which a needle can match. */
typedef struct
{
  guint needle;
  GArray *grams;
  GArray *start_grams; /* Those that it needs besides to fit at a start. */
} Probe;

/* The nodes lie in the order of a walk through the tree. A leaf has a probe and no gram. */
typedef struct
{
  DwGram gram;
  guint next; /* The first node after its branch. */
  const Probe *probe;
} Node;

struct DwProbes
{
  GArray *probes;
  GArray *nodes;
  gboolean has_branches; /* Of a pattern, so that a needle may have several probes. */
};

static void
probe_clear (gpointer data)
{
  Probe *self = data;

  g_array_unref (self->grams);
  g_array_unref (self->start_grams);
}

static Probe
add_probe (DwProbes *self, guint needle)
{
  Probe probe = { needle, g_array_new (FALSE, FALSE, sizeof (DwGram)),
                  g_array_new (FALSE, FALSE, sizeof (DwGram)) };

  g_array_append_val (self->probes, probe);
  return probe;
}

static void
add_needle (DwProbes *self, const DwNeedle *needle, guint position)
{
  if (needle->text != NULL)
    {
      Probe probe = add_probe (self, position);

      dw_grams_add_inner (probe.grams, needle->text);
      dw_grams_add_start (needle->mode == DW_NEEDLE_ANYWHERE ? probe.start_grams : probe.grams,
                          needle->text);
      return;
    }

  self->has_branches = TRUE;
  for (guint i = 0; i < needle->branches->len; i++)
    {
      const GPtrArray *literals = needle->branches->pdata[i];
      Probe probe = add_probe (self, position);

      for (guint j = 0; j < literals->len; j++)
        dw_grams_add_inner (probe.grams, ((const DwNeedle *) literals->pdata[j])->text);
    }
}

static DwGram
get_gram (const Probe *probe, guint depth)
{
  return depth < probe->grams->len ? g_array_index (probe->grams, DwGram, depth) : 0;
}

static int
compare_uses (gconstpointer a, gconstpointer b, gpointer data)
{
  guint first = ((const guint *) data)[*(const DwGram *) a];
  guint second = ((const guint *) data)[*(const DwGram *) b];

  return (first < second) - (first > second);
}

static guint
count_shared (const Probe *one, const Probe *other)
{
  guint depth = 0;

  while (get_gram (one, depth) != 0 && get_gram (one, depth) == get_gram (other, depth))
    depth++;
  return depth;
}

static int
compare_probes (gconstpointer a, gconstpointer b)
{
  guint depth = count_shared (a, b);

  return get_gram (a, depth) - get_gram (b, depth);
}

static void
sort_probes (GArray *probes)
{
  g_autofree guint *uses = g_new0 (guint, (gsize) DW_N_STRIPES * DW_GRAMS_PER_STRIPE);

  for (guint i = 0; i < probes->len; i++)
    for (guint j = 0; j < g_array_index (probes, Probe, i).grams->len; j++)
      uses[get_gram (&g_array_index (probes, Probe, i), j)]++;
  for (guint i = 0; i < probes->len; i++)
    g_array_sort_with_data (g_array_index (probes, Probe, i).grams, compare_uses, uses);
  g_array_sort (probes, compare_probes);
}

static void
build_tree (DwProbes *self)
{
  g_autoptr (GArray) path = g_array_new (FALSE, FALSE, sizeof (guint));

  for (guint i = 0; i < self->probes->len; i++)
    {
      const Probe *probe = &g_array_index (self->probes, Probe, i);

      g_array_set_size (path, i > 0 ? count_shared (probe - 1, probe) : 0);
      while (path->len < probe->grams->len)
        {
          Node node = { get_gram (probe, path->len) };

          g_array_append_val (path, self->nodes->len);
          g_array_append_val (self->nodes, node);
        }
      g_array_append_val (self->nodes, ((Node){ .probe = probe }));
      for (guint j = 0; j < path->len; j++)
        g_array_index (self->nodes, Node, g_array_index (path, guint, j)).next = self->nodes->len;
    }
}

DwProbes *
dw_probes_new (GPtrArray *needles)
{
  DwProbes *self = g_new0 (DwProbes, 1);

  self->probes = g_array_new (FALSE, FALSE, sizeof (Probe));
  self->nodes = g_array_new (FALSE, FALSE, sizeof (Node));
  g_array_set_clear_func (self->probes, probe_clear);
  for (guint i = 0; i < needles->len; i++)
    if (needles->pdata[i] != NULL)
      add_needle (self, needles->pdata[i], i);
  sort_probes (self->probes);
  build_tree (self);
  return self;
}

void
dw_probes_free (DwProbes *self)
{
  g_array_unref (self->probes);
  g_array_unref (self->nodes);
  g_free (self);
}

static gboolean
has_all (DwSignatureCursor *signature, const GArray *grams)
{
  for (guint i = 0; signature != NULL && i < grams->len; i++)
    if (!dw_signature_cursor_has (signature, g_array_index (grams, DwGram, i)))
      return FALSE;
  return TRUE;
}

static gboolean
is_among (guint needle, const GArray *chances, guint first)
{
  for (guint i = first; i < chances->len; i++)
    if (g_array_index (chances, DwChance, i).needle == needle)
      return TRUE;
  return FALSE;
}

void
dw_probes_try (const DwProbes *self, DwSignatureCursor *signature, GArray *chances)
{
  guint first = chances->len;

  for (guint i = 0; i < self->nodes->len;)
    {
      const Node *node = &g_array_index (self->nodes, Node, i++);

      if (node->probe == NULL)
        i = signature == NULL || dw_signature_cursor_has (signature, node->gram) ? i : node->next;
      else if (!self->has_branches || !is_among (node->probe->needle, chances, first))
        {
          DwChance chance = { node->probe->needle, DW_FIT_INNER };

          if (has_all (signature, node->probe->start_grams))
            chance.fit = DW_FIT_START;
          g_array_append_val (chances, chance);
        }
    }
}
