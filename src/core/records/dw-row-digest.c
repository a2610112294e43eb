#include "records/dw-row-digest.h"

#include "base/dw-text.h"

struct DwRowDigester
{
  sqlite3 *db; /* NULL if it could not be opened. */
  GPtrArray *queries;
};

static void
finalize_statement (gpointer statement)
{
  sqlite3_finalize (statement);
}

DwRowDigester *
dw_row_digester_new (DwStore *store, const char *path, const DwTableSpec *tables)
{
  DwRowDigester *self = g_new0 (DwRowDigester, 1);

  self->db = dw_store_open_tables (store, path, tables, NULL);
  self->queries = g_ptr_array_new_with_free_func (finalize_statement);
  for (; self->db != NULL && tables != NULL && tables->name != NULL; tables++)
    if (dw_table_spec_names_session (tables))
      {
        g_autofree char *sql =
            g_strdup_printf ("SELECT * FROM \"%s\" WHERE %s", tables->name, tables->where);
        sqlite3_stmt *query = dw_sqlite_prepare (self->db, sql, NULL);

        if (query != NULL)
          g_ptr_array_add (self->queries, query);
      }
  return self;
}

void
dw_row_digester_free (DwRowDigester *self)
{
  g_ptr_array_unref (self->queries);
  sqlite3_close_v2 (self->db);
  g_free (self);
}

static guint64
hash_row (sqlite3_stmt *row)
{
  guint64 hash = 0;

  for (int i = 0; i < sqlite3_column_count (row); i++)
    {
      gconstpointer data = sqlite3_column_blob (row, i);

      hash = dw_hash_bulk (data, (gsize) sqlite3_column_bytes (row, i), hash);
    }
  return hash;
}

/* A sum, because the rows come in no set order. */
gint64
dw_row_digester_get (DwRowDigester *self, const char *member)
{
  g_autoptr (GError) error = NULL;
  guint64 sum = 0;

  for (guint i = 0; i < self->queries->len && error == NULL; i++)
    {
      dw_sqlite_bind (self->queries->pdata[i], "s", member);
      while (dw_sqlite_next (self->queries->pdata[i], &error))
        sum += hash_row (self->queries->pdata[i]);
    }
  return self->queries->len > 0 && error == NULL ? (gint64) (sum | 1) : 0;
}
