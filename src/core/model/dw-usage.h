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
  gint64 cache_write_1h; /* The part of cache_write that is kept for an hour, at a higher rate. */
} DwTokens;

/* The ways of serving a response that have rates of their own. */
typedef enum
{
  DW_RATE_TIER_STANDARD = 0,
  DW_RATE_TIER_FAST = 1 << 0,
  DW_RATE_TIER_PRIORITY = 1 << 1,
  DW_RATE_TIER_FLEX = 1 << 2,
  DW_RATE_TIER_BATCH = 1 << 3,
  DW_RATE_TIER_US = 1 << 4, /* Inference in the United States only. It combines with the others. */
} DwRateTier;

/* DW_RATE_TIER_STANDARD for NULL, and for a name such as "default" or "auto". */
DwRateTier dw_rate_tier_from_name (const char *name);

/* What one response cost. */
typedef struct
{
  guint64 key;        /* Equal for two records of the same response. */
  gboolean is_global; /* The key also tells this response in another session. */
  gint64 time;
  const char *model; /* Interned, or NULL. */
  DwTokens tokens;
  double cost;          /* In dollars, as the agent recorded it; negative if it did not. */
  gboolean is_spread;   /* A reply's even share of a total, where the store has only that. */
  gboolean is_overhead; /* No part of the conversation, nor of the session's tokens. */
  DwRateTier tier;
} DwUsage;

/* @sign is 1 to add and -1 to take away. */
void dw_tokens_add (DwTokens *self, const DwTokens *other, int sign);
gint64 dw_tokens_get_total (const DwTokens *self);
JsonObject *dw_tokens_to_json (const DwTokens *self);

G_END_DECLS
