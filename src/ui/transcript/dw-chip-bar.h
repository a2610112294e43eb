/* The chips that filter a transcript by role. */
#pragma once

#include "transcript/dw-row-model.h"

#include <adwaita.h>

G_BEGIN_DECLS

#define DW_TYPE_CHIP_BAR (dw_chip_bar_get_type ())
G_DECLARE_FINAL_TYPE (DwChipBar, dw_chip_bar, DW, CHIP_BAR, GtkBox)

/* It then follows the model's plan. @model may be NULL. */
void dw_chip_bar_set_model (DwChipBar *self, DwRowModel *model);

/* A narrow bar leaves out the counts. */
void dw_chip_bar_set_narrow (DwChipBar *self, gboolean is_narrow);

G_END_DECLS
