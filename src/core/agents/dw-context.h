/* What every command and the window start from: the config, the agents and the homes. */
#pragma once

#include "agents/dw-agent.h"
#include "agents/dw-demo.h"
#include "config/dw-config.h"

G_BEGIN_DECLS

/* Immutable and reference counted: any thread may read one. */
typedef struct
{
  DwConfig *config;
  GPtrArray *agents; /* Every DwAgent, enabled or not, sorted by key. */
  GPtrArray *homes;  /* DwHome. The user's own is first, except in the demo. */
  DwJson *demo;      /* See dw_demo_load(). NULL outside the demo. */
} DwContext;

/* See dw_config_load(). Validating the agents' settings may fail too, or add to the config's
 * warnings. The demo's history is unpacked into the cache on first use. The process's clock
 * follows the newest context: for the demo it stands still. */
DwContext *dw_context_new (const char *config_path, gboolean demo, GError **error);
DwContext *dw_context_ref (DwContext *self);
void dw_context_unref (DwContext *self);

/* By key, name or alias, in any case. NULL if there is none. */
const DwAgent *dw_context_find_agent (const DwContext *self, const char *name);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (DwContext, dw_context_unref)

G_END_DECLS
