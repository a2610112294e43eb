/* Which build of an agent is installed. */
#pragma once

#include "agents/dw-descriptor.h"
#include "os/dw-program.h"
#include "json/dw-json.h"

G_BEGIN_DECLS

typedef enum
{
  DW_PROGRAM_SOUGHT,

  /* Inside Flatpak, only a process on the host can look for a program. A local check starts none.
   */
  DW_PROGRAM_CACHED, /* Only its real path and its time are known, from a saved report. */
  DW_PROGRAM_NOT_SOUGHT,
} DwProgramSearch;

typedef struct
{
  GStrv argv; /* The version command that answered, else the first; NULL if there is none. */
  int exit_code;
  char *out;
  char *err;
  char *version;      /* NULL unless the command exited 0 and named one. */
  char *prerelease;   /* Such as "alpha.3", or NULL. */
  DwProgram *program; /* The command's; NULL if it is not installed. */
  DwProgramSearch search;
  char *stamp;  /* Changes when the program's file does; NULL without one. */
  char *sha256; /* NULL until it is needed. */
} DwInstalled;

/* Blocks while the descriptor's version commands run. With @skip, it only finds the program. */
DwInstalled *dw_installed_new (const DwAgentSpec *spec, gboolean skip, GCancellable *cancellable);

/* Waits longer, for a prebump run: without a version that proves nothing, and on a busy machine
 * some programs take over ten seconds to tell theirs. */
DwInstalled *dw_installed_new_patiently (const DwAgentSpec *spec, GCancellable *cancellable);

/* The same for the program at @path, which gets the arguments of the first version command. */
DwInstalled *dw_installed_new_for_program (const DwAgentSpec *spec, const char *path,
                                           const char *const *environment, const char *folder,
                                           GCancellable *cancellable);
void dw_installed_free (DwInstalled *self);

/* Identifies the build that a prebump run used. */
typedef struct
{
  char *path;
  char *version;
  char *prerelease;
  gint64 size;
  char *sha256;
  char *stamp; /* While it holds, the file need not be hashed again. */
} DwBinary;

void dw_binary_free (DwBinary *self);

/* NULL if there is no program, or it cannot be read. */
DwBinary *dw_installed_dup_binary (DwInstalled *self, GCancellable *cancellable);

/* Whether @binary, which may be NULL, is this very build. */
gboolean dw_installed_is_binary (DwInstalled *self, const DwBinary *binary,
                                 GCancellable *cancellable);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (DwInstalled, dw_installed_free)
G_DEFINE_AUTOPTR_CLEANUP_FUNC (DwBinary, dw_binary_free)

G_END_DECLS
