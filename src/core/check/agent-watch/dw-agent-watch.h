/* This folder holds what is kept only so that configs and scripts written for agent_watch, the
 * format check of Agent Sessions, go on working. */
#pragma once

#include "check/dw-prebump-result.h"
#include "check/versions/dw-upstream.h"

G_BEGIN_DECLS

/* If the probe's "parse" names one of agent_watch's parsers, applies that to the command's @output.
 */
void dw_agent_watch_parse_probe (DwProbeResult *probe, const char *output);

/* The line of `driftwood prebump` for one agent, with Python's True, False and None. */
char *dw_agent_watch_format_prebump (const DwPrebumpResult *result);

G_END_DECLS
