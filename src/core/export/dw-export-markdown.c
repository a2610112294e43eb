/* Markdown in which no message can add HTML, load an image or swallow the messages after it. */
#include "base/dw-text.h"
#include "export/dw-diff.h"
#include "export/dw-export-writer.h"
#include "export/dw-markdown.h"
#include "export/dw-readable.h"

#include <glib/gi18n.h>
#include <stdlib.h>
#include <string.h>

#define MAX_SUMMARY_CHARS 200

/* @text on one line, with nothing in it that Markdown would act on. */
static void
append_literal (GString *out, const char *text)
{
  g_autofree char *line = dw_text_to_line (text, 1000);

  for (const char *at = line; *at != '\0'; at++)
    {
      gboolean is_in_word = at > line && g_ascii_isalnum (at[-1]) && g_ascii_isalnum (at[1]);

      if (strchr ("\\`*[]<>&", *at) != NULL || (*at == '_' && !is_in_word))
        g_string_append_c (out, '\\');
      g_string_append_c (out, *at);
    }
}

/* More backticks than @text has in a row. */
static char *
make_fence (const char *text, gsize length)
{
  for (const char *at = strchr (text, '`'); at != NULL; at = strchr (at, '`'))
    {
      gsize run = strspn (at, "`");

      length = MAX (length, run + 1);
      at += run;
    }
  return g_strnfill (length, '`');
}

static void
append_block (GString *out, const char *language, const char *text)
{
  g_autofree char *fence = NULL;

  if (text == NULL)
    return;
  fence = make_fence (text, 3);
  g_string_append_printf (out, "%s%s\n", fence, language);
  g_string_append (out, text);
  g_string_append_printf (out, "\n%s\n\n", fence);
}

static void
append_code (GString *out, const char *text)
{
  g_autofree char *line = dw_text_to_line (text, MAX_SUMMARY_CHARS);
  g_autofree char *fence = make_fence (line, 1);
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

/* A link definition would apply to the whole file. */
static gboolean
may_define_link (const char *text)
{
  return g_regex_match_simple ("^[ >*+.)0-9-]*\\[[^\\]]+\\]:", text,
                               G_REGEX_MULTILINE | G_REGEX_RAW, 0);
}

/* A message is copied as it was written, unless it has to be written anew to be harmless. */
static void
append_message (GString *out, const char *text)
{
  g_autoptr (cmark_node) document = NULL;
  gboolean was_active;

  if (text == NULL || strlen (text) > DW_MARKDOWN_MAX_LENGTH)
    {
      append_block (out, "", text);
      return;
    }

  document = dw_markdown_parse (text, &was_active);
  if (was_active || may_define_link (text) || leaves_fence_open (text, document))
    {
      char *rewritten = cmark_render_commonmark (document, CMARK_OPT_DEFAULT, 0);

      g_string_append (out, g_strchomp (rewritten));
      free (rewritten);
    }
  else
    g_string_append (out, text);
  g_string_append (out, "\n\n");
}

static void
append_label (GString *out, const DwEvent *event)
{
  g_string_append (out, "**");
  append_literal (out, dw_event_get_label (event));
  g_string_append (out, "**");
}

static void
append_call (GString *out, const DwEvent *event)
{
  char *const *fields = event->fields;
  const char *input = fields[DW_FIELD_INPUT];

  append_label (out, event);
  if (fields[DW_FIELD_TEXT] != NULL)
    append_code (g_string_append_c (out, ' '), fields[DW_FIELD_TEXT]);
  if (fields[DW_FIELD_DIFF] != NULL)
    {
      guint added;
      guint removed;

      dw_diff_count (fields[DW_FIELD_DIFF], &added, &removed);
      g_string_append_printf (out, " +%u −%u", added, removed);
    }
  if (event->flags & DW_EVENT_ERROR)
    g_string_append_printf (out, " — **%s**", _ ("Failed"));
  if (fields[DW_FIELD_SUBAGENT] != NULL)
    {
      g_string_append_printf (out, " — %s ", _ ("Subagent"));
      append_code (out, fields[DW_FIELD_SUBAGENT]);
    }
  g_string_append (out, "\n\n");

  if (input == NULL && fields[DW_FIELD_TEXT] != NULL &&
      (strchr (fields[DW_FIELD_TEXT], '\n') || strlen (fields[DW_FIELD_TEXT]) > MAX_SUMMARY_CHARS))
    input = fields[DW_FIELD_TEXT];
  if (fields[DW_FIELD_DIFF] != NULL)
    append_block (out, "diff", fields[DW_FIELD_DIFF]);
  else
    append_block (out, "", input);
  append_block (out, "", fields[DW_FIELD_OUTPUT]);
}

static void
append_aside (GString *out, const DwEvent *event)
{
  g_autoptr (GString) aside = g_string_new (NULL);

  append_label (aside, event);
  g_string_append (aside, "\n\n");
  append_message (aside, event->fields[DW_FIELD_TEXT]);

  g_string_append (out, "> ");
  for (const char *at = g_strchomp (aside->str); *at != '\0'; at++)
    {
      g_string_append_c (out, *at);
      if (*at == '\n')
        g_string_append (out, at[1] == '\n' ? ">" : "> ");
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
  else if (event->kind == DW_EVENT_TOOL || event->kind == DW_EVENT_COMMAND)
    append_call (out, event);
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
