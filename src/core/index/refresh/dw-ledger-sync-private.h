/* Saves each session's usage in the ledger, and makes the index count what only the ledger has.
 *
 * That gets a row in "sessions" which is never listed, with a negative reading id. The ids to look
 * at wait in the table "to_count". */
#pragma once

#include "index/storage/dw-database-private.h"

G_BEGIN_DECLS

/* Saves what an earlier refresh left unsaved. Call it before any reading is removed. */
void dw_ledger_sync_resume (DwIndex *index);

/* Needs the index's lock and a transaction. The error is the ledger's; the ids then go on waiting.
 */
gboolean dw_ledger_sync_run (DwIndex *index, GError **error);

G_END_DECLS
