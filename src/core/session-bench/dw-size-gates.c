#include "session-bench/dw-size-gates.h"

#include <glib/gi18n.h>
#include <math.h>

char *
dw_size_gates_format_bytes (double bytes)
{
  double count = CLAMP (ceil (bytes), 0, 1e18);
  g_autofree char *number = g_strdup_printf ("%'.0f", count);

  return g_strdup_printf (ngettext ("%s byte", "%s bytes", (gulong) count), number);
}

void
dw_size_gates_judge_probe (DwCard *card, const DwThresholds *thresholds, double bytes)
{
  DwCell *cell = &card->cells[DW_GATE_S1];
  g_autofree char *size = dw_size_gates_format_bytes (bytes);
  g_autofree char *limit = dw_size_gates_format_bytes (thresholds->max_probe_bytes);

  cell->value = bytes;
  dw_cell_set (cell, dw_cell_state_for (bytes <= thresholds->max_probe_bytes),
               _ ("One exchange took %s. The limit is %s."), size, limit);
}

void
dw_size_gates_judge_share (DwCard *card, const DwThresholds *thresholds, double percent)
{
  DwCell *cell = &card->cells[DW_GATE_S2];

  cell->value = round (percent * 10) / 10;
  dw_cell_set (cell, dw_cell_state_for (cell->value >= thresholds->min_content_share),
               _ ("Content is %.1f%% of the bytes. It takes %.1f%% to pass."), cell->value,
               thresholds->min_content_share);
}

void
dw_size_gates_judge_dump (DwCard *card, const DwThresholds *thresholds, double bytes)
{
  DwCell *cell = &card->cells[DW_GATE_S3];
  g_autofree char *size = dw_size_gates_format_bytes (bytes);
  g_autofree char *limit = dw_size_gates_format_bytes (thresholds->max_fixed_record_bytes);

  cell->value = bytes;
  if (bytes < 0)
    dw_cell_set (cell, DW_CELL_PASS, _ ("No bookkeeping record was found."));
  else
    dw_cell_set (cell, dw_cell_state_for (bytes <= thresholds->max_fixed_record_bytes),
                 _ ("The largest bookkeeping record takes %s. The limit is %s."), size, limit);
}
