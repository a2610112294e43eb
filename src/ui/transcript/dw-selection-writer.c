/* Writes the selected rows as Markdown, or as plain text. */
#include "transcript/dw-inline-markdown.h"
#include "transcript/dw-selection.h"

/* Enough for what lies under "- " and under "10. ". */
#define LIST_INDENT 4

struct DwSelectionWriter
{
  const DwSelection *selection;
  gboolean is_markdown;
  const char *prompter;
  const char *agent;

  GString *out;
  GString *plain;
  guint n_blocks;
  gboolean is_fragment; /* The last block is only code, or a phrase in one style. */

  /* Where the last block lay. */
  guint depth;
  gboolean is_quoted;
  guint base_depth;  /* The lists that the selection began within, and so leaves out. */
  guint quote_depth; /* The lists around the quotation. */
};

/* The selected rows of one paragraph, block of code or table. */
typedef struct
{
  const DwRow *const *rows;
  guint n_rows;
  gsize start; /* In the first row. */
  gsize end;   /* In the last. */
} Block;

static gsize
get_start (const Block *block, guint i)
{
  return i == 0 ? block->start : 0;
}

static gsize
get_end (const Block *block, guint i)
{
  return i + 1 == block->n_rows ? block->end : strlen (block->rows[i]->text);
}

static char *
dup_text (const Block *block)
{
  GString *text = g_string_new (NULL);

  for (guint i = 0; i < block->n_rows; i++)
    {
      const DwRow *row = block->rows[i];

      g_string_append_len (text, row->text + get_start (block, i),
                           (gssize) (get_end (block, i) - get_start (block, i)));
      if (i + 1 < block->n_rows && (row->ends_line || row->type == DW_ROW_TABLE))
        g_string_append_c (text, '\n');
    }
  return g_string_free (text, FALSE);
}

static void
write_prose (GString *out, const Block *block)
{
  if (block->rows[0]->heading > 0)
    g_string_append_printf (out, "%.*s ", block->rows[0]->heading, "######");
  for (guint i = 0; i < block->n_rows; i++)
    {
      dw_inline_markdown_append (out, block->rows[i]->markup, get_start (block, i),
                                 get_end (block, i));
      if (i + 1 < block->n_rows && block->rows[i]->ends_line)
        g_string_append_c (out, '\n');
    }
}

static void
write_code (GString *out, const DwRow *row, const char *text)
{
  g_autofree char *fence = dw_markdown_make_fence (text, 3);
  const char *language = row->type == DW_ROW_DIFF ? "diff" : row->label;

  if (language == NULL || strchr (language, '`') != NULL)
    language = "";
  g_string_append_printf (out, "%s%s\n%s\n%s", fence, language, text, fence);
}

/* Takes @cell. */
static void
write_cell (GString *out, GString *cell)
{
  g_string_replace (cell, "|", "\\|", 0);
  g_string_append_printf (out, "| %s ", g_strdelimit (cell->str, "\n", ' '));
  g_string_free (cell, TRUE);
}

static void
write_table_row (GString *out, const DwRow *row, gsize start, gsize end)
{
  gsize offset = 0;

  for (guint i = 0; row->cells[i] != NULL; i++)
    {
      GString *cell = g_string_new (NULL);

      dw_inline_markdown_append (cell, row->cells[i], MAX (start, offset) - offset,
                                 MAX (end, offset) - offset);
      write_cell (out, cell);
      offset += dw_inline_markdown_measure (row->cells[i]) + 1;
    }
  g_string_append_c (out, '|');
}

/* Markdown has no table without a header, so that is always written whole. */
static void
write_table (GString *out, const Block *block)
{
  const DwRow *header = block->rows[0];

  while (!header->is_first)
    header = header->entry->rows->pdata[header->index - 1];
  write_table_row (out, header, 0, strlen (header->text));
  g_string_append_c (out, '\n');
  for (guint i = 0; header->cells[i] != NULL; i++)
    {
      float xalign = header->columns[i].xalign;

      g_string_append (out, xalign > 0.75F ? "| --: " : xalign > 0.25F ? "| :-: " : "| --- ");
    }
  g_string_append_c (out, '|');

  for (guint i = block->rows[0] == header; i < block->n_rows; i++)
    write_table_row (g_string_append_c (out, '\n'), block->rows[i], get_start (block, i),
                     get_end (block, i));
}

static void
write_fold (GString *out, const DwRow *row, const char *text)
{
  const DwCallView *view = row->type == DW_ROW_FOLD ? row->entry->view : NULL;

  dw_inline_markdown_append_text (g_string_append (out, "**"), row->label);
  g_string_append (out, *text != '\0' ? "** " : "**");
  if (*text != '\0' && view != NULL && !view->is_worded)
    dw_inline_markdown_append_code (out, text);
  else
    dw_inline_markdown_append_text (out, text);
  if (view != NULL && view->outcome != NULL)
    g_string_append_printf (out, " — **%s**", view->outcome);
}

static void
write_markdown (GString *out, const Block *block, const char *text)
{
  const DwRow *row = block->rows[0];

  if (row->type == DW_ROW_PROSE && row->markup != NULL)
    write_prose (out, block);
  else if (row->type == DW_ROW_PROSE || row->type == DW_ROW_RULE || row->type == DW_ROW_MORE)
    g_string_append (out, text);
  else if (row->type == DW_ROW_CODE || row->type == DW_ROW_DIFF)
    write_code (out, row, text);
  else if (row->type == DW_ROW_TABLE)
    write_table (out, block);
  else if (row->type == DW_ROW_FOLD || row->type == DW_ROW_RUN || row->type == DW_ROW_UNREAD)
    write_fold (out, row, text);
  else if (row->type == DW_ROW_TURN)
    dw_inline_markdown_append_text (g_string_append (out, "## "), text);
  else
    {
      dw_inline_markdown_append_text (g_string_append_c (out, '*'), text);
      g_string_append_c (out, '*');
    }
}

static const char *
get_marker (const DwRow *row)
{
  return row->type == DW_ROW_PROSE ? row->label : NULL;
}

static void
append_marker (GString *out, const char *marker)
{
  if (g_ascii_isdigit (*marker))
    g_string_append_printf (out, "%s ", marker);
  else if (g_str_equal (marker, DW_MARKER_CHECKED) || g_str_equal (marker, DW_MARKER_UNCHECKED))
    g_string_append (out, g_str_equal (marker, DW_MARKER_CHECKED) ? "- [x] " : "- [ ] ");
  else if (g_str_equal (marker, "•") || g_str_equal (marker, "◦"))
    g_string_append (out, "- ");
  else
    g_string_append_printf (out, "- %s ", marker);
}

/* What puts a line within @depth lists, and within the quotation if there is one. */
static char *
dup_prefix (const DwSelectionWriter *self, guint depth)
{
  guint outer = self->is_quoted ? CLAMP (self->quote_depth, self->base_depth, depth) : depth;

  return g_strdup_printf ("%*s%s%*s", (int) (outer - self->base_depth) * LIST_INDENT, "",
                          self->is_quoted ? "> " : "", (int) (depth - outer) * LIST_INDENT, "");
}

/* Appends @markdown within the lists and the quotation around @row. */
static void
append_block (DwSelectionWriter *self, const DwRow *row, const char *markdown)
{
  const char *marker = get_marker (row);
  guint depth = row->indent - (marker != NULL && row->indent > 0);
  gboolean stays_quoted = self->is_quoted && row->is_quoted;
  g_auto (GStrv) lines = g_strsplit (markdown, "\n", -1);
  g_autofree char *first = NULL;
  g_autofree char *rest = NULL;

  self->base_depth = self->n_blocks == 0 ? depth : MIN (self->base_depth, depth);
  self->quote_depth = stays_quoted ? MIN (self->quote_depth, depth) : depth;
  self->is_quoted = row->is_quoted;
  first = dup_prefix (self, depth);
  rest = dup_prefix (self, row->indent);

  if (self->n_blocks > 0 && marker != NULL && self->depth > self->base_depth)
    g_string_append_c (self->out, '\n');
  else if (self->n_blocks > 0)
    {
      g_autofree char *blank = g_strchomp (g_strdup (stays_quoted ? first : ""));

      g_string_append_printf (self->out, "\n%s\n", blank);
    }
  self->depth = row->indent;

  g_string_append (self->out, first);
  if (marker != NULL)
    append_marker (self->out, marker);
  for (guint i = 0; lines[i] != NULL; i++)
    g_string_append_printf (self->out, "%s%s%s", i > 0 ? "\n" : "", i > 0 ? rest : "", lines[i]);
}

/* Whoever selects only a command or a name wants to paste just that. */
static gboolean
is_fragment (const Block *block, const char *text)
{
  const DwRow *row = block->rows[0];

  if (row->type == DW_ROW_TABLE)
    return block->n_rows == 1 && strchr (text, '\t') == NULL;
  if (row->type == DW_ROW_PROSE && row->markup != NULL)
    return block->n_rows == 1 &&
           dw_inline_markdown_is_uniform (row->markup, block->start, block->end);
  return TRUE;
}

/* NULL for a row that stands for nothing. */
static char *
dup_shown (const DwSelectionWriter *self, const Block *block)
{
  const DwRow *row = block->rows[0];
  DwEventDisplay display = row->entry->spec.display;

  if (row->type == DW_ROW_TURN)
    return g_strdup (display & DW_DISPLAY_YOURS ? self->prompter : self->agent);
  if (row->type == DW_ROW_IMAGE)
    return g_strdup (dw_event_get_label (row->entry->event));
  if (row->type == DW_ROW_MORE)
    return g_strdup (display & DW_DISPLAY_WHOLE ? NULL : "…");
  return row->type == DW_ROW_RULE ? g_strdup ("---") : dup_text (block);
}

static void
add_block (DwSelectionWriter *self, const Block *block)
{
  g_autofree char *text = dup_shown (self, block);
  g_autoptr (GString) markdown = g_string_new (NULL);

  if (text == NULL)
    return;
  g_string_append_printf (self->plain, "%s%s", self->n_blocks > 0 ? "\n" : "", text);
  if (self->is_markdown)
    {
      write_markdown (markdown, block, text);
      append_block (self, block->rows[0], markdown->str);
    }
  self->is_fragment = self->n_blocks++ == 0 && is_fragment (block, text);
}

DwSelectionWriter *
dw_selection_writer_new (const DwSelection *selection, gboolean is_markdown, const char *prompter,
                         const char *agent)
{
  DwSelectionWriter *self = g_new0 (DwSelectionWriter, 1);

  *self = (DwSelectionWriter){ selection, is_markdown,         prompter,
                               agent,     g_string_new (NULL), g_string_new (NULL) };
  return self;
}

void
dw_selection_writer_add (DwSelectionWriter *self, const DwEntry *entry)
{
  const DwRow *const *rows = (const DwRow *const *) entry->rows->pdata;
  Block block = { 0 };

  for (guint i = 0; i < entry->rows->len; i++)
    {
      gsize start;
      gsize end;

      if (!dw_selection_clip (self->selection, rows[i], &start, &end))
        continue;
      if (block.n_rows > 0 && (rows[i]->is_first || rows[i]->type != block.rows[0]->type))
        {
          add_block (self, &block);
          block.n_rows = 0;
        }
      if (block.n_rows == 0)
        block = (Block){ rows + i, 0, start };
      block.n_rows++;
      block.end = end;
    }
  if (block.n_rows > 0)
    add_block (self, &block);
}

char *
dw_selection_writer_finish (DwSelectionWriter *self)
{
  gboolean is_markdown = self->is_markdown && !self->is_fragment;
  char *text = g_string_free (is_markdown ? self->out : self->plain, FALSE);

  g_string_free (is_markdown ? self->plain : self->out, TRUE);
  g_free (self);
  return text;
}
