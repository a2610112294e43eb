/* One row of a Markdown table. Rows are laid out apart, so the widths of their cells depend only
 * on the columns and on the room. */
#include "transcript/dw-row-widget-private.h"

#define MAX_NARROW_CHARS 36

static const DwRow *
get_row (GtkWidget *cells)
{
  return DW_ROW_WIDGET (gtk_widget_get_ancestor (cells, DW_TYPE_ROW_WIDGET))->row;
}

static guint
get_most (const DwColumn *column)
{
  return MAX (column->n_chars + column->n_chars / 10 + DW_CELL_PADDING_CHARS,
              dw_column_get_least_chars (column));
}

static guint
add_up (const DwRow *row, guint (*get) (const DwColumn *column))
{
  guint sum = 0;

  for (guint i = 0; row->cells[i] != NULL; i++)
    sum += get (&row->columns[i]);
  return sum;
}

/* The header's bold is on its labels, so this is the same for every row. */
static double
get_char_width (GtkWidget *widget)
{
  PangoFontMetrics *metrics =
      pango_context_get_metrics (gtk_widget_get_pango_context (widget), NULL, NULL);
  double width = (double) pango_font_metrics_get_approximate_digit_width (metrics) / PANGO_SCALE;

  pango_font_metrics_unref (metrics);
  return MAX (width, 1);
}

/* Each column gets room for its words, and the rest goes to those that have more to say. */
static int
get_cell_width (GtkWidget *cells, GtkWidget *cell, guint index, int width)
{
  const DwRow *row = get_row (cells);
  const DwColumn *column = &row->columns[index];
  double room = width / get_char_width (cells);
  double least = add_up (row, dw_column_get_least_chars);
  double most = add_up (row, get_most);
  double chars = get_most (column) * room / most;
  int minimum;

  if (room <= least)
    chars = dw_column_get_least_chars (column) * room / least;
  else if (room < most)
    chars =
        dw_column_get_least_chars (column) +
        (get_most (column) - dw_column_get_least_chars (column)) * (room - least) / (most - least);

  gtk_widget_measure (cell, GTK_ORIENTATION_HORIZONTAL, -1, &minimum, NULL, NULL, NULL);
  return MAX (minimum, (int) (chars * width / room));
}

static GtkSizeRequestMode
get_request_mode (GtkWidget *cells)
{
  return GTK_SIZE_REQUEST_HEIGHT_FOR_WIDTH;
}

static void
measure (GtkWidget *cells, GtkOrientation orientation, int for_size, int *minimum, int *natural,
         int *minimum_baseline, int *natural_baseline)
{
  int most = (int) (add_up (get_row (cells), get_most) * get_char_width (cells));
  GtkWidget *cell = gtk_widget_get_first_child (cells);

  *minimum = *natural = 0;
  if (orientation == GTK_ORIENTATION_HORIZONTAL)
    {
      *natural = most;
      return;
    }

  for (guint i = 0; cell != NULL; i++, cell = gtk_widget_get_next_sibling (cell))
    {
      int width = get_cell_width (cells, cell, i, for_size > 0 ? MIN (for_size, most) : most);
      int height;

      gtk_widget_measure (cell, orientation, width, &height, NULL, NULL, NULL);
      *minimum = *natural = MAX (*minimum, height);
    }
}

static void
allocate (GtkWidget *cells, int width, int height, int baseline)
{
  GtkWidget *cell = gtk_widget_get_first_child (cells);
  GtkAllocation box = { .height = height };

  for (guint i = 0; cell != NULL; i++, cell = gtk_widget_get_next_sibling (cell))
    {
      box.x += box.width;
      box.width = get_cell_width (cells, cell, i, MAX (width, 1));
      gtk_widget_size_allocate (cell, &box, -1);
    }
}

static GtkWidget *
put_under_title (const char *title, GtkWidget *cell)
{
  GtkWidget *box = gtk_box_new (GTK_ORIENTATION_VERTICAL, 0);

  gtk_box_append (GTK_BOX (box), dw_ui_new_paragraph (title, "column-title"));
  gtk_box_append (GTK_BOX (box), cell);
  return box;
}

GtkWidget *
dw_row_build_table (DwRowWidget *self)
{
  const DwRow *row = self->row;
  gboolean is_stacked = add_up (row, dw_column_get_least_chars) >
                        (self->is_narrow ? MAX_NARROW_CHARS : DW_TABLE_MAX_CHARS);
  GtkWidget *cells = g_object_new (GTK_TYPE_BOX, "css-name", "cells", "orientation",
                                   GTK_ORIENTATION_VERTICAL, NULL);
  gsize offset = 0;

  /* Where the columns don't fit, each row is a list of titles and values. */
  if (is_stacked)
    gtk_widget_add_css_class (cells, "stacked");
  else
    {
      gtk_widget_set_halign (cells, GTK_ALIGN_START);
      gtk_widget_set_layout_manager (cells,
                                     gtk_custom_layout_new (get_request_mode, measure, allocate));
    }
  if (is_stacked && row->is_first && !row->is_last)
    return cells;

  for (guint i = 0; row->cells[i] != NULL; i++)
    {
      GtkWidget *cell = dw_row_widget_new_text (self, offset, 0, row->cells[i]);

      offset += strlen (gtk_label_get_text (GTK_LABEL (cell))) + 1;
      if (!is_stacked && row->columns[i].xalign > 0)
        g_object_set (cell, "xalign", row->columns[i].xalign, "justify",
                      row->columns[i].xalign < 1 ? GTK_JUSTIFY_CENTER : GTK_JUSTIFY_RIGHT, NULL);
      gtk_box_append (GTK_BOX (cells),
                      is_stacked ? put_under_title (row->columns[i].title, cell) : cell);
    }
  return cells;
}
