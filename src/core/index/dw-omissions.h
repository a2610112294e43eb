/* The history that the index is known to lack, or to have only as it once was. */
#pragma once

#include "index/dw-index.h"
#include "index/search/dw-filter.h"
#include "model/dw-omission.h"

G_BEGIN_DECLS

/* DwOmission, by agent: those whose history may pass @filter, which may be NULL. */
GPtrArray *dw_index_list_omissions (DwIndex *self, const DwFilter *filter, GError **error);

/* Whether the last refresh could not read the absolute @path or a folder above it, or it is out of
 * reach now. If so, its absence from a listing says nothing, and @cause, which may be NULL, is set.
 */
gboolean dw_index_is_unreadable (DwIndex *self, const char *path, GError **cause);

G_END_DECLS
