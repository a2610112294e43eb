/* A chunk holds some 64 KB of one session's text, as whole fields of events. */
#pragma once

#include "index/storage/dw-signature-table-private.h"
#include "model/dw-event.h"

G_BEGIN_DECLS

/* Text is sorted into chunks by how a match in it ranks, the best first. */
typedef enum
{
  DW_TIER_TITLE, /* In no chunk. */
  DW_TIER_PROMPT,
  DW_TIER_REPLY,
  DW_TIER_TOOL,
  DW_TIER_UNSEARCHED,
  DW_N_TIERS,
} DwTier;

DwTier dw_tier_of (DwEventKind kind, DwField field);

/* One field of one event. A later piece may have replaced it; the event's page knows. */
typedef struct
{
  DwEventId event;
  DwEventKind kind;
  DwField field;
  const char *text; /* Ends in a NUL. */
  gsize length;
} DwPiece;

/* A chunk that is being filled, and then one that is ready to be stored. */
typedef struct
{
  guint32 number; /* In its session, from 1. */
  DwTier tier;
  guint32 n_pieces;
  GString *text;
  GString *directory;
  GBytes *compressed;
  GBytes *signature; /* NULL for text that is not searched. */
} DwChunkBuilder;

DwChunkBuilder *dw_chunk_builder_new (guint32 number, DwTier tier);
void dw_chunk_builder_free (DwChunkBuilder *self);
void dw_chunk_builder_add (DwChunkBuilder *self, const DwPiece *piece);
gboolean dw_chunk_builder_has_room (const DwChunkBuilder *self, gsize length);

/* Compresses the text and makes its signature. */
void dw_chunk_builder_finish (DwChunkBuilder *self);
void dw_chunk_builder_store (DwChunkBuilder *self, DwIndex *index, DwSignatureWriter *signatures,
                             gint64 reading_id, gint64 id);

typedef struct
{
  gint64 reading_id;
  guint32 number;
  GBytes *content;
  GArray *pieces; /* DwPiece. */
} DwChunk;

/* NULL if there is no such chunk. It takes the index's mutex, but not while it decompresses. */
DwChunk *dw_chunk_load (DwIndex *index, gint64 reading_id, guint32 number);
void dw_chunk_free (DwChunk *self);

/* Removes the chunks of @reading_id from @first on. */
void dw_chunks_remove (DwIndex *index, gint64 reading_id, guint32 first);

/* Replaces all signatures by those of the stored texts. Being cancelled fails the transaction. */
void dw_chunks_rebuild_signatures (DwIndex *index, GCancellable *cancellable);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (DwChunk, dw_chunk_free)

G_END_DECLS
