/* What an agent's descriptor declares for the gates, for the sessions of one layout.
 * docs/adding-an-agent.md describes the keys. */
#pragma once

#include "agents/dw-agent.h"
#include "records/dw-selector.h"

G_BEGIN_DECLS

typedef enum
{
  DW_TRAIT_TRANSCRIPT,
  DW_TRAIT_BOOKKEEPING,
  DW_TRAIT_BORROWED_TIME,
  DW_TRAIT_BORROWED_MODEL,
  DW_TRAIT_COST,
  DW_TRAIT_SEALED_REASONING,
  DW_TRAIT_REASONING_TOKENS,
  DW_TRAIT_VERSION,
  DW_TRAIT_MESSAGES,
  DW_N_TRAITS,
} DwTrait;

/* Immutable: any thread may use one. */
typedef struct
{
  DwJson *json; /* The "bench" section, with the layout's own part merged over it. */
  DwSelector *selectors[DW_N_TRAITS];
  DwJson *baseline; /* Tells which kinds of record are known. May be NULL. */
} DwTraits;

DwTraits *dw_traits_new (const DwAgent *agent, const DwLayout *layout);
void dw_traits_free (DwTraits *self);

/* Whether the key is there and false. */
gboolean dw_traits_deny (const DwTraits *self, const char *key);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (DwTraits, dw_traits_free)

G_END_DECLS
