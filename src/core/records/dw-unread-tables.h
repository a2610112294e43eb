/* Notices when an agent's history has moved to tables that its descriptor does not name.
 *
 * Such tables may hold logins, so no value is read from them. A table is judged by its name, the
 * names of its columns, and whether it has a row. */
#pragma once

#include "records/dw-store.h"

G_BEGIN_DECLS

/* The sorted names of the tables in the database at @path that seem to hold history, and that are
 * neither in @tables nor in @others, the NULL-terminated names of those known to add nothing. NULL
 * if the database cannot be read. */
GStrv dw_unread_tables_find (DwStore *store, const char *path, const DwTableSpec *tables,
                             const char *const *others, GError **error);

G_END_DECLS
