/* Cline's task store, which version 3 of the editor extension wrote. */
#pragma once

#include "pass/dw-reader.h"

G_BEGIN_DECLS

void dw_cline_read_task (DwPass *pass);

/* Reads the "api_conversation_history.json" of a task. */
void dw_cline_add_conversation (DwPass *pass, const DwJson *messages);

G_END_DECLS
