#include "index/dw-nominees.h"

#include "index/dw-terms.h"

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

GArray *
dw_nominees_find (DwIndex *index, const DwNeedle *needle, guint tiers)
{
  GArray *nominees = g_array_new (FALSE, FALSE, sizeof (DwNominee));
  g_autofree char *expression =
      needle->text != NULL && !needle->is_anywhere ? dw_terms_dup_expression (needle->text) : NULL;
  sqlite3_stmt *chunks =
      expression == NULL
          ? dw_database_query (index, "SELECT row, tier, number FROM chunks", "")
          : dw_database_query (index,
                               "SELECT row, tier, number FROM terms CROSS JOIN chunks"
                               " ON id = terms.rowid WHERE terms MATCH ?",
                               "s", expression);

  while (dw_database_next (index, chunks))
    {
      DwNominee nominee = { sqlite3_column_int64 (chunks, 0),
                            (guint32) sqlite3_column_int (chunks, 1),
                            (guint32) sqlite3_column_int (chunks, 2) };

      if (nominee.tier < DW_N_TIERS && (tiers >> nominee.tier & 1) != 0)
        g_array_append_val (nominees, nominee);
    }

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
