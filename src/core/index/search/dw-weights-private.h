/* How much each word of a query counts. A rare word weighs more. */
#pragma once

#include "index/search/dw-candidates-private.h"

G_BEGIN_DECLS

/* One for each needle. They depend on the text alone, and not on how the index holds it. */
guint *dw_weights_dup (const DwCandidates *candidates);

G_END_DECLS
