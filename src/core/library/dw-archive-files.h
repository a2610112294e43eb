/* Which files a kept copy of a session holds. */
#pragma once

#include "pass/dw-pass.h"

G_BEGIN_DECLS

/* These values are stored. */
typedef enum
{
  DW_PART_MAIN = 0,    /* The transcript, or a piece of it. */
  DW_PART_SIDECAR = 1, /* The unit's other files. */
  DW_PART_READ = 2,    /* What else the reader opened; other sessions may share it. */
  DW_PART_EXTRA = 3,   /* Unread files that are named after the session, or in its folder. */
} DwPart;

typedef struct
{
  char *path; /* Relative to the root. */
  DwPart part;
  gboolean is_database; /* Only the session's rows are kept. */
} DwSessionFile;

/* DwSessionFile, each path once. @sources holds the DwSource of the unit's last reading. */
GPtrArray *dw_session_files_list (const DwUnit *unit, const char *id, GPtrArray *sources);

G_END_DECLS
