/* Validate: offers a prebump run of one agent, and shows its steps, its log and how it ended. */
#pragma once

#include "compatibility/dw-check-model.h"

#include <gtk/gtk.h>

G_BEGIN_DECLS

#define DW_TYPE_VALIDATION (dw_validation_get_type ())
G_DECLARE_FINAL_TYPE (DwValidation, dw_validation, DW, VALIDATION, GtkBox)

DwValidation *dw_validation_new (DwJobRunner *runner, DwCheckModel *check_model, const char *agent);

/* On a folded card it offers a run only where one is needed. */
void dw_validation_set_unfolded (DwValidation *self, gboolean is_unfolded);

G_END_DECLS
