/* Why an answer is incomplete: history that Driftwood does not read, or could not. */
#pragma once

#include <glib.h>

G_BEGIN_DECLS

/* The index stores these numbers. */
typedef enum
{
  DW_OMISSION_TABLES = 1, /* A database has history in tables that the descriptor does not name. */
  DW_OMISSION_UNREADABLE, /* A folder, file or database could not be read at the last refresh. */
} DwOmissionCause;

typedef struct
{
  DwOmissionCause cause;
  const char *agent; /* The key; interned. NULL, as is the name, if several share the path. */
  char *agent_name;
  char *machine; /* NULL for this computer. */
  char *path;    /* Absolute. */
  char *detail;  /* For tables, their names, sorted and separated by commas. Else the error. */
  guint n_alike; /* How many further files of this agent and machine have that cause and detail. */
} DwOmission;

void dw_omission_free (DwOmission *self);

/* A translated sentence that names the agent, the file and the cause. */
char *dw_omission_dup_text (const DwOmission *self);

G_END_DECLS
