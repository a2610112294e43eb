/* What was done on one day, by project. */
#pragma once

#include "usage/dw-usage-report.h"

G_BEGIN_DECLS

typedef struct
{
  DwSession *session;
  DwUsageSum sum; /* What it and its subagents used on that day. */
} DwDigestEntry;

typedef struct
{
  const char *path; /* NULL for the sessions that have no folder. */
  GArray *entries;  /* DwDigestEntry, in the order in which they began. */
  DwUsageSum sum;
} DwDigestProject;

/* Has the sessions that ended on that day or had a response then. Immutable, and reference
 * counted. */
typedef struct
{
  DwDay day;
  GArray *projects; /* DwDigestProject, in the order in which they began. */
  guint n_sessions;
  DwUsageSum sum;
} DwDigest;

/* A DwDigest for each day from @first on that has a session which passes @filter, by
 * GUINT_TO_POINTER (day). The filter's offset and limit do not apply. */
GHashTable *dw_digests_new (DwIndex *index, const DwFilter *filter, DwDay first, GError **error);

DwDigest *dw_digest_ref (DwDigest *self);
void dw_digest_unref (DwDigest *self);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (DwDigest, dw_digest_unref)

G_END_DECLS
