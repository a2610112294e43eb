/* OpenClaw stores its own notes to the model as the user's, and wraps what the user did type. */
#pragma once

#include "pass/dw-reader.h"

G_BEGIN_DECLS

void dw_openclaw_add_prompt (DwPass *pass, const DwJson *message);

/* Whether this message hands a subagent its task. */
gboolean dw_openclaw_is_task (const DwJson *message);

G_END_DECLS
