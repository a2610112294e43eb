/* Words a session's outcome and a day's digest, for the window and as Markdown. */
#pragma once

#include "usage/dw-digest.h"

G_BEGIN_DECLS

/* "12 min · 3 files · ~$0.42", with only the parts that are known; NULL if none is. @sum may be
 * NULL. */
char *dw_session_word_outcome (const DwSession *session, const DwUsageSum *sum);

/* "Monday, March 2, 2026" */
char *dw_digest_word_day (const DwDigest *self);

/* "5 sessions · ~$12.30" */
char *dw_digest_word_sum (guint n_sessions, const DwUsageSum *sum);

/* The base name of its folder. */
char *dw_digest_word_project (const DwDigestProject *project);

/* The agent, the branch and the outcome. */
char *dw_digest_word_entry (const DwDigest *self, const DwDigestEntry *entry,
                            const DwContext *context);

/* Secrets are masked as in an export, for which it reads each session. */
char *dw_digest_to_markdown (const DwDigest *self, DwIndex *index, GCancellable *cancellable,
                             GError **error);

G_END_DECLS
