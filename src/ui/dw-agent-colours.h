#pragma once

#include "agents/dw-context.h"

G_BEGIN_DECLS

/* Styles each widget with the classes "agent-dot" and "agent-KEY" in its descriptor's colour. */
void dw_agent_colours_apply (const DwContext *context);

G_END_DECLS
