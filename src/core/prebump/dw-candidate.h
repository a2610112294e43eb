/* A candidate is a build that prebump tries in place of the installed one. It is named by "latest",
 * by a version, or by the path of a program. The first two are downloaded with the user's npm. */
#pragma once

#include "agents/dw-context.h"
#include "check/versions/dw-installed.h"

G_BEGIN_DECLS

gboolean dw_candidate_is_path (const char *name);

/* The npm package that has the release @name. NULL if there is none, or the agent has no driver. */
const char *dw_candidate_get_package (const DwAgent *agent, const char *name);

/* Fails with G_IO_ERROR_INVALID_ARGUMENT, and says why, unless the candidate can be had. */
gboolean dw_candidate_check (const DwContext *context, const DwAgent *agent, const char *name,
                             GError **error);

/* What the user must agree to before a download. Translated plain text. */
char *dw_candidate_dup_question (const DwAgent *agent, const char *name);

typedef struct DwCandidate DwCandidate;

/* Downloads it into a throwaway folder, unless it is a path. Blocks. A download that fails is
 * G_IO_ERROR_FAILED, and leaves nothing. @on_line gets what npm prints, and may be NULL. */
DwCandidate *dw_candidate_new (const DwContext *context, const DwAgent *agent, const char *name,
                               void (*on_line) (const char *line, gpointer data), gpointer data,
                               GCancellable *cancellable, GError **error);

/* Deletes the folder. */
void dw_candidate_free (DwCandidate *self);

/* Asks it for its version, in a throwaway home: even that makes some programs unpack themselves
 * where the installed build would find them. */
DwInstalled *dw_candidate_identify (const DwCandidate *self, GCancellable *cancellable);

/* Deletes the folders of runs that were killed outright. */
void dw_candidate_remove_orphans (const DwContext *context);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (DwCandidate, dw_candidate_free)

G_END_DECLS
