/* Which sessions to list, search or sum. Command-line flags, the query language and the window's
 * filter bar all build one of these; docs/search.md describes the conditions for users. */
#pragma once

#include "model/dw-session.h"

#include <glib-object.h>

G_BEGIN_DECLS

/* Text is compared in any case, unless said otherwise. */
typedef enum
{
  /* Of several conditions with one of these keys, one is enough. */
  DW_FILTER_AGENT,   /* The key, name or alias of the agent, or of the orchestrator that ran it. */
  DW_FILTER_PROJECT, /* A path from "/", "~" or ".": that folder and below. Else part of a path. */
  DW_FILTER_BRANCH,  /* Part of the name. */
  DW_FILTER_MODEL,   /* Part of the name of any model that the session used. */
  DW_FILTER_MACHINE, /* The whole name; "local" or "" for this computer. */
  DW_FILTER_STORE,   /* The exact key of the agent in whose store the session is. */

  /* Of these, all must hold. */
  DW_FILTER_PARENT, /* The exact id of the session that started it. */
  DW_FILTER_TAG,    /* The whole tag. */
  DW_FILTER_TOOL,   /* Part of the name of a tool that it called. */
  DW_FILTER_FILE,   /* Part of the path of a file that it edited. */
  DW_FILTER_IS,     /* "starred", "error", "failed", "live", "kept", "missing" or "subagent". */
  DW_FILTER_HAS,    /* "image". */

  /* Text for dw_time_parse_bound(). It is parsed at each use, so "today" moves on at midnight. */
  DW_FILTER_SINCE,  /* Active on or after that day or time. */
  DW_FILTER_BEFORE, /* Begun before it. */
  DW_FILTER_UNTIL,  /* Begun before it or during it. */
} DwFilterKey;

/* A new filter lets every session through. Any number of threads may read one. */
typedef struct
{
  gboolean top_level;     /* Leaves out subagents whose parent is listed. */
  gboolean with_overhead; /* Adds runs that are never listed but used tokens, such as warm-ups. */
  guint offset;
  guint limit; /* 0 for all. */

  GArray *conditions; /* Private. */
} DwFilter;

#define DW_TYPE_FILTER (dw_filter_get_type ())
GType dw_filter_get_type (void);

DwFilter *dw_filter_new (void);

/* Lets through the direct subagents of @parent. */
DwFilter *dw_filter_new_for_subagents (const DwSession *parent);

/* A copy of NULL is a new filter. */
DwFilter *dw_filter_copy (const DwFilter *self);
void dw_filter_free (DwFilter *self);
gboolean dw_filter_equal (const DwFilter *a, const DwFilter *b);

/* Whether it has no conditions. Paging and top_level are not conditions. */
gboolean dw_filter_is_empty (const DwFilter *self);

/* Adds a condition. Returns FALSE, and changes nothing, if @value is not one that @key takes. */
gboolean dw_filter_add (DwFilter *self, DwFilterKey key, const char *value, gboolean is_negated);

/* Replaces the conditions with @key by this one, or by none if @value is NULL. Returns FALSE as
 * dw_filter_add() does. */
gboolean dw_filter_set (DwFilter *self, DwFilterKey key, const char *value);

/* The value of the first condition with @key that is not negated, else NULL. */
const char *dw_filter_get (const DwFilter *self, DwFilterKey key);

/* That value as a time, for the last three keys. DW_TIME_UNKNOWN if there is none. */
gint64 dw_filter_get_time (const DwFilter *self, DwFilterKey key);

/* The condition DW_FILTER_IS "starred". */
void dw_filter_set_starred (DwFilter *self, gboolean starred);
gboolean dw_filter_get_starred (const DwFilter *self);

/* What sessions can be counted by, to offer the values to filter on. */
typedef enum
{
  DW_FACET_AGENT,
  DW_FACET_PROJECT,
  DW_FACET_MACHINE,
  DW_FACET_TAG,
} DwFacet;

typedef struct
{
  char *value;
  guint n_sessions;
} DwFacetCount;

G_DEFINE_AUTOPTR_CLEANUP_FUNC (DwFilter, dw_filter_free)

G_END_DECLS
