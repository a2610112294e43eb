/* Verifies one session's candidate chunks against their text, to find its score and its hits.
 *
 * The score is the sum, for each word, of its weight times the value of its best match, plus the
 * best closeness of any one text. It depends on the text alone. The candidates give a bound on it
 * with nothing read, and each step of reading lowers the bound until the two meet. */
#pragma once

#include "index/search/dw-hit-private.h"
#include "index/search/dw-passages-private.h"
#include "index/search/dw-scope-private.h"

G_BEGIN_DECLS

typedef struct DwVerifier DwVerifier;

/* NULL if the session cannot have every word. It borrows its arguments. */
DwVerifier *dw_verifier_new (DwScanner *scanner, const DwQuery *query, const DwListed *session);
void dw_verifier_free (DwVerifier *self);

guint dw_verifier_get_bound (const DwVerifier *self);

/* What the score is known to reach, or 0 while the session may lack a word. */
guint dw_verifier_get_least (const DwVerifier *self);

/* Whether the bound is the score. */
gboolean dw_verifier_is_settled (const DwVerifier *self);

/* Reads on, with the first scanner or a copy of it. FALSE if the session lacks a word.
 *
 * A score below @cutoff is of no use, so it may come out lower than it is. That lets most texts be
 * passed over once one word is missing from them. */
gboolean dw_verifier_step (DwVerifier *self, DwScanner *scanner, guint cutoff);

/* A few DwHit, the best passage first. Call it once. */
GPtrArray *dw_verifier_list_hits (DwVerifier *self, DwScanner *scanner);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (DwVerifier, dw_verifier_free)

G_END_DECLS
