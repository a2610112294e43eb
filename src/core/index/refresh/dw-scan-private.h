/* Compares the stores with the index, and says what to read and what to remove. */
#pragma once

#include "agents/dw-discovery.h"
#include "index/refresh/dw-read-job-private.h"
#include "index/refresh/dw-unreadable-private.h"

G_BEGIN_DECLS

typedef struct
{
  GPtrArray *jobs;       /* DwReadJob for each unit that is new or has changed. */
  GPtrArray *containers; /* DwReadJob for each container that was listed, to store after those. */
  GPtrArray *folders;
  GPtrArray *errors;
  DwUnreadable *unreadable;
  guint n_postponed;

  /* Private. */
  DwIndex *index;
  GHashTable *known;    /* By identity. */
  GHashTable *unlisted; /* DwProblem, by the path of each folder that could not be listed. */
  gboolean in_projects;
} DwScan;

DwScan *dw_scan_new (DwIndex *index);
void dw_scan_free (DwScan *self);

void dw_scan_homes (DwScan *self);

/* Looks in the folders that the indexed sessions worked in, for the agents that write there. */
void dw_scan_projects (DwScan *self);

/* The reading ids of the units that the latest of those two scans found to be gone. One that
 * may only be out of reach is not among them. */
GArray *dw_scan_take_vanished (DwScan *self);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (DwScan, dw_scan_free)

G_END_DECLS
