/* Which build of an agent is installed. */
#pragma once

#include "os/dw-program.h"
#include "json/dw-json-builder.h"

G_BEGIN_DECLS

typedef struct
{
  GStrv argv; /* The version command that answered, else the first; NULL if there is none. */
  int exit_code;
  char *out;
  char *err;
  char *version;      /* NULL unless the command exited 0 and named one. */
  char *prerelease;   /* Such as "alpha.3", or NULL. */
  DwProgram *program; /* The command's; NULL if it is not installed. */
  char *sha256;       /* Private: the program is hashed at most once, and only if need be. */
} DwInstalled;

/* Blocks while the descriptor's version commands run. With @skip, it only finds the program. */
DwInstalled *dw_installed_new (const DwJson *descriptor, gboolean skip, GCancellable *cancellable);

/* Waits longer, for a prebump run: without a version that proves nothing, and on a busy machine
 * some programs take over ten seconds to tell theirs. */
DwInstalled *dw_installed_new_patiently (const DwJson *descriptor, GCancellable *cancellable);
void dw_installed_free (DwInstalled *self);

/* A report's "installed". */
JsonObject *dw_installed_to_json (const DwInstalled *self);

/* A prebump entry's "binary": path, version, size and sha256. NULL if there is no program, or it
 * cannot be read. */
JsonObject *dw_installed_describe_binary (DwInstalled *self, GCancellable *cancellable);

/* Whether @binary, which may be NULL, describes this very build. */
gboolean dw_installed_is_binary (DwInstalled *self, const DwJson *binary,
                                 GCancellable *cancellable);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (DwInstalled, dw_installed_free)

G_END_DECLS
