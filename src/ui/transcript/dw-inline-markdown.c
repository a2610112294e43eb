#include "transcript/dw-inline-markdown.h"

#include "driftwood.h"

#include <string.h>

/* In the order in which they open. */
typedef enum
{
  STYLE_LINK,
  STYLE_BOLD,
  STYLE_ITALIC,
  STYLE_STRUCK,
  STYLE_CODE,
  N_STYLES,
} Style;

#define BIT(style) (1U << (style))

/* Text in one style. */
typedef struct
{
  GString *text;
  guint styles;
  char *url;
} Run;

typedef struct
{
  GArray *runs;
  gsize start;
  gsize end;
  gsize length; /* Of the text so far. */
  guint styles;
  char *url;
} Parser;

static void
run_clear (gpointer data)
{
  Run *run = data;

  g_string_free (run->text, TRUE);
  g_free (run->url);
}

static void
open_cb (GMarkupParseContext *context, const char *element, const char **names, const char **values,
         gpointer data, GError **error)
{
  static const char *const attributes[N_STYLES] = { "href", "weight", "style", "strikethrough",
                                                    "face" };
  Parser *parser = data;

  for (guint i = 0; names[i] != NULL; i++)
    for (Style style = 0; style < N_STYLES; style++)
      if (g_str_equal (names[i], attributes[style]))
        {
          parser->styles |= BIT (style);
          if (style == STYLE_LINK)
            dw_text_update (&parser->url, values[i]);
        }
}

/* Spans do not nest, but one may lie in a link. */
static void
close_cb (GMarkupParseContext *context, const char *element, gpointer data, GError **error)
{
  Parser *parser = data;

  if (g_str_equal (element, "a"))
    g_clear_pointer (&parser->url, g_free);
  parser->styles = parser->url != NULL ? BIT (STYLE_LINK) : 0;
}

static void
text_cb (GMarkupParseContext *context, const char *text, gsize length, gpointer data,
         GError **error)
{
  Parser *parser = data;
  gsize from = CLAMP (parser->start, parser->length, parser->length + length) - parser->length;
  gsize to = CLAMP (parser->end, parser->length, parser->length + length) - parser->length;
  Run *last =
      parser->runs->len > 0 ? &g_array_index (parser->runs, Run, parser->runs->len - 1) : NULL;

  parser->length += length;
  if (from >= to)
    return;
  if (last != NULL && last->styles == parser->styles && g_strcmp0 (last->url, parser->url) == 0)
    g_string_append_len (last->text, text + from, (gssize) (to - from));
  else
    {
      Run run = { g_string_new_len (text + from, (gssize) (to - from)), parser->styles,
                  g_strdup (parser->url) };

      g_array_append_val (parser->runs, run);
    }
}

/* @length, if not NULL, gets that of the whole text. */
static GArray *
parse (const char *markup, gsize start, gsize end, gsize *length)
{
  static const GMarkupParser callbacks = { open_cb, close_cb, text_cb };
  Parser parser = { g_array_new (FALSE, FALSE, sizeof (Run)), start, end };
  g_autoptr (GMarkupParseContext) context =
      g_markup_parse_context_new (&callbacks, 0, &parser, NULL);
  g_autofree char *document = g_strconcat ("<markup>", markup, "</markup>", NULL);

  g_array_set_clear_func (parser.runs, run_clear);
  g_markup_parse_context_parse (context, document, -1, NULL);
  g_free (parser.url);
  if (length != NULL)
    *length = parser.length;
  return parser.runs;
}

/* Whether the character at @at would begin a heading, a list, a quotation or a rule. */
static gboolean
starts_block (const GString *out, const char *at)
{
  gsize line = out->len;

  while (line > 0 && g_ascii_isdigit (out->str[line - 1]))
    line--;
  if (line > 0 && out->str[line - 1] != '\n')
    return FALSE;
  if (line < out->len)
    return strchr (".)", *at) != NULL && at[1] == ' ';
  return *at == '>' || (strchr ("#+-=", *at) != NULL && (at[1] == ' ' || at[1] == *at));
}

void
dw_inline_markdown_append_text (GString *out, const char *text)
{
  for (const char *at = text; *at != '\0'; at++)
    {
      gboolean is_in_word = at > text && g_ascii_isalnum (at[-1]) && g_ascii_isalnum (at[1]);
      gboolean is_alone = at > text && at[-1] == ' ' && at[1] == ' ';

      if (strchr ("\\`[", *at) != NULL || (strchr ("*~<", *at) != NULL && !is_alone) ||
          (*at == '_' && !is_in_word) || (*at == '&' && at[strcspn (at, "; ")] == ';') ||
          starts_block (out, at))
        g_string_append_c (out, '\\');
      g_string_append_c (out, *at);
    }
}

void
dw_inline_markdown_append_code (GString *out, const char *text)
{
  g_autofree char *fence = dw_markdown_make_fence (text, 1);
  const char *pad = fence[1] != '\0' ? " " : "";

  g_string_append_printf (out, "%s%s%s%s%s", fence, pad, text, pad, fence);
}

typedef struct
{
  GString *out;
  Style open[N_STYLES];
  guint n_open;
  const char *url;
} Marks;

static const char *const signs[] = { "[", "**", "*", "~~" };

/* Closes the marks that @run lacks, and all inside them. A mark cannot close after a space. */
static void
close_marks (Marks *marks, const Run *run)
{
  GString *out = marks->out;
  g_autofree char *space = NULL;
  gsize length = out->len;
  guint n_kept = 0;

  while (n_kept < marks->n_open && (run->styles & BIT (marks->open[n_kept])) &&
         (marks->open[n_kept] != STYLE_LINK || g_strcmp0 (marks->url, run->url) == 0))
    n_kept++;
  while (length > 0 && g_ascii_isspace (out->str[length - 1]))
    length--;
  space = g_strdup (out->str + length);
  g_string_truncate (out, length);

  while (marks->n_open > n_kept)
    {
      Style style = marks->open[--marks->n_open];

      if (style == STYLE_LINK)
        g_string_append_printf (out, strpbrk (marks->url, " ()") != NULL ? "](<%s>)" : "](%s)",
                                marks->url);
      else
        g_string_append (out, signs[style]);
    }
  g_string_append (out, space);
}

static void
open_marks (Marks *marks, const Run *run)
{
  guint missing = run->styles;

  for (guint i = 0; i < marks->n_open; i++)
    missing &= ~BIT (marks->open[i]);
  for (Style style = 0; style < STYLE_CODE; style++)
    if (missing & BIT (style))
      {
        marks->open[marks->n_open++] = style;
        g_string_append (marks->out, signs[style]);
      }
  marks->url = run->url;
}

void
dw_inline_markdown_append (GString *out, const char *markup, gsize start, gsize end)
{
  g_autoptr (GArray) runs = parse (markup, start, end, NULL);
  Marks marks = { out };

  for (guint i = 0; i < runs->len; i++)
    {
      const Run *run = &g_array_index (runs, Run, i);
      gboolean is_code = run->styles & BIT (STYLE_CODE);
      gsize n_spaces = is_code ? 0 : strspn (run->text->str, " \t\n");

      g_string_append_len (out, run->text->str, (gssize) n_spaces);
      if (n_spaces == run->text->len && strstr (run->text->str, "\n\n") == NULL)
        continue;
      close_marks (&marks, run);
      if (run->styles == BIT (STYLE_LINK) && marks.n_open == 0 &&
          g_str_equal (run->text->str, run->url))
        {
          g_string_append (out, run->url);
          continue;
        }
      open_marks (&marks, run);
      if (is_code)
        dw_inline_markdown_append_code (out, run->text->str);
      else
        dw_inline_markdown_append_text (out, run->text->str + n_spaces);
    }
  close_marks (&marks, &(Run){ 0 });
}

gboolean
dw_inline_markdown_is_uniform (const char *markup, gsize start, gsize end)
{
  g_autoptr (GArray) runs = parse (markup, start, end, NULL);

  return runs->len <= 1;
}

gsize
dw_inline_markdown_measure (const char *markup)
{
  gsize length;

  g_array_unref (parse (markup, 0, 0, &length));
  return length;
}
