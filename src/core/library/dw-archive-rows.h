/* One session's rows of an agent's database, as a small database with the same tables. The rest of
 * the file has other sessions, and sometimes logins. */
#pragma once

#include "agents/dw-unit.h"

G_BEGIN_DECLS

/* The rows that the layout's "tables" give the session @id, read in one transaction. */
GBytes *dw_archive_rows_extract (const DwUnit *unit, const char *path, const char *id,
                                 GError **error);

/* A read-only connection to such a copy. */
sqlite3 *dw_archive_rows_open (GInputStream *stream, gint64 size, GError **error);

G_END_DECLS
