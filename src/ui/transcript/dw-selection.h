/* A stretch of a transcript's text. It names rows and not widgets, so it can be of any length. */
#pragma once

#include "transcript/dw-entry.h"

G_BEGIN_DECLS

/* Between two characters. A row or an offset that is too large means the end. */
typedef struct
{
  DwEventId event;
  guint row;
  guint offset; /* Bytes into the row's text. */
} DwTextPoint;

/* It is empty if the two are equal. */
typedef struct
{
  DwTextPoint anchor; /* Where it began. */
  DwTextPoint cursor; /* The end that moves. */
} DwSelection;

int dw_text_point_compare (const DwTextPoint *a, const DwTextPoint *b);

gboolean dw_selection_is_empty (const DwSelection *self);
const DwTextPoint *dw_selection_get_start (const DwSelection *self);
const DwTextPoint *dw_selection_get_end (const DwSelection *self);

/* Whether @row is selected, and which bytes of its text. If it is not, both are 0. */
gboolean dw_selection_clip (const DwSelection *self, const DwRow *row, gsize *start, gsize *end);

typedef enum
{
  DW_UNIT_CHARACTER,
  DW_UNIT_WORD,
  DW_UNIT_LINE, /* Up to a line break, so in prose a paragraph. */
} DwTextUnit;

/* The offset one @unit from @offset in a @direction of 1 or -1, and no further than @text goes. */
gsize dw_text_unit_step (const char *text, gsize offset, DwTextUnit unit, int direction);

/* The word or line around @offset. */
void dw_text_unit_find (const char *text, gsize offset, DwTextUnit unit, gsize *start, gsize *end);

/* Writes selected rows out, as Markdown or as the text that they show. Any thread may use one. */
typedef struct DwSelectionWriter DwSelectionWriter;

/* @prompter and @agent head the turns. It borrows all three. */
DwSelectionWriter *dw_selection_writer_new (const DwSelection *selection, gboolean is_markdown,
                                            const char *prompter, const char *agent);

/* Entries are added in order. */
void dw_selection_writer_add (DwSelectionWriter *self, const DwEntry *entry);

/* Frees the writer. */
char *dw_selection_writer_finish (DwSelectionWriter *self);

G_END_DECLS
