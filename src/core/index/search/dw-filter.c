#include "index/search/dw-filter.h"

#include <string.h>

static const char below_folder[] = " AND (instr (project || '/', rtrim (?2, '/') || '/') = 1"
                                   " OR instr (cwd || '/', rtrim (?2, '/') || '/') = 1)";
static const char part_of_path[] = " AND (instr (lower (project), lower (?2))"
                                   " OR instr (lower (cwd), lower (?2)))";
static const char top_level[] =
    " AND (parent_id IS NULL OR NOT EXISTS (SELECT 1 FROM sessions AS p WHERE p.id = s.parent_id"
    " AND p.agent = s.agent AND p.is_listed AND p.parent_id IS NOT s.id))";

sqlite3_stmt *
dw_filter_query (DwIndex *index, const char *select, const DwFilter *filter, gboolean is_paged)
{
  static const DwFilter none = { 0 };
  const DwFilter *self = filter != NULL ? filter : &none;
  const char *project = self->project;
  g_autofree char *sql = g_strconcat (
      select, " WHERE is_listed", self->agent != NULL ? " AND agent = ?1" : "",
      project == NULL ? "" : (*project == '/' ? below_folder : part_of_path),
      self->machine != NULL ? " AND coalesce (machine, '') = ?3" : "",
      self->parent_id != NULL ? " AND parent_id = ?4" : "", self->top_level ? top_level : "",
      self->starred ? " AND starred" : "", self->since != 0 ? " AND updated_at >= ?5" : "",
      self->until != 0 ? " AND coalesce (nullif (started_at, 0), updated_at) <= ?6" : "",
      " ORDER BY updated_at DESC, agent, id LIMIT ?7 OFFSET ?8", NULL);

  return dw_database_query (index, sql, "ssssllll", self->agent, project, self->machine,
                            self->parent_id, self->since, self->until,
                            is_paged && self->limit > 0 ? (gint64) self->limit : (gint64) -1,
                            is_paged ? (gint64) self->offset : (gint64) 0);
}
