/* A strip below the list that shows only while indexing or a search takes time, or has failed.
 * Set its properties "refresher" and "model" once. */
#pragma once

#include "jobs/dw-refresher.h"
#include "list/dw-session-model.h"

#include <adwaita.h>

G_BEGIN_DECLS

#define DW_TYPE_INDEX_STATUS (dw_index_status_get_type ())
G_DECLARE_FINAL_TYPE (DwIndexStatus, dw_index_status, DW, INDEX_STATUS, AdwBin)

G_END_DECLS
