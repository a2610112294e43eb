/* Rows of code, of a tool's input and output, and of diffs. */
#include "transcript/dw-highlight.h"
#include "transcript/dw-row-widget-private.h"

#include <glib/gi18n.h>

/* A comment or a string may have begun in an earlier row. */
#define MAX_CONTEXT ((gsize) 4 * DW_ROW_MAX_BYTES)

static GtkSourceLanguage *
find_diff_language (const DwRow *row)
{
  const char *header =
      g_strrstr_len (row->block, (gssize) (row->offset + strlen (row->text)), "\n+++ ");
  g_autofree char *path = NULL;

  if (header == NULL)
    return NULL;
  header += strlen ("\n+++ ");
  path = g_strndup (header, strcspn (header, "\t\n"));
  return dw_highlight_guess_language (path);
}

static gboolean
shows_file (const DwRow *row)
{
  const DwEvent *event = row->entry->event;

  return row->field == DW_FIELD_OUTPUT && !(event->flags & DW_EVENT_ERROR) &&
         event->fields[DW_FIELD_NAME] != NULL && event->fields[DW_FIELD_TEXT] != NULL &&
         g_regex_match_simple ("read|view", event->fields[DW_FIELD_NAME], G_REGEX_CASELESS, 0);
}

static GtkSourceLanguage *
find_language (const DwRow *row)
{
  if (row->type == DW_ROW_DIFF)
    return find_diff_language (row);
  if (shows_file (row))
    return dw_highlight_guess_language (row->entry->event->fields[DW_FIELD_TEXT]);
  return row->label != NULL && *row->label != '\0' ? dw_highlight_find_language (row->label) : NULL;
}

/* The code of a diff, at the same offsets: its signs and headers become spaces. */
static char *
dup_diff_code (const DwRow *row)
{
  char *code = g_strdup (row->text);
  char *line = code;

  for (const char *kind = row->label; *kind != '\0' && *line != '\0'; kind++)
    {
      gsize length = strcspn (line, "\n");

      memset (line, ' ', *kind == DW_DIFF_HEADER ? length : *line == '+' || *line == '-');
      line += length + (line[length] == '\n');
    }
  return code;
}

static void
colour_cb (gpointer data)
{
  DwRowWidget *self = data;
  DwRow *row = self->row;
  GtkSourceLanguage *language = find_language (row);
  gsize context = row->type == DW_ROW_CODE && row->offset <= MAX_CONTEXT ? row->offset : 0;
  g_autofree char *code = NULL;

  self->colour_id = 0;
  if (language == NULL)
    return;

  code = row->type == DW_ROW_DIFF
             ? dup_diff_code (row)
             : g_strndup (row->block + row->offset - context, context + strlen (row->text));
  g_clear_pointer (&row->colours, g_array_unref);
  row->colours = dw_highlight (language, code, context);
  row->colours_are_dark = adw_style_manager_get_dark (adw_style_manager_get_default ());
  dw_row_widget_repaint (self);
}

/* Loading a language takes longer than a frame, so the text comes first. Colours move nothing. */
static GtkWidget *
frame (DwRowWidget *self, GtkWidget *code)
{
  DwRow *row = self->row;
  GtkWidget *block = g_object_new (GTK_TYPE_OVERLAY, "css-name", "block", "child", code, "overflow",
                                   GTK_OVERFLOW_HIDDEN, NULL);

  gtk_widget_set_direction (block, GTK_TEXT_DIR_LTR);
  if (row->is_first)
    {
      GtkWidget *copy =
          dw_row_widget_new_tool ("edit-copy-symbolic", _ ("Copy Block"), "row.copy-block");

      gtk_widget_set_halign (copy, GTK_ALIGN_END);
      gtk_overlay_add_overlay (GTK_OVERLAY (block), copy);
    }

  if (row->colours_are_dark != adw_style_manager_get_dark (adw_style_manager_get_default ()))
    g_clear_pointer (&row->colours, g_array_unref);
  if (row->colours == NULL)
    self->colour_id = g_idle_add_once (colour_cb, self);
  return block;
}

static GtkWidget *
new_code (DwRowWidget *self, gsize offset, gsize length)
{
  GtkWidget *label = dw_row_widget_new_text (self, offset, length, NULL);

  gtk_widget_set_direction (label, GTK_TEXT_DIR_LTR);
  return label;
}

GtkWidget *
dw_row_build_code (DwRowWidget *self)
{
  return frame (self, new_code (self, 0, strlen (self->row->text)));
}

static const char *
get_css_class (DwDiffLine kind)
{
  if (kind == DW_DIFF_HEADER)
    return "hunk";
  return kind == DW_DIFF_ADDED ? "added" : kind == DW_DIFF_REMOVED ? "removed" : "kept";
}

/* How many of the first lines only name the file that the call's own line names. */
static guint
count_needless_lines (const DwRow *row)
{
  const char *path = row->entry->event->fields[DW_FIELD_TEXT];
  g_auto (GStrv) lines = g_strsplit (row->text, "\n", 4);

  if (!row->is_first || path == NULL || g_strv_length (lines) < 4 ||
      !g_str_has_prefix (lines[1], "+++ ") || !g_str_has_suffix (lines[1], path) ||
      !(g_str_has_suffix (lines[0], path) || g_str_equal (lines[0], "--- /dev/null")) ||
      row->label[0] != DW_DIFF_HEADER)
    return 0;
  return g_str_equal (lines[2], "@@") ? 3 : 2;
}

/* Lines of one kind share a label, whose background spans the block. */
GtkWidget *
dw_row_build_diff (DwRowWidget *self)
{
  GtkWidget *box = gtk_box_new (GTK_ORIENTATION_VERTICAL, 0);
  const char *text = self->row->text;
  guint n_needless = count_needless_lines (self->row);
  gsize start = 0;
  gsize end = 0;

  for (const char *kind = self->row->label; *kind != '\0'; kind++, end++)
    {
      end += strcspn (text + end, "\n");
      if (kind < self->row->label + n_needless)
        start = end + 1;
      else if (kind[1] != kind[0])
        {
          GtkWidget *label = new_code (self, start, end - start);

          gtk_widget_add_css_class (label, get_css_class (*kind));
          gtk_box_append (GTK_BOX (box), label);
          start = end + 1;
        }
    }
  return frame (self, box);
}
