/* Finds units by listing folders. It opens no file. */
#pragma once

#include "agents/dw-unit.h"
#include "model/dw-session.h"

G_BEGIN_DECLS

typedef struct
{
  GPtrArray *units;   /* DwUnit. A container is one unit here, with no member. */
  GPtrArray *folders; /* Absolute paths of the folders that were listed, for watching. */
  GPtrArray *errors;  /* DwProblem, for each place that could hold units and is unreadable. */
  guint n_sealed;

  /* Private. */
  GHashTable *file_ids; /* Of roots, and of the main files of the first @n_identified units. */
  guint n_identified;
} DwDiscovery;

DwDiscovery *dw_discovery_new (void);
void dw_discovery_free (DwDiscovery *self);

void dw_discover_root (DwDiscovery *self, const DwAgent *agent, const char *root,
                       const char *machine);
void dw_discover_home (DwDiscovery *self, const DwAgent *agent, const DwHome *home);

/* For an agent that writes into the folders it works in: looks at @folder itself, and at @roots
 * in it, which are from dw_agent_dup_project_roots(). */
void dw_discover_project (DwDiscovery *self, const DwAgent *agent, const char *folder,
                          const char *const *roots);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (DwDiscovery, dw_discovery_free)

G_END_DECLS
