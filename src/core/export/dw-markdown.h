/* Markdown from a transcript, parsed for the window and for exports alike. */
#pragma once

#include <cmark-gfm-core-extensions.h>
#include <cmark-gfm.h>
#include <glib.h>

G_BEGIN_DECLS

/* A tree takes many times the memory of its text, so longer text is shown as it is. */
#define DW_MARKDOWN_MAX_LENGTH ((gsize) 1024 * 1024)

/* The tree holds nothing active: raw HTML has become text, images have become links, and every link
 * is http or https. @was_active, if not NULL, tells whether @text had anything of that kind. */
cmark_node *dw_markdown_parse (const char *text, gboolean *was_active);

/* Whether typed text was meant as Markdown. Pasted logs and names like __init__.py were not. */
gboolean dw_markdown_is_intended (const char *text);

/* Appends one line of text, with nothing in it that Markdown would act on within a line. */
void dw_markdown_append_literal (GString *out, const char *line);

/* Tells the extensions' nodes, which have no constants: "table", "table_header", "table_row",
 * "table_cell", "strikethrough" and "tasklist". */
gboolean dw_markdown_node_is (cmark_node *node, const char *type);

/* More backticks than @text has in a row, and at least @length. */
char *dw_markdown_make_fence (const char *text, gsize length);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (cmark_node, cmark_node_free)
G_DEFINE_AUTOPTR_CLEANUP_FUNC (cmark_iter, cmark_iter_free)

G_END_DECLS
