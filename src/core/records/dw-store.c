#include "records/dw-store.h"

#include "base/dw-zstd.h"
#include "records/dw-record.h"

#include <string.h>

void
dw_store_free (DwStore *self)
{
  self->free (self);
}

GInputStream *
dw_store_read (DwStore *self, const char *path, gint64 offset, GError **error)
{
  g_autoptr (GInputStream) stream = self->open (self, path, error);

  if (stream != NULL && g_str_has_suffix (path, ".zst"))
    {
      g_autoptr (GInputStream) compressed = g_steal_pointer (&stream);

      stream = dw_zstd_stream_new (compressed);
    }

  while (stream != NULL && offset > 0)
    {
      gssize n_skipped = g_input_stream_skip (stream, (gsize) offset, NULL, error);

      if (n_skipped < 0)
        return NULL;
      offset = n_skipped > 0 ? offset - n_skipped : 0;
    }
  return g_steal_pointer (&stream);
}

static gboolean
is_schema_table (const char *table)
{
  static const char *const names[] = { "sqlite_master", "sqlite_schema",     "json_each",
                                       "json_tree",     "pragma_table_info", NULL };

  return g_strv_contains (names, table);
}

static int
authorize_cb (void *tables, int action, const char *first, const char *second, const char *database,
              const char *view)
{
  switch (action)
    {
    case SQLITE_READ:
      /* A count over a subquery is asked about as a table with no database. */
      return database == NULL || is_schema_table (first) || dw_json_member (tables, first) != NULL
                 ? SQLITE_OK
                 : SQLITE_DENY;
    case SQLITE_ATTACH:
      return SQLITE_DENY;
    default:
      return SQLITE_OK;
    }
}

sqlite3 *
dw_store_open_tables (DwStore *self, const char *path, const DwJson *tables, GError **error)
{
  sqlite3 *db = self->open_database (self, path, error);

  if (db != NULL)
    {
      sqlite3_db_config (db, SQLITE_DBCONFIG_TRUSTED_SCHEMA, 0, NULL);
      sqlite3_limit (db, SQLITE_LIMIT_LENGTH, (int) DW_RECORD_MAX_SIZE);
      sqlite3_set_authorizer (db, authorize_cb, (gpointer) tables);
    }
  return db;
}
