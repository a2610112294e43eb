/* The snippets that make an agent call `driftwood mark`. Driftwood only prints them. */
#pragma once

#include "live/dw-marker-rules.h"

G_BEGIN_DECLS

typedef struct
{
  char *path; /* Where it goes, for people: it may start with "~", or be a description. */
  char *text;
  gboolean is_executable;
} DwHookFile;

/* DwHookFile; empty if no way is known. @program is the absolute path of `driftwood`. */
GPtrArray *dw_hooks_build (const DwMarkerRules *agent, const char *program);

G_END_DECLS
