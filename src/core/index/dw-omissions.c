#include "index/dw-omissions.h"

#include "index/refresh/dw-unreadable-private.h"
#include "index/search/dw-filter-private.h"

/* One folder can be in the way of many agents. Returns whether it is in @omissions already. */
static gboolean
merge (GPtrArray *omissions, const char *path)
{
  for (guint i = 0; i < omissions->len; i++)
    {
      DwOmission *known = omissions->pdata[i];

      if (known->cause == DW_OMISSION_UNREADABLE && known->n_alike == 0 &&
          g_strcmp0 (known->path, path) == 0)
        {
          known->agent = NULL;
          g_clear_pointer (&known->agent_name, g_free);
          return TRUE;
        }
    }
  return FALSE;
}

static void
add_row (GPtrArray *omissions, const DwAgent *agent, sqlite3_stmt *row)
{
  DwOmissionCause cause = (DwOmissionCause) sqlite3_column_int (row, 0);
  guint n_alike = (guint) sqlite3_column_int (row, 5);
  DwOmission *omission;

  if (cause == DW_OMISSION_UNREADABLE && n_alike == 0 && merge (omissions, dw_sqlite_text (row, 3)))
    return;

  omission = g_new0 (DwOmission, 1);
  omission->cause = cause;
  omission->agent = agent->key;
  omission->agent_name = g_strdup (agent->name);
  omission->machine = g_strdup (dw_sqlite_text (row, 2));
  omission->path = g_strdup (dw_sqlite_text (row, 3));
  omission->detail = g_utf8_make_valid (dw_sqlite_text (row, 4), -1);
  omission->n_alike = n_alike;
  g_ptr_array_add (omissions, omission);
}

GPtrArray *
dw_index_list_omissions (DwIndex *self, const DwFilter *filter, GError **error)
{
  g_return_val_if_fail (self != NULL, NULL);

  g_autoptr (GPtrArray) omissions =
      g_ptr_array_new_with_free_func ((GDestroyNotify) dw_omission_free);
  g_autoptr (DwFilter) stores = dw_filter_copy_for_stores (filter);
  g_autoptr (DwMatcher) matcher = dw_matcher_new (self, stores);
  sqlite3_stmt *rows;

  dw_database_begin (self);
  rows = dw_database_query (self,
                            "SELECT cause, agent, machine, min (path), detail, count (*) - 1"
                            " FROM omissions GROUP BY agent, machine, cause, detail",
                            "");
  while (dw_database_next (self, rows))
    {
      const DwAgent *agent = dw_context_find_agent (self->context, dw_sqlite_text (rows, 1));
      g_autoptr (DwSession) unread = dw_session_new (agent != NULL ? agent->key : NULL);

      unread->machine = g_strdup (dw_sqlite_text (rows, 2));
      if (agent != NULL && dw_matcher_matches (matcher, unread))
        add_row (omissions, agent, rows);
    }
  return dw_database_end (self, error) ? g_steal_pointer (&omissions) : NULL;
}

static DwProblem *
find_recorded (DwIndex *self, const char *path)
{
  DwProblem *problem = NULL;
  sqlite3_stmt *found;

  dw_database_begin (self);
  found = dw_database_query (self,
                             "SELECT path, detail FROM omissions WHERE reading_id = 0"
                             " AND instr (? || '/', path || '/') = 1 LIMIT 1",
                             "s", path);
  while (dw_database_next (self, found))
    problem = dw_problem_new (dw_sqlite_text (found, 0), 0, dw_sqlite_text (found, 1));
  dw_database_end (self, NULL);
  return problem;
}

gboolean
dw_index_is_unreadable (DwIndex *self, const char *path, GError **cause)
{
  g_autoptr (DwProblem) problem = NULL;
  g_autofree char *text = NULL;

  g_return_val_if_fail (self != NULL && path != NULL, FALSE);

  problem = find_recorded (self, path);
  if (problem == NULL)
    problem = dw_unreadable_probe (self->context, path);
  if (problem == NULL)
    return FALSE;

  text = dw_problem_dup_text (problem);
  g_set_error_literal (cause, G_IO_ERROR, G_IO_ERROR_FAILED, text);
  return TRUE;
}
