#include "index/refresh/dw-row-check-private.h"

/* A check reads the whole database. Up to this size it follows every change. */
#define ALWAYS_CHECKED ((gint64) 256 * 1024 * 1024)

/* Above that, checks lie far enough apart to take a few per cent of the time: 20 s for 1 GB. */
#define BYTES_PER_MS 50000

DwRowDigester *
dw_row_check_begin (DwIndex *index, DwReadJob *job)
{
  const DwFile *file = dw_unit_get_main (job->unit);
  gint64 now = dw_time_now ();

  if (file->layout->format != DW_FORMAT_SQLITE || job->old_reading_id == 0)
    return NULL;

  job->checked_at = dw_database_get_number (
      index, "SELECT checked_at FROM units WHERE reading_id = ?", "l", job->old_reading_id);
  if (file->stamp.size > ALWAYS_CHECKED &&
      ABS (now - job->checked_at) < file->stamp.size / BYTES_PER_MS)
    {
      job->stamp = 0;
      return NULL;
    }

  job->checked_at = now;
  return dw_row_digester_new (job->unit->store, file->path, file->layout->tables);
}

gboolean
dw_row_check_has_changed (DwRowDigester *digester, DwIndex *index, const DwUnit *member,
                          gint64 reading_id)
{
  return dw_database_get_number (index, "SELECT digest != ? FROM units WHERE reading_id = ?", "ll",
                                 dw_row_digester_get (digester, member->member), reading_id) != 0;
}
