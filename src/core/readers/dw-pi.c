/* Pi: one file a session, whose entries form a tree. */
#include "readers/common/dw-pi-entries.h"

static void
read_session (DwPass *pass)
{
  g_autoptr (DwPiEntries) entries = dw_pi_entries_new (pass);
  g_autoptr (DwRecordIter) iter =
      dw_pass_open (pass, dw_unit_get_main (dw_pass_get_unit (pass)), DW_OPEN_DEFAULT);
  const DwJson *entry;

  while ((entry = dw_record_iter_next (iter)) != NULL)
    dw_pi_entries_add (entries, entry);
  dw_pi_entries_finish (entries);
}

const DwReader dw_pi_reader = { .version = 1, .read = read_session };
