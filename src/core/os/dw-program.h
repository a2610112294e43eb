/* Finds the user's programs. A desktop launcher's PATH lacks the folders that a shell's start-up
 * files add, so the usual ones are searched too. Inside Flatpak, the host is searched. */
#pragma once

#include "os/dw-files.h"

G_BEGIN_DECLS

typedef struct
{
  char *path;        /* Absolute, as found. */
  char *real_path;   /* With links followed. */
  char *search_path; /* The PATH to run it with, so that a script finds its interpreter. */
  DwStamp stamp;     /* Of the real file. */
} DwProgram;

/* @name may be a path, and may start with "~/". NULL if there is no such executable. */
DwProgram *dw_program_find (const char *name);
void dw_program_free (DwProgram *self);

/* Whether a file of this name is on the search path, executable or not. */
gboolean dw_program_exists (const char *name);

/* Reads the whole file. Lower-case hexadecimal SHA-256, or NULL. */
char *dw_program_hash (const DwProgram *self, GCancellable *cancellable);

/* Whether the user is running it, another program of its name, or one of @others, which are
 * names in lower case. Blocks. */
gboolean dw_program_is_running (const DwProgram *self, const char *const *others);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (DwProgram, dw_program_free)

G_END_DECLS
