#pragma once

#include "agents/dw-context.h"

#include <gtk/gtk.h>

G_BEGIN_DECLS

/* The descriptor's colour, made lighter if the dark style would swallow it. @agent may be NULL. */
GdkRGBA dw_agent_colours_get (const DwAgent *agent);

/* Styles each widget with the classes "agent-dot" and "agent-KEY" in that colour. */
void dw_agent_colours_apply (const DwContext *context);

G_END_DECLS
