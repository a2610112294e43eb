/* The filters in a query, such as "agent:codex". */
#pragma once

#include "index/dw-index.h"
#include "live/dw-liveness.h"

G_BEGIN_DECLS

typedef struct DwCondition DwCondition;

/* NULL if @key names no filter, or @value makes no sense for it. */
DwCondition *dw_condition_new (const char *key, const char *value, gboolean is_negated);
void dw_condition_free (DwCondition *self);

/* What conditions are judged with. Start it with only the index. */
typedef struct
{
  DwIndex *index;
  DwLiveSnapshot *live; /* Taken when it is first needed. */
} DwFilterContext;

void dw_filter_context_clear (DwFilterContext *self);

/* All must hold; but of several on the agent, project, branch, model or machine, any will
 * do. */
gboolean dw_conditions_hold (GPtrArray *conditions, const DwSession *session,
                             DwFilterContext *context);

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (DwFilterContext, dw_filter_context_clear)

G_END_DECLS
