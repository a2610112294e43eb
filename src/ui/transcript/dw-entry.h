/* An entry is an event cut into rows. Rows are plain data, made on a worker, and each is small
 * enough to lay out at once, however long its event is. */
#pragma once

#include "transcript/dw-fold-state.h"

#include <gdk/gdk.h>

G_BEGIN_DECLS

#define DW_ROW_MAX_BYTES 2048
#define DW_ROW_MAX_LINES 30

/* The labels of a checklist's items. */
#define DW_MARKER_CHECKED "☑"
#define DW_MARKER_UNCHECKED "☐"

/* The field of a row that shows none. */
#define DW_FIELD_NONE DW_N_FIELDS

typedef struct DwEntry DwEntry;

typedef enum
{
  DW_ROW_TURN,    /* Who speaks. */
  DW_ROW_DIVIDER, /* Where a fork begins. */
  DW_ROW_RUN,     /* Stands for a run of calls. */
  DW_ROW_FOLD,    /* The line of a call, of reasoning or of a compaction. */
  DW_ROW_PROSE,
  DW_ROW_RULE,
  DW_ROW_TABLE,
  DW_ROW_CODE,
  DW_ROW_DIFF,
  DW_ROW_MORE,   /* Between a preview and the whole text. */
  DW_ROW_NOTE,   /* Driftwood's own words. */
  DW_ROW_UNREAD, /* Above text that was not understood: where in its record it lay. */
  DW_ROW_IMAGE,
} DwRowType;

typedef struct
{
  const char *title;
  guint n_chars;    /* Of the longest cell. */
  guint word_chars; /* Of the longest word. */
  float xalign;
} DwColumn;

#define DW_CELL_PADDING_CHARS 3
#define DW_CELL_MAX_WORD_CHARS 12

/* The least widths of a table's columns may add up to this, in a window that is not narrow. */
#define DW_TABLE_MAX_CHARS 64

static inline guint
dw_column_get_least_chars (const DwColumn *column)
{
  return CLAMP (column->word_chars, 2, DW_CELL_MAX_WORD_CHARS) + DW_CELL_PADDING_CHARS;
}

typedef struct
{
  guint start; /* Bytes into a row's text. */
  guint end;
  guint16 red;
  guint16 green;
  guint16 blue;
} DwColour;

typedef struct
{
  DwEntry *entry;
  guint index;
  DwRowType type;
  DwField field;
  char *text;   /* As it is shown. A table's cells are joined by tabs. */
  char *markup; /* Pango markup for the same text, or NULL. */
  char *label;  /* A list marker, a language, a diff's DwDiffLine kinds, a name or an error. */
  guint8 indent;
  guint8 is_quoted;
  guint8 heading;  /* Its level, or 0. */
  guint8 is_first; /* Of the rows of one block. */
  guint8 is_last;
  guint8 ends_line; /* It was cut at a line break, which neither row has. */

  const char *block; /* All the code, of which this row starts at @offset. */
  gsize offset;

  const DwColumn *columns;
  GStrv cells; /* Markup. */

  /* The rest belongs to the main thread. */
  float height; /* An estimate until the row has been laid out. */
  GdkTexture *texture;
  GArray *colours; /* DwColour. */
  gboolean colours_are_dark;
} DwRow;

/* Reference counted. */
struct DwEntry
{
  DwEntrySpec spec;
  DwEvent *event;
  guint64 digest; /* Equal for two entries that look the same. */
  gsize size;
  DwCallView *view; /* Of a tool or a command; else NULL. */
  DwRow *fold;      /* The row that folds the others, or NULL. */
  guint n_added;
  guint n_removed;
  GPtrArray *rows; /* DwRow; never empty. */
  GPtrArray *pool; /* Memory that rows share. */
  guint revision;  /* The model's revision at which the entry was last verified. */
};

/* Takes @event. */
DwEntry *dw_entry_new (const DwEntrySpec *spec, DwEvent *event);
DwEntry *dw_entry_ref (DwEntry *self);
void dw_entry_unref (DwEntry *self);

/* Takes @text, which may be NULL. */
DwRow *dw_entry_add_row (DwEntry *self, DwRowType type, DwField field, char *text);

/* Adds the first @length bytes of @block, which must live as long as the entry, as rows. */
void dw_entry_add_block (DwEntry *self, DwRowType type, DwField field, const char *block,
                         gsize length);

/* Adds the rows of a message in Markdown. Paragraphs that follow each other share a row. */
void dw_entry_add_markdown (DwEntry *self, DwField field, const char *text);

/* Gives the entry @memory to free, and returns it. */
gpointer dw_entry_keep (DwEntry *self, gpointer memory);

/* How many of @length bytes fit in one row: it cuts after a line, else a word, else a character. */
gsize dw_row_fit (const char *text, gsize length);

/* A position in a transcript. */
typedef struct
{
  DwEventId event;
  guint row;
  int match;       /* Which of the row's matches, or -1. */
  double fraction; /* How far down the row it is, roughly. */
} DwTranscriptPosition;

/* The query's @nth match in @field, or the nearest thing to it: Markdown hides some text. An edit's
 * diff stands in for its input, and a call's view for what it replaces. */
DwTranscriptPosition dw_entry_locate (const DwEntry *self, const DwQuery *query, DwField field,
                                      guint nth);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (DwEntry, dw_entry_unref)

G_END_DECLS
