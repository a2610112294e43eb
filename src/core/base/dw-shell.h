#pragma once

#include <glib.h>

G_BEGIN_DECLS

/* @word as one word of shell code: bare if that is safe, else quoted. Unlike g_shell_quote(), the
 * result means the same to fish, where a backslash is special between single quotes. */
char *dw_shell_quote (const char *word);

/* The quoted @words, with spaces between them. */
char *dw_shell_join (const char *const *words);

/* Whether @text is valid UTF-8 with no control character, and so is safe to display. */
gboolean dw_shell_is_printable (const char *text);

G_END_DECLS
