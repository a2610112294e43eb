/* What an agent's descriptor declares for the gates, for the sessions of one layout.
 * docs/descriptor.md describes the keys. */
#pragma once

#include "agents/dw-agent.h"
#include "records/dw-selector.h"

G_BEGIN_DECLS

/* Immutable: any thread may use one. */
typedef struct
{
  const DwBenchSpec *spec;
  DwSelector *selectors[DW_N_TRAITS];
  DwJson *baseline; /* Tells which kinds of record are known. May be NULL. */
} DwTraits;

DwTraits *dw_traits_new (const DwAgent *agent, const DwLayout *layout);
void dw_traits_free (DwTraits *self);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (DwTraits, dw_traits_free)

G_END_DECLS
