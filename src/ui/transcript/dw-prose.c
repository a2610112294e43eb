#include "transcript/dw-entry.h"

#include <glib/gi18n.h>

#define MAX_INDENT 5

/* A table that is too wide is cut into parts if it has more columns than this. One with fewer reads
 * better as a list of titles and values. */
#define MAX_UNCUT_COLUMNS 8

#define PARAGRAPH_GAP "\n<span size=\"45%\">\n</span>"

typedef struct
{
  DwEntry *entry;
  DwField field;
  GString *text; /* Of the row or the cell that is being written. */
  GString *markup;
  guint n_lines;
  gboolean is_continued;

  GArray *numbers; /* For each open list, the number of its next item, or -1 for bullets. */
  char *marker;    /* Goes to the next row. */
  guint quotes;
  guint heading;

  int bold;
  int italic;
  int struck;
  const char *url;

  DwColumn *columns; /* NULL outside a table. */
  GPtrArray *cells;
  GString *cells_text;
} Writer;

static void
place_row (Writer *self, DwRow *row)
{
  row->indent = MIN (self->numbers->len, MAX_INDENT);
  row->is_quoted = self->quotes > 0;
}

static void
clear_text (Writer *self)
{
  g_string_truncate (self->text, 0);
  g_string_truncate (self->markup, 0);
  self->n_lines = 0;
}

/* @is_cut is for a row that ends only because it is full. */
static void
end_row (Writer *self, gboolean is_cut)
{
  DwRow *row;

  if (self->text->len == 0 && self->marker == NULL)
    return;

  row = dw_entry_add_row (self->entry, DW_ROW_PROSE, self->field, g_strdup (self->text->str));
  row->markup = g_strdup (self->markup->str);
  row->label = g_steal_pointer (&self->marker);
  row->heading = self->heading;
  row->is_first = !self->is_continued;
  row->is_last = !is_cut;
  place_row (self, row);

  self->is_continued = is_cut;
  clear_text (self);
}

/* A span closes every tag that it opens, so a row can end after any of them. */
static void
append_span (Writer *self, const char *text, gsize length, gboolean is_code)
{
  g_autofree char *escaped = g_markup_escape_text (text, (gssize) length);
  gboolean is_styled = is_code || self->bold > 0 || self->italic > 0 || self->struck > 0;

  if (self->url != NULL)
    {
      /* A tooltip is markup itself, so its text is escaped twice. */
      g_autofree char *url = g_markup_escape_text (self->url, -1);
      g_autofree char *tooltip = g_markup_escape_text (url, -1);

      g_string_append_printf (self->markup, "<a href=\"%s\" title=\"%s\">", url, tooltip);
    }
  if (is_styled)
    g_string_append_printf (
        self->markup, "<span%s%s%s%s>", self->bold > 0 ? " weight=\"bold\"" : "",
        self->italic > 0 ? " style=\"italic\"" : "",
        self->struck > 0 ? " strikethrough=\"true\"" : "",
        is_code ? " face=\"monospace\" size=\"90%\" bgcolor=\"#808080\" bgalpha=\"16%\"" : "");
  g_string_append (self->markup, escaped);
  g_string_append (self->markup, is_styled ? "</span>" : "");
  g_string_append (self->markup, self->url != NULL ? "</a>" : "");
  g_string_append_len (self->text, text, (gssize) length);
}

static void
append_text (Writer *self, const char *text, gboolean is_code)
{
  for (gsize left = strlen (text); left > 0;)
    {
      gsize fit = dw_row_fit (text, left);

      if (self->text->len > DW_ROW_MAX_BYTES && self->columns == NULL)
        end_row (self, TRUE);
      append_span (self, text, fit, is_code);
      text += fit;
      left -= fit;
    }
}

static void
break_line (Writer *self)
{
  GPtrArray *rows = self->entry->rows;

  if (self->columns == NULL &&
      (++self->n_lines >= DW_ROW_MAX_LINES || self->text->len > DW_ROW_MAX_BYTES / 2))
    {
      end_row (self, TRUE);
      ((DwRow *) rows->pdata[rows->len - 1])->ends_line = TRUE;
    }
  else
    append_span (self, "\n", 1, FALSE);
}

static void
begin_paragraph (Writer *self)
{
  if (self->text->len == 0)
    return;

  self->n_lines += 2;
  if (self->n_lines >= DW_ROW_MAX_LINES || self->text->len > DW_ROW_MAX_BYTES / 2)
    {
      end_row (self, FALSE);
      return;
    }
  g_string_append (self->text, "\n\n");
  g_string_append (self->markup, PARAGRAPH_GAP);
}

static void
begin_item (Writer *self, cmark_node *item)
{
  int *number = &g_array_index (self->numbers, int, self->numbers->len - 1);

  if (dw_markdown_node_is (item, "tasklist"))
    self->marker =
        g_strdup (cmark_gfm_extensions_get_tasklist_item_checked (item) ? DW_MARKER_CHECKED
                                                                        : DW_MARKER_UNCHECKED);
  else if (*number < 0)
    self->marker = g_strdup (self->numbers->len % 2 == 1 ? "•" : "◦");
  else
    self->marker = g_strdup_printf ("%d.", *number);
  *number += *number >= 0;
}

static void
add_code (Writer *self, cmark_node *node)
{
  const char *info = cmark_node_get_fence_info (node);
  char *code = dw_entry_keep (self->entry, g_strchomp (g_strdup (cmark_node_get_literal (node))));
  guint first = self->entry->rows->len;

  dw_entry_add_block (self->entry, DW_ROW_CODE, self->field, code, strlen (code));
  for (guint i = first; i < self->entry->rows->len; i++)
    {
      DwRow *row = self->entry->rows->pdata[i];

      row->label = g_strndup (info, strcspn (info, " \t,:{"));
      place_row (self, row);
    }
}

static char *
dup_plain_text (cmark_node *node)
{
  g_autoptr (cmark_iter) iter = cmark_iter_new (node);
  GString *text = g_string_new (NULL);

  while (cmark_iter_next (iter) != CMARK_EVENT_DONE)
    if (cmark_node_get_literal (cmark_iter_get_node (iter)) != NULL)
      g_string_append (text, cmark_node_get_literal (cmark_iter_get_node (iter)));
  return g_string_free (text, FALSE);
}

static void
measure_cell (DwColumn *column, const char *text)
{
  guint n_chars = 0;
  guint word_chars = 0;

  for (const char *at = text; *at != '\0'; at = g_utf8_next_char (at))
    {
      gboolean is_wide = g_unichar_iswide (g_utf8_get_char (at));

      n_chars += is_wide ? 2 : 1;
      word_chars = g_ascii_isspace (*at) || is_wide ? 0 : word_chars + 1;
      column->word_chars = MAX (column->word_chars, word_chars);
    }
  column->n_chars = MAX (column->n_chars, n_chars);
}

static void visit_all (Writer *self, cmark_node *root);

typedef struct
{
  guint n_columns;
  guint n_rows;
  GPtrArray *cells; /* cmark_node, row by row. */
  DwColumn *columns;
} Table;

/* Rows are laid out one by one, so they agree on the columns beforehand. FALSE if a row has too
 * much text for that. */
static gboolean
measure_table (Writer *self, cmark_node *node, Table *table)
{
  const guint8 *alignments = cmark_gfm_extensions_get_table_alignments (node);

  for (cmark_node *row = cmark_node_first_child (node); row != NULL; row = cmark_node_next (row))
    {
      cmark_node *cell = cmark_node_first_child (row);
      gsize length = 0;

      for (guint i = 0; i < table->n_columns; i++, cell = cmark_node_next (cell))
        {
          DwColumn *column = &table->columns[i];
          g_autofree char *text = cell != NULL ? dup_plain_text (cell) : g_strdup ("");

          length = strlen (text) + (table->n_columns > MAX_UNCUT_COLUMNS ? 0 : length);
          if (length > (gsize) 4 * DW_ROW_MAX_BYTES)
            return FALSE;
          g_ptr_array_add (table->cells, cell);
          measure_cell (column, text);
          column->xalign = alignments[i] == 'r' ? 1 : alignments[i] == 'c' ? 0.5F : 0;
          if (column->title == NULL)
            column->title = dw_entry_keep (self->entry, g_steal_pointer (&text));
        }
      table->n_rows++;
    }
  return TRUE;
}

static void
add_cell (Writer *self, cmark_node *cell)
{
  if (cell != NULL)
    for (cmark_node *node = cmark_node_first_child (cell); node; node = cmark_node_next (node))
      visit_all (self, node);
  g_string_append_printf (self->cells_text, "%s%s", self->cells->len > 0 ? "\t" : "",
                          self->text->str);
  g_ptr_array_add (self->cells, g_strdup (self->markup->str));
  clear_text (self);
}

/* Adds the first column, which names the rows, and those from @first up to @end. */
static void
add_table_part (Writer *self, const Table *table, guint first, guint end)
{
  self->columns = dw_entry_keep (self->entry, g_new (DwColumn, end - first + 1));
  self->columns[0] = table->columns[0];
  memcpy (self->columns + 1, table->columns + first, (end - first) * sizeof (DwColumn));

  for (guint i = 0; i < table->n_rows; i++)
    {
      gpointer *cells = table->cells->pdata + (gsize) i * table->n_columns;
      DwRow *row;

      add_cell (self, cells[0]);
      for (guint column = first; column < end; column++)
        add_cell (self, cells[column]);
      g_ptr_array_add (self->cells, NULL);

      row = dw_entry_add_row (self->entry, DW_ROW_TABLE, self->field,
                              g_strdup (self->cells_text->str));
      row->cells = (GStrv) g_ptr_array_steal (self->cells, NULL);
      row->columns = self->columns;
      row->is_first = i == 0;
      row->is_last = i + 1 == table->n_rows;
      place_row (self, row);
      g_string_truncate (self->cells_text, 0);
    }
  self->columns = NULL;
}

/* The end of the columns from @first on that fit beside the first one. */
static guint
fit_columns (const Table *table, guint first)
{
  guint chars = dw_column_get_least_chars (&table->columns[0]);
  guint end = first;

  if (table->n_columns <= MAX_UNCUT_COLUMNS)
    return table->n_columns;
  while (end < table->n_columns &&
         (chars += dw_column_get_least_chars (&table->columns[end])) <= DW_TABLE_MAX_CHARS)
    end++;
  return end;
}

static gboolean
add_table (Writer *self, cmark_node *node)
{
  guint n_columns = cmark_gfm_extensions_get_table_columns (node);
  g_autoptr (GPtrArray) cells = g_ptr_array_new ();
  g_autofree DwColumn *columns = g_new0 (DwColumn, n_columns);
  Table table = { n_columns, 0, cells, columns };
  guint first = 1;

  end_row (self, FALSE);
  if (!measure_table (self, node, &table))
    return FALSE;

  do
    {
      guint end = fit_columns (&table, first);

      if (first > 1 || end < n_columns)
        place_row (self,
                   dw_entry_add_row (self->entry, DW_ROW_NOTE, DW_FIELD_NONE,
                                     g_strdup_printf (_ ("Columns %u–%u of %u"),
                                                      first > 1 ? first + 1 : 1, end, n_columns)));
      add_table_part (self, &table, first, end);
      first = end;
    }
  while (first < n_columns);
  return TRUE;
}

/* The cells of a table that could not be laid out become paragraphs. */
static void
visit_extension (Writer *self, cmark_node *node, gboolean is_entering)
{
  if (dw_markdown_node_is (node, "strikethrough"))
    self->struck += is_entering ? 1 : -1;
  else if (!is_entering)
    end_row (self, FALSE);
}

static void
visit_block (Writer *self, cmark_node *node, gboolean is_entering)
{
  cmark_node_type type = cmark_node_get_type (node);

  /* An item's marker waits for its first text, which may be a heading. */
  if (type != CMARK_NODE_HEADING || self->text->len > 0)
    end_row (self, FALSE);

  if (type == CMARK_NODE_HEADING)
    self->heading = is_entering ? cmark_node_get_heading_level (node) : 0;
  else if (type == CMARK_NODE_BLOCK_QUOTE)
    self->quotes += is_entering ? 1 : -1;
  else if (type == CMARK_NODE_LIST && is_entering)
    {
      int number = cmark_node_get_list_type (node) == CMARK_ORDERED_LIST
                       ? cmark_node_get_list_start (node)
                       : -1;

      g_array_append_val (self->numbers, number);
    }
  else if (type == CMARK_NODE_LIST)
    g_array_set_size (self->numbers, self->numbers->len - 1);
  else if (type == CMARK_NODE_ITEM && is_entering)
    begin_item (self, node);
  else if (type == CMARK_NODE_CODE_BLOCK)
    add_code (self, node);
  else if (type == CMARK_NODE_THEMATIC_BREAK)
    place_row (self, dw_entry_add_row (self->entry, DW_ROW_RULE, DW_FIELD_NONE, NULL));
}

static void
visit (Writer *self, cmark_node *node, gboolean is_entering)
{
  switch (cmark_node_get_type (node))
    {
    case CMARK_NODE_TEXT:
    case CMARK_NODE_CODE:
      append_text (self, cmark_node_get_literal (node),
                   cmark_node_get_type (node) == CMARK_NODE_CODE);
      break;
    case CMARK_NODE_SOFTBREAK:
    case CMARK_NODE_LINEBREAK:
      break_line (self);
      break;
    case CMARK_NODE_STRONG:
      self->bold += is_entering ? 1 : -1;
      break;
    case CMARK_NODE_EMPH:
      self->italic += is_entering ? 1 : -1;
      break;
    case CMARK_NODE_LINK:
      self->url = is_entering ? cmark_node_get_url (node) : NULL;
      break;
    case CMARK_NODE_PARAGRAPH:
      if (is_entering)
        begin_paragraph (self);
      break;
    case CMARK_NODE_DOCUMENT:
    case CMARK_NODE_HEADING:
    case CMARK_NODE_BLOCK_QUOTE:
    case CMARK_NODE_LIST:
    case CMARK_NODE_ITEM:
    case CMARK_NODE_CODE_BLOCK:
    case CMARK_NODE_THEMATIC_BREAK:
      visit_block (self, node, is_entering);
      break;
    default:
      visit_extension (self, node, is_entering);
    }
}

static void
visit_all (Writer *self, cmark_node *root)
{
  g_autoptr (cmark_iter) iter = cmark_iter_new (root);
  cmark_event_type event;

  while ((event = cmark_iter_next (iter)) != CMARK_EVENT_DONE)
    {
      cmark_node *node = cmark_iter_get_node (iter);

      if (event == CMARK_EVENT_ENTER && dw_markdown_node_is (node, "table") &&
          add_table (self, node))
        cmark_iter_reset (iter, node, CMARK_EVENT_EXIT);
      else
        visit (self, node, event == CMARK_EVENT_ENTER);
    }
}

void
dw_entry_add_markdown (DwEntry *self, DwField field, const char *text)
{
  g_autoptr (cmark_node) document = dw_markdown_parse (text, NULL);
  g_autoptr (GString) plain = g_string_new (NULL);
  g_autoptr (GString) markup = g_string_new (NULL);
  g_autoptr (GString) cells_text = g_string_new (NULL);
  g_autoptr (GArray) numbers = g_array_new (FALSE, FALSE, sizeof (int));
  g_autoptr (GPtrArray) cells = g_ptr_array_new_with_free_func (g_free);
  Writer writer = {
    .entry = self,
    .field = field,
    .text = plain,
    .markup = markup,
    .numbers = numbers,
    .cells = cells,
    .cells_text = cells_text,
  };

  visit_all (&writer, document);
}
