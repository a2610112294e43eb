#pragma once

#include "json/dw-json-builder.h"

G_BEGIN_DECLS

#define DW_COST_UNKNOWN (-1.0)

typedef struct
{
  gint64 input;  /* Uncached. */
  gint64 output; /* With reasoning. */
  gint64 cache_read;
  gint64 cache_write;
} DwTokens;

/* What one response cost. */
typedef struct
{
  guint64 key;        /* Equal for two records of the same response. */
  gboolean is_global; /* The key also tells this response in another session. */
  gint64 time;
  const char *model; /* Interned, or NULL. */
  DwTokens tokens;
  double cost; /* In dollars, as the agent recorded it; negative if it did not. */
} DwUsage;

/* @sign is 1 to add and -1 to take away. */
void dw_tokens_add (DwTokens *self, const DwTokens *other, int sign);
gint64 dw_tokens_get_total (const DwTokens *self);
JsonObject *dw_tokens_to_json (const DwTokens *self);

G_END_DECLS
