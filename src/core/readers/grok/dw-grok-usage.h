/* A turn's usage includes that of the subagents which it started and saw end. They log theirs too,
 * so it is taken out here. */
#pragma once

#include "pass/dw-reader.h"

G_BEGIN_DECLS

typedef struct DwGrokUsage DwGrokUsage;

DwGrokUsage *dw_grok_usage_new (DwPass *pass);
void dw_grok_usage_free (DwGrokUsage *self);

/* Takes every update in its order. May change the pass's model. */
void dw_grok_usage_read (DwGrokUsage *self, const DwJson *update, gint64 time);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (DwGrokUsage, dw_grok_usage_free)

G_END_DECLS
