/* The library's databases. They are the user's: one that is damaged, or from a later Driftwood, is
 * an error and is left as it is. */
#pragma once

#include "base/dw-sqlite.h"

G_BEGIN_DECLS

/* @migrations has the SQL that makes each version from the one before, and ends in NULL. Without
 * @create, a file that is absent reads as an empty database and is not made. */
sqlite3 *dw_library_file_open (const char *path, const char *const *migrations, gboolean create,
                               GError **error);

/* A second connection to a file that is known to be good. */
sqlite3 *dw_library_file_reopen (const char *path, GError **error);

/* Commits if @succeeded, and otherwise rolls back. TRUE if it committed. */
gboolean dw_library_file_finish (sqlite3 *db, gboolean succeeded, GError **error);

G_END_DECLS
