#pragma once

#include "transcript/dw-entry.h"

G_BEGIN_DECLS

/* Adds the rows of a message in Markdown. Paragraphs that follow each other share a row, so that
 * a selection can run through them. */
void dw_entry_add_markdown (DwEntry *self, DwField field);

G_END_DECLS
