/* A saved fingerprint is one zstd frame of variable-length numbers and strings. */
#include "fingerprint/dw-fingerprint-private.h"

#include "base/dw-pack.h"
#include "base/dw-zstd.h"
#include "fingerprint/dw-rules.h"

#define FORMAT 2
#define MAX_SAVED_SIZE ((gsize) 256 * 1024 * 1024)

/* Each level of a record takes at most a key, an element and a split. */
#define MAX_NODE_DEPTH (3 * DW_MAX_BUCKET_DEPTH + 8)

/* Unlike a DwUnpacker, it tells a fingerprint that is cut short from one that ends in zeros. */
typedef struct
{
  const guint8 *at;
  const guint8 *end;
  gboolean failed;
} Input;

static guint64
get_number (Input *in)
{
  guint64 number = 0;

  for (guint shift = 0; shift < 64 && in->at < in->end; shift += 7)
    {
      number |= (guint64) (*in->at & 0x7f) << shift;
      if (*in->at++ < 0x80)
        return number;
    }
  in->failed = TRUE;
  return 0;
}

/* A number below @limit. */
static guint32
get_index (Input *in, guint64 limit)
{
  guint64 number = get_number (in);

  in->failed |= number >= limit;
  return in->failed ? 0 : (guint32) number;
}

static guint32
get_count (Input *in)
{
  return get_index (in, (guint64) G_MAXUINT32 + 1);
}

static const char *
get_text (Input *in)
{
  const guint8 *start = in->at;
  const guint8 *nul = memchr (start, '\0', (gsize) (in->end - start));

  in->failed |= nul == NULL;
  if (nul == NULL)
    return "";
  in->at = nul + 1;
  return (const char *) start;
}

static void
save_places (DwFingerprint *self, GString *out)
{
  dw_pack_number (out, self->texts->len - 1);
  for (guint i = 1; i < self->texts->len; i++)
    dw_pack_string (out, self->texts->pdata[i]);

  dw_pack_number (out, self->sightings->len - 1);
  for (guint i = 1; i < self->sightings->len; i++)
    {
      const DwSighting *sighting = &g_array_index (self->sightings, DwSighting, i);

      dw_pack_number (out, sighting->path);
      dw_pack_number (out, sighting->stream);
      dw_pack_number (out, sighting->line);
      dw_pack_number (out, (guint64) sighting->time);
    }
}

static void
load_places (DwFingerprint *self, Input *in)
{
  for (guint32 n = get_count (in); n > 0 && !in->failed; n--)
    g_ptr_array_add (self->texts, g_strdup (get_text (in)));

  for (guint32 n = get_count (in); n > 0 && !in->failed; n--)
    {
      DwSighting sighting;

      sighting.path = get_index (in, self->texts->len);
      sighting.stream = get_index (in, self->texts->len);
      sighting.line = get_count (in);
      sighting.time = (gint64) get_number (in);
      g_array_append_val (self->sightings, sighting);
    }
}

static void
save_damage (DwFingerprint *self, GString *out)
{
  dw_pack_number (out, self->tallies->len);
  for (guint i = 0; i < self->tallies->len; i++)
    {
      const DwTally *tally = &g_array_index (self->tallies, DwTally, i);

      dw_pack_string (out, tally->stream);
      dw_pack_string (out, tally->path->str);
      dw_pack_number (out, tally->n_objects);
      dw_pack_number (out, tally->n_others);
      dw_pack_number (out, tally->n_bad);
      dw_pack_number (out, tally->n_bad_at_end);
      dw_pack_number (out, tally->first_bad);
      dw_pack_number (out, tally->message);
    }

  dw_pack_number (out, self->faults->len);
  for (guint i = 0; i < self->faults->len; i++)
    {
      const DwFault *fault = &g_array_index (self->faults, DwFault, i);

      dw_pack_number (out, fault->sighting);
      dw_pack_number (out, fault->count);
      dw_pack_number (out, fault->message);
    }
}

static void
load_damage (DwFingerprint *self, Input *in)
{
  for (guint32 n = get_count (in); n > 0 && !in->failed; n--)
    {
      DwTally *tally = dw_fingerprint_get_tally (self, get_text (in));

      g_string_assign (tally->path, get_text (in));
      tally->n_objects = get_count (in);
      tally->n_others = get_count (in);
      tally->n_bad = get_count (in);
      tally->n_bad_at_end = get_count (in);
      tally->first_bad = get_index (in, self->sightings->len);
      tally->message = get_index (in, self->texts->len);
    }

  for (guint32 n = get_count (in); n > 0 && !in->failed; n--)
    {
      DwFault fault;

      fault.sighting = get_index (in, self->sightings->len);
      fault.count = get_count (in);
      fault.message = get_index (in, self->texts->len);
      g_array_append_val (self->faults, fault);
    }
}

static void
save_yield (const DwYield *yield, GString *out)
{
  for (DwYieldKind kind = 0; kind < DW_N_YIELD_KINDS; kind++)
    dw_pack_number (out, yield->counts[kind]);
  dw_pack_number (out, yield->n_failures);

  dw_pack_number (out, yield->models->len);
  for (guint i = 0; i < yield->models->len; i++)
    {
      const DwModelYield *model = &g_array_index (yield->models, DwModelYield, i);

      dw_pack_string (out, model->model);
      dw_pack_number (out, model->n_responses);
      for (guint count = 0; count < DW_N_TOKEN_KINDS; count++)
        {
          dw_pack_number (out, model->n_with[count]);
          dw_pack_number (out, model->tokens[count]);
        }
    }
}

static void
load_yield (DwYield *yield, Input *in)
{
  for (DwYieldKind kind = 0; kind < DW_N_YIELD_KINDS; kind++)
    yield->counts[kind] = get_number (in);
  yield->n_failures = get_number (in);

  for (guint32 n = get_count (in); n > 0 && !in->failed; n--)
    {
      DwModelYield *model = dw_yield_get_model (yield, get_text (in));

      model->n_responses = get_number (in);
      for (guint count = 0; count < DW_N_TOKEN_KINDS; count++)
        {
          model->n_with[count] = get_number (in);
          model->tokens[count] = get_number (in);
        }
    }
}

static void
save_nodes (DwFingerprint *self, GString *out)
{
  dw_pack_number (out, self->trie.n_nodes - 1);
  for (guint32 i = 1; i < self->trie.n_nodes; i++)
    {
      const DwNode *node = &self->trie.nodes[i];

      dw_pack_number (out, i - 1 - node->parent);
      dw_pack_number (out, node->tag);
      dw_pack_number (out, node->novelty);
      if (node->novelty == DW_NODE_NOVEL)
        dw_pack_number (out, dw_fingerprint_get_unread (self, i));
      dw_pack_string (out, dw_trie_get_name (&self->trie, i));
      dw_pack_number (out, node->count);
      dw_pack_number (out, node->sighting);
      dw_pack_number (out, node->build ^ node[-1].build);
    }
}

static gboolean
can_follow (guint tag, guint parent_tag)
{
  if (tag == DW_TAG_REQUIRED || parent_tag == DW_TAG_VALUE)
    return tag == DW_TAG_REQUIRED && parent_tag == DW_TAG_VALUE;
  if (tag == DW_TAG_VALUE)
    return parent_tag < DW_TAG_ELEMENT;
  if (tag >= DW_TAG_ELEMENT)
    return parent_tag < DW_TAG_RECORD && !dw_tag_is_record (tag) && tag != DW_TAG_ELEMENT + 7;
  return tag <= DW_JSON_OBJECT && parent_tag != DW_TAG_REQUIRED;
}

static void
load_nodes (DwFingerprint *self, Input *in)
{
  guint32 n_nodes = get_index (in, DW_FINGERPRINT_MAX_NODES) + 1;
  g_autofree guint8 *depths = g_new0 (guint8, n_nodes);

  for (guint32 i = 1; i < n_nodes && !in->failed; i++)
    {
      guint32 parent = i - 1 - get_index (in, i);
      guint tag = get_index (in, DW_TAG_REQUIRED + 1);
      guint novelty = get_index (in, DW_NODE_OPEN + 1);
      guint n_unread = novelty == DW_NODE_NOVEL ? get_count (in) : 0;
      const char *name = get_text (in);
      DwNode *node;

      depths[i] = depths[parent] + 1;
      in->failed |= depths[i] > MAX_NODE_DEPTH;
      in->failed |= parent == DW_NODE_ROOT ? !dw_tag_is_record (tag)
                                           : !can_follow (tag, self->trie.nodes[parent].tag);
      in->failed |= dw_trie_ensure (&self->trie, parent, tag, name, strlen (name)) != i;
      if (in->failed)
        return;

      node = &self->trie.nodes[i];
      node->novelty = (guint8) novelty;
      if (n_unread > 0)
        g_hash_table_insert (self->unread, GUINT_TO_POINTER (i), GUINT_TO_POINTER (n_unread));
      node->count = get_count (in);
      node->sighting = get_index (in, self->sightings->len);
      node->build = get_number (in) ^ node[-1].build;
      if (node->build == 0)
        g_array_append_val (self->undated, i);
    }
}

GBytes *
dw_fingerprint_save (DwFingerprint *self)
{
  g_autoptr (GString) out = g_string_new (NULL);

  dw_pack_number (out, FORMAT);
  dw_pack_number (out, self->newest_build);
  dw_pack_number (out, self->n_records);
  dw_pack_number (out, self->n_bad);
  save_places (self, out);
  save_damage (self, out);
  save_yield (&self->yield, out);
  save_nodes (self, out);
  return dw_zstd_compress (out->str, out->len, 1);
}

DwFingerprint *
dw_fingerprint_load (const DwJson *rules, const DwBaseline *baseline, GBytes *saved)
{
  g_autoptr (DwFingerprint) self = NULL;
  g_autoptr (GBytes) plain = NULL;
  Input in = { 0 };

  if (saved != NULL)
    plain = dw_zstd_decompress (g_bytes_get_data (saved, NULL), g_bytes_get_size (saved),
                                MAX_SAVED_SIZE, NULL);
  if (plain == NULL || g_bytes_get_size (plain) == 0)
    return NULL;

  in.at = g_bytes_get_data (plain, NULL);
  in.end = in.at + g_bytes_get_size (plain);
  if (get_number (&in) != FORMAT)
    return NULL;

  self = dw_fingerprint_new (rules, baseline);
  self->newest_build = get_number (&in);
  self->n_records = get_number (&in);
  self->n_bad = get_number (&in);
  load_places (self, &in);
  load_damage (self, &in);
  load_yield (&self->yield, &in);
  load_nodes (self, &in);
  return !in.failed && in.at == in.end ? g_steal_pointer (&self) : NULL;
}
