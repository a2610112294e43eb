/* The signatures of all searchable chunks. Those of some hundreds of chunks make a block, which is
 * stored stripe by stripe, so a search reads only the stripes of its grams. */
#pragma once

#include "index/search/dw-signature-private.h"
#include "index/storage/dw-database-private.h"

G_BEGIN_DECLS

/* In bytes. A wider block is quicker to search, and slower to change. */
#define DW_MAX_BLOCK_WIDTH 16200

typedef struct
{
  gint64 id;
  gint64 reading_id;
  guint32 number;
  guint32 tier;
} DwChunkKey;

/* Whether the signatures were made with this DW_SIGNATURE_VERSION. If not, they cannot be used. */
gboolean dw_signatures_are_current (DwIndex *index);

/* Must come before the chunks of @reading_id from @first on are deleted. Their signatures go at the
 * next flush. */
void dw_signatures_mark_stale (DwIndex *index, gint64 reading_id, guint32 first);

typedef struct DwSignatureWriter DwSignatureWriter;

DwSignatureWriter *dw_signature_writer_new (DwIndex *index);
void dw_signature_writer_free (DwSignatureWriter *self);

/* Chunks come in the order of their ids, once they are stored. */
void dw_signature_writer_add (DwSignatureWriter *self, DwChunkKey chunk, GBytes *signature);

/* Must come before each commit. */
void dw_signature_writer_flush (DwSignatureWriter *self);

/* Visits all the signatures. Those that are not asked about are not loaded. */
typedef struct
{
  DwChunkKey chunk;

  /* Private. */
  DwIndex *index;
  gint64 block;
  guint block_width;
  GBytes *directory;
  DwUnpacker unread;
  guint offset; /* Of this signature, in each of the block's stripes. */
  guint width;
  guint8 is_loaded[DW_N_STRIPES]; /* Those of this block that were needed. */
  guint8 *stripes;
} DwSignatureCursor;

DwSignatureCursor dw_signature_cursor_init (DwIndex *index);
void dw_signature_cursor_clear (DwSignatureCursor *self);
gboolean dw_signature_cursor_next (DwSignatureCursor *self);

/* For the function below. */
void dw_signature_cursor_load_stripe (DwSignatureCursor *self, guint stripe);

static inline const guint8 *
dw_signature_cursor_get_stripe (DwSignatureCursor *self, guint stripe)
{
  if (G_UNLIKELY (!self->is_loaded[stripe]))
    dw_signature_cursor_load_stripe (self, stripe);
  return self->stripes + (gsize) stripe * DW_MAX_BLOCK_WIDTH + self->offset;
}

static inline gboolean
dw_signature_cursor_has (DwSignatureCursor *self, DwGram gram)
{
  return dw_stripe_has (dw_signature_cursor_get_stripe (self, dw_gram_get_stripe (gram)),
                        self->width, gram);
}

GBytes *dw_signature_cursor_dup (DwSignatureCursor *self);

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (DwSignatureCursor, dw_signature_cursor_clear)

G_END_DECLS
