/* Markdown in which no message can add HTML, load an image or swallow the messages after it. */
#include "base/dw-text.h"
#include "export/dw-export-writer.h"
#include "export/dw-markdown.h"
#include "export/dw-readable.h"

#include <glib/gi18n.h>
#include <stdlib.h>
#include <string.h>

#define MAX_SUMMARY_CHARS 200

static void
append_literal (GString *out, const char *text)
{
  g_autofree char *line = dw_text_to_line (text, 1000);

  dw_markdown_append_literal (out, line);
}

static void
append_block (GString *out, const char *language, const char *text)
{
  g_autofree char *fence = NULL;

  if (text == NULL)
    return;
  fence = dw_markdown_make_fence (text, 3);
  g_string_append_printf (out, "%s%s\n", fence, language);
  g_string_append (out, text);
  g_string_append_printf (out, "\n%s\n\n", fence);
}

static void
append_code (GString *out, const char *text)
{
  g_autofree char *line = dw_text_to_line (text, MAX_SUMMARY_CHARS);
  g_autofree char *fence = dw_markdown_make_fence (line, 1);
  const char *pad = fence[1] != '\0' ? " " : "";

  g_string_append_printf (out, "%s%s%s%s%s", fence, pad, line, pad, fence);
}

static gboolean
leaves_fence_open (const char *text, cmark_node *document)
{
  g_autofree char *longer = NULL;
  g_autoptr (cmark_node) probe = NULL;

  if (cmark_node_get_type (cmark_node_last_child (document)) != CMARK_NODE_CODE_BLOCK)
    return FALSE;
  longer = g_strconcat (text, "\n\nend", NULL);
  probe = dw_markdown_parse (longer, NULL);
  return cmark_node_get_type (cmark_node_last_child (probe)) == CMARK_NODE_CODE_BLOCK;
}

static gsize
measure_rendered (cmark_node *document)
{
  char *html = cmark_render_html (document, CMARK_OPT_DEFAULT, NULL);
  gsize length = strlen (html);

  free (html);
  return length;
}

/* A link definition would apply to the whole file. It leaves nothing in the tree, but shows as text
 * once its colon is gone. */
static gboolean
defines_link (const char *text, cmark_node *document)
{
  g_autoptr (GString) spoiled = g_string_new (text);
  g_autoptr (cmark_node) probe = NULL;

  if (g_string_replace (spoiled, "]:", "].", 0) == 0)
    return FALSE;
  probe = dw_markdown_parse (spoiled->str, NULL);
  return measure_rendered (probe) != measure_rendered (document);
}

/* Indented code at the start would become part of a list that the message before it ends with. */
static gboolean
is_harmless (const char *text)
{
  gboolean was_active;
  g_autoptr (cmark_node) document = dw_markdown_parse (text, &was_active);

  return !was_active && !g_ascii_isspace (*text) && !defines_link (text, document) &&
         !leaves_fence_open (text, document);
}

static char *
rewrite (const char *text)
{
  g_autoptr (cmark_node) document = dw_markdown_parse (text, NULL);
  char *rendered = cmark_render_commonmark (document, CMARK_OPT_DEFAULT, 0);
  char *rewritten = g_strchomp (g_strdup (rendered));

  free (rendered);
  return rewritten;
}

/* A message is copied as it was written, or else rendered again, or else fenced. Rendering is
 * not always enough: a bare address swallows the backslash of an escape that follows it. */
static void
append_message (GString *out, const char *text)
{
  gboolean is_markdown = text != NULL && strlen (text) <= DW_MARKDOWN_MAX_LENGTH;
  g_autofree char *rewritten = is_markdown && !is_harmless (text) ? rewrite (text) : NULL;

  if (!is_markdown || (rewritten != NULL && !is_harmless (rewritten)))
    append_block (out, "", text);
  else
    g_string_append (g_string_append (out, rewritten != NULL ? rewritten : text), "\n\n");
}

static void
append_label (GString *out, const char *label)
{
  g_string_append (out, "**");
  append_literal (out, label);
  g_string_append (out, "**");
}

static void
append_call (GString *out, const DwEvent *event, const DwCallView *view)
{
  char *const *fields = event->fields;
  const char *input = fields[DW_FIELD_INPUT];

  append_label (out, view->label);
  if (view->summary != NULL && !view->is_worded)
    append_code (g_string_append_c (out, ' '), view->summary);
  else if (view->summary != NULL && view->kind == DW_TOOL_TODO)
    append_literal (g_string_append_c (out, ' '), view->summary);
  if (fields[DW_FIELD_DIFF] != NULL)
    {
      guint added;
      guint removed;

      dw_unified_diff_count (fields[DW_FIELD_DIFF], &added, &removed);
      g_string_append_printf (out, " +%u −%u", added, removed);
    }
  if (view->outcome != NULL)
    g_string_append_printf (out, " — **%s**", view->outcome);
  if (fields[DW_FIELD_SUBAGENT] != NULL)
    {
      g_string_append_printf (out, " — %s ", _ ("Subagent"));
      append_code (out, fields[DW_FIELD_SUBAGENT]);
    }
  g_string_append (out, "\n\n");

  if (input == NULL && fields[DW_FIELD_TEXT] != NULL &&
      (strchr (fields[DW_FIELD_TEXT], '\n') || strlen (fields[DW_FIELD_TEXT]) > MAX_SUMMARY_CHARS))
    input = fields[DW_FIELD_TEXT];
  if (view->body != NULL)
    append_message (out, view->body);
  else if (fields[DW_FIELD_DIFF] != NULL)
    append_block (out, "diff", fields[DW_FIELD_DIFF]);
  else
    append_block (out, "", input);
  append_message (out, view->reason);
  if (!view->tells_result)
    append_block (out, "", fields[DW_FIELD_OUTPUT]);
}

static void
append_aside (GString *out, const DwEvent *event)
{
  g_autoptr (GString) aside = g_string_new (NULL);
  const char *quote;

  append_label (aside, dw_event_get_label (event));
  g_string_append (aside, "\n\n");
  append_message (aside, event->fields[DW_FIELD_TEXT]);

  /* Four columns of quotation leave each tab as wide as it was. */
  quote = strchr (aside->str, '\t') != NULL ? "> > " : "> ";
  g_string_append (out, quote);
  for (const char *at = g_strchomp (aside->str); *at != '\0'; at++)
    {
      g_string_append_c (out, *at);
      if (*at == '\n')
        g_string_append (out, at[1] == '\n' && quote[2] == '\0' ? ">" : quote);
    }
  g_string_append (out, "\n\n");
}

static void
begin (GString *out, const DwExportHead *head)
{
  g_string_append (out, "# ");
  append_literal (out, head->title);
  g_string_append (out, "\n\n");
  for (guint i = 0; i < head->facts->len; i += 2)
    {
      g_string_append_printf (out, "- **%s:** ", (char *) head->facts->pdata[i]);
      append_literal (out, head->facts->pdata[i + 1]);
      g_string_append_c (out, '\n');
    }
  g_string_append_c (out, '\n');
}

static void
add (GString *out, const DwExportItem *item)
{
  const DwEvent *event = item->event;

  if (item->speaker != NULL)
    {
      append_literal (g_string_append (out, "## "), item->speaker);
      g_string_append (out, "\n\n");
      if (item->time != NULL)
        g_string_append_printf (out, "*%s*\n\n", item->time);
    }
  if (event->flags & DW_EVENT_ABANDONED)
    g_string_append_printf (out, "*(%s)*\n\n", _ ("Rewound"));
  if (event->kind == DW_EVENT_COMPACTION)
    g_string_append (out, "---\n\n");

  if (event->kind == DW_EVENT_USER || event->kind == DW_EVENT_ASSISTANT)
    append_message (out, event->fields[DW_FIELD_TEXT]);
  else if (item->call != NULL)
    append_call (out, event, item->call);
  else
    append_aside (out, event);
}

const DwExportWriter dw_markdown_writer = {
  .name = "md",
  .is_for_people = TRUE,
  .begin = begin,
  .add = add,
  .end = "",
};
