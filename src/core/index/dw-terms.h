/* The terms by which FTS5 nominates a chunk: the first bytes from the start of each word and of
 * each part of one, folded, and the pairs of characters in scripts that have no spaces. */
#pragma once

#include <glib.h>

G_BEGIN_DECLS

/* The distinct terms of valid UTF-8, with spaces between them. The text may hold NULs. */
GString *dw_terms_list (const char *text, gsize length);

/* An FTS5 expression that every chunk with a match of @needle satisfies. NULL if any chunk may. */
char *dw_terms_dup_expression (const char *needle);

G_END_DECLS
