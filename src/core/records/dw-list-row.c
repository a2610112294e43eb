#include "records/dw-list-row-private.h"

#include "json/dw-json-writer.h"

/* The state of a database's file and of its write-ahead log. */
typedef struct
{
  DwStamp file;
  DwStamp log;
} State;

typedef struct
{
  const DwTableSpec *tables;
  char *path;  /* NULL for a database in memory, such as a kept copy. */
  State state; /* From before the connection read anything, so never newer than what it sees. */
} Connection;

typedef struct
{
  State state;
  GHashTable *entries; /* As JSON text, by id. NULL if the row is not JSON. */
} Row;

/* The latest Row, by table and path. */
static GHashTable *cache;
G_LOCK_DEFINE_STATIC (cache);

static void
row_free (Row *self)
{
  g_clear_pointer (&self->entries, g_hash_table_unref);
  g_free (self);
}

G_DEFINE_AUTOPTR_CLEANUP_FUNC (Row, row_free)

static GHashTable *
split (const DwTableSpec *table, const char *text)
{
  g_autoptr (DwJson) value = dw_json_parse (text != NULL && *text != '\0' ? text : "{}", -1, NULL);
  GHashTable *entries;

  if (value == NULL)
    return NULL;

  entries = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, g_free);
  DW_JSON_FOREACH (entry, dw_json_member (value, table->entries.list))
    {
      const char *id = dw_json_string (entry, table->entries.id);

      if (id != NULL && !g_hash_table_contains (entries, id))
        g_hash_table_insert (entries, g_strdup (id), dw_json_to_text (entry));
    }
  return entries;
}

/* Gives a result code of SQLite's. */
static int
load (Row *row, sqlite3 *db, const DwTableSpec *table)
{
  g_autofree char *sql = g_strdup_printf ("SELECT value FROM \"%s\" WHERE %s", table->name,
                                          table->where != NULL ? table->where : "1");
  g_autoptr (sqlite3_stmt) query = dw_sqlite_prepare (db, sql, NULL);
  int code = query != NULL ? sqlite3_step (query) : sqlite3_errcode (db);

  if (code != SQLITE_ROW && code != SQLITE_DONE)
    return code;

  row->entries = split (table, code == SQLITE_ROW ? dw_sqlite_text (query, 0) : NULL);
  return SQLITE_OK;
}

/* A row that is not JSON stays so, for the reader to report, but tells nothing of other sessions.
 */
static void
answer (sqlite3_context *context, const Row *row, const DwTableSpec *table, const char *id)
{
  GString *text = g_string_new ("{");

  if (row->entries != NULL)
    {
      const char *entry = id != NULL ? g_hash_table_lookup (row->entries, id) : NULL;

      dw_json_append_key (text, table->entries.list);
      g_string_append_printf (text, "[%s]}", entry != NULL ? entry : "");
    }
  sqlite3_result_text (context, g_string_free (text, FALSE), -1, g_free);
}

static gboolean
is_current (const Row *row, const Connection *connection)
{
  return row != NULL && dw_stamp_equal (&row->state.file, &connection->state.file) &&
         dw_stamp_equal (&row->state.log, &connection->state.log);
}

static void
answer_from_cache (sqlite3_context *context, const DwTableSpec *table, const char *id)
{
  const Connection *connection = sqlite3_user_data (context);
  g_autofree char *key = g_strconcat (table->name, ":", connection->path, NULL);
  const Row *known = g_hash_table_lookup (cache, key);
  g_autoptr (Row) row = NULL;
  int code;

  if (is_current (known, connection))
    {
      answer (context, known, table, id);
      return;
    }

  row = g_new0 (Row, 1);
  row->state = connection->state;
  code = load (row, sqlite3_context_db_handle (context), table);
  if (code != SQLITE_OK)
    {
      sqlite3_result_error_code (context, code);
      return;
    }

  answer (context, row, table, id);
  if (connection->path != NULL)
    g_hash_table_insert (cache, g_steal_pointer (&key), g_steal_pointer (&row));
}

static void
own_entry_cb (sqlite3_context *context, int n_arguments, sqlite3_value **arguments)
{
  const Connection *connection = sqlite3_user_data (context);
  const DwTableSpec *table =
      dw_table_spec_find (connection->tables, (const char *) sqlite3_value_text (arguments[0]));

  if (table == NULL || table->entries.list == NULL)
    return;

  G_LOCK (cache);
  if (cache == NULL)
    cache = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, (GDestroyNotify) row_free);
  answer_from_cache (context, table, (const char *) sqlite3_value_text (arguments[1]));
  G_UNLOCK (cache);
}

static void
connection_free (gpointer data)
{
  g_free (((Connection *) data)->path);
  g_free (data);
}

/* Reading leaves an empty log behind, and as root touches its ctime; neither is a change. */
static void
take_state (State *state, const char *path)
{
  g_autofree char *log = g_strconcat (path, "-wal", NULL);

  dw_stamp_take (&state->file, path);
  dw_stamp_take (&state->log, log);
  state->log.ctime_ns = 0;
  if (state->log.size == 0)
    state->log = (DwStamp){ 0 };
}

void
dw_list_row_register (sqlite3 *db, const DwTableSpec *tables)
{
  const char *path = sqlite3_db_filename (db, "main");
  const DwTableSpec *table = tables;
  Connection *connection;

  while (table != NULL && table->name != NULL && table->entries.list == NULL)
    table++;
  if (table == NULL || table->name == NULL)
    return;

  connection = g_new0 (Connection, 1);
  connection->tables = tables;
  if (path != NULL && g_path_is_absolute (path))
    {
      connection->path = g_strdup (path);
      take_state (&connection->state, path);
    }
  sqlite3_create_function_v2 (db, DW_LIST_ROW_FUNCTION, 2, SQLITE_UTF8 | SQLITE_DIRECTONLY,
                              connection, own_entry_cb, NULL, NULL, connection_free);
}
