/* Tries many needles against a signature at once. */
#pragma once

#include "index/search/dw-needle-private.h"
#include "index/storage/dw-signature-table-private.h"

G_BEGIN_DECLS

/* The best that one needle may do in a chunk. */
typedef struct
{
  guint32 needle; /* Its position. */
  DwFit fit;
} DwChance;

typedef struct DwProbes DwProbes;

/* A needle may be NULL, and then never has a chance. */
DwProbes *dw_probes_new (GPtrArray *needles);
void dw_probes_free (DwProbes *self);

/* Appends a DwChance for each needle that @signature does not rule out, or with NULL for all. */
void dw_probes_try (const DwProbes *self, DwSignatureCursor *signature, GArray *chances);

G_END_DECLS
