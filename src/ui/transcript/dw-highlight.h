/* Syntax colours for labels, from GtkSourceView's languages. Only the main thread may call it. */
#pragma once

#include "transcript/dw-entry.h"

#include <gtksourceview/gtksource.h>

G_BEGIN_DECLS

/* By what follows a Markdown fence, or by a file's name. NULL if there is none. */
GtkSourceLanguage *dw_highlight_find_language (const char *name);
GtkSourceLanguage *dw_highlight_guess_language (const char *path);

/* The scheme that goes with the present light or dark style. */
GtkSourceStyleScheme *dw_highlight_get_scheme (void);

/* DwColour for @text after byte @from, counted from there. What comes before is only context. */
GArray *dw_highlight (GtkSourceLanguage *language, const char *text, gsize from);

G_END_DECLS
