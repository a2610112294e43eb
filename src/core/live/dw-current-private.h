/* What a process can tell about the agent that it runs under, from its ancestors and variables. */
#pragma once

#include "live/dw-marker-rules.h"

G_BEGIN_DECLS

typedef struct
{
  gint64 pid;
  gint64 start;
  const DwMarkerRules *agent; /* NULL unless the process is a known agent. */
} DwAncestor;

/* DwAncestor, from this process's parent upwards. */
GArray *dw_ancestors_list (void);

/* The nearest ancestor that is @agent, or NULL. */
const DwAncestor *dw_ancestors_find (GArray *ancestors, const DwMarkerRules *agent);

/* The nearest ancestor that is an agent, else the first whose variables are set. Ancestry comes
 * first because an agent started from another's shell has the variables of both. May be NULL. */
const DwMarkerRules *dw_detect_agent (GArray *ancestors);
const DwMarkerRules *dw_detect_orchestrator (void);

/* The id in the agent's own variable, or NULL. @variable, if not NULL, receives which. */
char *dw_detect_session_id (const DwMarkerRules *agent, const char **variable);

/* The value of the variable that the agent's rule @key names, unless that is unset or empty. */
const char *dw_detect_variable (const DwMarkerRules *agent, const char *key);

G_END_DECLS
