/* Cline's task store, which version 3 of the editor extension wrote. */
#pragma once

#include "pass/dw-reader.h"

G_BEGIN_DECLS

void dw_cline_read_task (DwPass *pass);

G_END_DECLS
