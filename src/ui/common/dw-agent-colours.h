#pragma once

#include "driftwood.h"

#include <gtk/gtk.h>

G_BEGIN_DECLS

/* The descriptor's colour, lightened for contrast in the dark style. @agent may be NULL. */
GdkRGBA dw_agent_colours_get (const DwAgent *agent);

/* Styles each widget with the classes "agent-dot" and "agent-KEY" in that colour. */
void dw_agent_colours_apply (const DwContext *context);

G_END_DECLS
