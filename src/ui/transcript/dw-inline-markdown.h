/* Turns part of a row's Pango markup, as dw-prose.c writes it, back into Markdown. Offsets count
 * bytes of the text that the markup shows. */
#pragma once

#include <glib.h>

G_BEGIN_DECLS

void dw_inline_markdown_append (GString *out, const char *markup, gsize start, gsize end);

/* Appends plain @text so that Markdown shows it as it is, or as code. */
void dw_inline_markdown_append_text (GString *out, const char *text);
void dw_inline_markdown_append_code (GString *out, const char *text);

/* Whether that part is all in one style. */
gboolean dw_inline_markdown_is_uniform (const char *markup, gsize start, gsize end);

/* How long the text is. */
gsize dw_inline_markdown_measure (const char *markup);

G_END_DECLS
