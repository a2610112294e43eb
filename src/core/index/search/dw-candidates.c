#include "index/search/dw-candidates.h"

static int
compare_nominees (gconstpointer a, gconstpointer b)
{
  const DwNominee *first = a;
  const DwNominee *second = b;

  if (first->row != second->row)
    return first->row < second->row ? -1 : 1;
  if (first->tier != second->tier)
    return first->tier < second->tier ? -1 : 1;
  return (first->number > second->number) - (first->number < second->number);
}

static void
add_nominees (DwIndex *index, sqlite3_stmt *chunks, guint tiers, GArray *nominees)
{
  while (dw_database_next (index, chunks))
    {
      DwNominee nominee = { sqlite3_column_int64 (chunks, 0),
                            (guint32) sqlite3_column_int (chunks, 1),
                            (guint32) sqlite3_column_int (chunks, 2) };

      if (nominee.tier < DW_N_TIERS && (tiers >> nominee.tier & 1) != 0)
        g_array_append_val (nominees, nominee);
    }
}

GArray *
dw_nominees_find (DwIndex *index, const DwNeedle *needle, guint tiers)
{
  GArray *nominees = g_array_new (FALSE, FALSE, sizeof (DwNominee));
  g_autoptr (GArray) ranges =
      dw_terms_of_needle (needle->text != NULL && !needle->is_anywhere ? needle->text : "");
  g_autoptr (GArray) ids = ranges->len > 0 ? dw_postings_find (index, ranges) : NULL;

  if (ids == NULL)
    add_nominees (index, dw_database_query (index, "SELECT row, tier, number FROM chunks", ""),
                  tiers, nominees);
  for (guint i = 0; ids != NULL && i < ids->len; i++)
    add_nominees (index,
                  dw_database_query (index, "SELECT row, tier, number FROM chunks WHERE id = ?",
                                     "l", g_array_index (ids, gint64, i)),
                  tiers, nominees);

  g_array_sort (nominees, compare_nominees);
  return nominees;
}

static guint
count_before (GArray *nominees, gint64 row)
{
  guint low = 0;

  for (guint high = nominees->len; low < high;)
    {
      guint middle = low + (high - low) / 2;

      if (g_array_index (nominees, DwNominee, middle).row < row)
        low = middle + 1;
      else
        high = middle;
    }
  return low;
}

DwNomineeRange
dw_nominees_of_row (GArray *nominees, gint64 row)
{
  DwNomineeRange range = { 0 };

  if (nominees->len > 0)
    {
      range.at = &g_array_index (nominees, DwNominee, count_before (nominees, row));
      range.end = &g_array_index (nominees, DwNominee, count_before (nominees, row + 1));
    }
  return range;
}
