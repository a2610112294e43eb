/* One session's part of a row that lists every session; see DwTableSpec.entries. The row is taken
 * apart once for each state of its database, or reading all sessions would take quadratic time. */
#pragma once

#include "records/dw-store.h"

G_BEGIN_DECLS

/* An SQL function of a table's name and a session's id. */
#define DW_LIST_ROW_FUNCTION "own_entry"

/* Adds that function to @db, if one of @tables has entries. Call it before anything is read. */
void dw_list_row_register (sqlite3 *db, const DwTableSpec *tables);

G_END_DECLS
