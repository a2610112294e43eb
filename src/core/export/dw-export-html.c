/* One page with no script, which loads nothing. Its policy forbids both as well. */
#include "base/dw-text.h"
#include "export/dw-export-writer.h"
#include "export/dw-markdown.h"
#include "export/dw-readable.h"

#include <glib/gi18n.h>
#include <stdlib.h>
#include <string.h>

#define MAX_SUMMARY_CHARS 200

static const char page_head[] =
    "<!DOCTYPE html>\n<html>\n<head>\n<meta charset=\"utf-8\">\n"
    "<meta http-equiv=\"Content-Security-Policy\" content=\"default-src 'none'; "
    "style-src 'unsafe-inline'; img-src data:; base-uri 'none'; form-action 'none'\">\n"
    "<meta name=\"referrer\" content=\"no-referrer\">\n"
    "<meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">\n";

static const char style[] =
    ":root { color-scheme: light dark; --bg: #fff; --fg: #241f31; --dim: #5e5c64;\n"
    "  --line: #deddda; --card: #f6f5f4; --accent: #1a5fb4; --good: #1b7a4b; --bad: #c01c28 }\n"
    "@media (prefers-color-scheme: dark) { :root { --bg: #1e1e1e; --fg: #f6f5f4; --dim: #b0afac;\n"
    "  --line: #454545; --card: #2b2b2b; --accent: #78aeed; --good: #8ff0a4; --bad: #ff7b63 } }\n"
    "body { max-width: 50rem; margin: 2rem auto; padding: 0 1rem; background: var(--bg);\n"
    "  color: var(--fg); font: 1rem/1.5 system-ui, sans-serif; overflow-wrap: anywhere }\n"
    "a { color: var(--accent) }\n"
    "header dl { display: grid; grid-template-columns: max-content 1fr; gap: 0 1rem }\n"
    "dt, time, summary, figcaption, .reasoning, .context, .rewound { color: var(--dim) } dd { "
    "margin: 0 }\n"
    "h2.speaker { margin: 1.5rem 0 .4rem; font-size: .95rem }\n"
    "h2.speaker time { margin-left: .5rem; font-weight: normal }\n"
    ".event { display: flow-root; padding: .15rem .9rem; border-left: 3px solid var(--line) }\n"
    ".yours { border-color: var(--accent); background: #3584e414 }\n"
    ".failed { border-color: var(--bad) } .rewound { border-left-style: dotted }\n"
    ".compaction { margin-top: 1.5rem; border-left: 0; border-top: 1px solid var(--line) }\n"
    "p, pre, ul, ol, table, blockquote, figure { margin: .5rem 0 }\n"
    "pre, .plain { white-space: pre-wrap }\n"
    "pre { padding: .6rem .8rem; border-radius: 8px; background: var(--card) }\n"
    "code, pre { font: .85rem/1.45 ui-monospace, monospace }\n"
    "p code, li > code, td code { padding: 0 .25em; border-radius: 4px; background: #8882 }\n"
    "blockquote { padding-left: .8rem; border-left: 3px solid var(--line); color: var(--dim) }\n"
    "table { border-collapse: collapse; overflow-wrap: normal; display: block; overflow-x: auto }\n"
    "th, td { padding: .25rem .7rem; border: 1px solid var(--line) } th { background: var(--card) "
    "}\n"
    "li:has(> input) { list-style: none } li > input { margin: 0 .3rem 0 -1.4rem }\n"
    "summary { cursor: pointer } summary b { color: var(--fg) }\n"
    "ins, pre del, .hunk { display: block; text-decoration: none } .hunk { color: var(--dim) }\n"
    "ins { background: #2ec27e30 } pre del { background: #e01b2428 }\n"
    ".good { color: var(--good) } .bad { color: var(--bad) }\n"
    "img { max-width: 100%; border-radius: 8px }\n";

/* Appends @text, escaped, between two pieces of markup; nothing if it is NULL. */
static void
append_text (GString *out, const char *before, const char *text, const char *after)
{
  g_autofree char *escaped = NULL;

  if (text == NULL)
    return;
  escaped = g_markup_escape_text (text, -1);
  g_string_append (out, before);
  g_string_append (out, escaped);
  g_string_append (out, after);
}

static void
append_message (GString *out, const char *text, gboolean is_markdown)
{
  g_autoptr (cmark_node) document = NULL;
  char *html;

  if (text == NULL || !is_markdown || strlen (text) > DW_MARKDOWN_MAX_LENGTH)
    {
      append_text (out, "<p class=\"plain\">", text, "</p>\n");
      return;
    }
  document = dw_markdown_parse (text, NULL);
  html = cmark_render_html (document, CMARK_OPT_HARDBREAKS, NULL);
  g_string_append (out, html);
  free (html);
}

static void
append_diff (GString *out, const char *diff)
{
  g_autofree char *kinds = dw_unified_diff_classify (diff);

  g_string_append (out, "<pre>");
  for (const char *kind = kinds; *kind != '\0'; kind++)
    {
      gsize length = strcspn (diff, "\n");
      g_autofree char *line = g_strndup (diff, length);

      if (*kind == DW_DIFF_ADDED)
        append_text (out, "<ins>", line, "</ins>");
      else if (*kind == DW_DIFF_REMOVED)
        append_text (out, "<del>", line, "</del>");
      else if (*kind == DW_DIFF_HEADER)
        append_text (out, "<span class=\"hunk\">", line, "</span>");
      else
        append_text (out, "", line, "\n");
      diff += length + (diff[length] == '\n');
    }
  g_string_append (out, "</pre>\n");
}

static void
append_summary (GString *out, const DwEvent *event, const DwCallView *view)
{
  g_autofree char *line =
      view->summary != NULL ? dw_text_to_line (view->summary, MAX_SUMMARY_CHARS) : NULL;

  append_text (out, "<summary><b>", view->label, "</b>");
  append_text (out, view->is_worded ? " " : " <code>", line, view->is_worded ? "" : "</code>");
  if (event->fields[DW_FIELD_DIFF] != NULL)
    {
      guint added;
      guint removed;

      dw_unified_diff_count (event->fields[DW_FIELD_DIFF], &added, &removed);
      g_string_append_printf (
          out, " <span class=\"good\">+%u</span> <span class=\"bad\">−%u</span>", added, removed);
    }
  append_text (out,
               view->is_declined || (event->flags & DW_EVENT_ERROR) ? " <span class=\"bad\">"
                                                                    : " <span class=\"good\">",
               view->outcome, "</span>");
  g_string_append (out, "</summary>\n");
}

static void
append_call (GString *out, const DwEvent *event, const DwCallView *view)
{
  char *const *fields = event->fields;

  g_string_append (out, event->flags & DW_EVENT_FOR_PERSON ? "<details open>" : "<details>");
  append_summary (out, event, view);
  if (view->body != NULL)
    append_message (out, view->body, TRUE);
  else if (fields[DW_FIELD_DIFF] != NULL)
    append_diff (out, fields[DW_FIELD_DIFF]);
  else
    append_text (out, "<pre>", fields[fields[DW_FIELD_INPUT] ? DW_FIELD_INPUT : DW_FIELD_TEXT],
                 "</pre>\n");
  append_message (out, view->reason, TRUE);
  if (!view->tells_result)
    append_text (out, "<pre>", fields[DW_FIELD_OUTPUT], "</pre>\n");
  if (fields[DW_FIELD_SUBAGENT] != NULL)
    {
      append_text (out, "<p>", _ ("Subagent"), " ");
      append_text (out, "<code>", fields[DW_FIELD_SUBAGENT], "</code></p>\n");
    }
  g_string_append (out, "</details>");
}

static void
append_image (GString *out, const DwExportItem *item)
{
  const char *description = item->event->fields[DW_FIELD_TEXT];

  g_string_append (out, "<figure>");
  if (item->image != NULL)
    {
      g_autofree char *data =
          g_base64_encode (g_bytes_get_data (item->image, NULL), g_bytes_get_size (item->image));

      append_text (out, "<img alt=\"", _ ("Image"), "\" src=\"data:");
      g_string_append_printf (out, "%s;base64,%s\">", dw_image_sniff_type (item->image), data);
    }
  else
    append_text (out, "<p>", _ ("The session does not hold this image."), "</p>");
  append_text (out, "<figcaption>", description, "</figcaption>");
  g_string_append (out, "</figure>");
}

static void
append_aside (GString *out, const DwEvent *event)
{
  append_text (out,
               event->kind == DW_EVENT_NOTICE || event->kind == DW_EVENT_UNREAD
                   ? "<details open><summary>"
                   : "<details><summary>",
               dw_event_get_label (event), "</summary>\n");
  append_message (out, event->fields[DW_FIELD_TEXT],
                  event->kind == DW_EVENT_REASONING || event->kind == DW_EVENT_COMPACTION);
  g_string_append (out, "</details>");
}

static void
begin (GString *out, const DwExportHead *head)
{
  g_string_append (out, page_head);
  append_text (out, "<title>", head->title, "</title>\n");
  g_string_append_printf (out, "<style>\n%s</style>\n</head>\n<body>\n<header>\n", style);
  append_text (out, "<h1>", head->title, "</h1>\n<dl>\n");
  for (guint i = 0; i < head->facts->len; i += 2)
    {
      append_text (out, "<dt>", head->facts->pdata[i], "</dt>");
      append_text (out, "<dd>", head->facts->pdata[i + 1], "</dd>\n");
    }
  g_string_append (out, "</dl>\n</header>\n<main>\n");
}

static void
add (GString *out, const DwExportItem *item)
{
  const DwEvent *event = item->event;
  const char *text = event->fields[DW_FIELD_TEXT];

  if (item->speaker != NULL)
    {
      append_text (out, "<h2 class=\"speaker\">", item->speaker, "");
      append_text (out, " <time>", item->time, "</time>");
      g_string_append (out, "</h2>\n");
    }

  g_string_append_printf (out, "<div class=\"event %s%s%s%s\">",
                          dw_event_kind_get_name (event->kind), item->is_yours ? " yours" : "",
                          event->flags & DW_EVENT_ERROR ? " failed" : "",
                          event->flags & DW_EVENT_ABANDONED ? " rewound" : "");
  if (event->flags & DW_EVENT_ABANDONED)
    append_text (out, "<small>", _ ("Rewound"), "</small>");

  if (event->kind == DW_EVENT_USER)
    append_message (out, text, text != NULL && dw_markdown_is_intended (text));
  else if (event->kind == DW_EVENT_ASSISTANT)
    append_message (out, text, TRUE);
  else if (item->call != NULL)
    append_call (out, event, item->call);
  else if (event->kind == DW_EVENT_IMAGE)
    append_image (out, item);
  else
    append_aside (out, event);
  g_string_append (out, "</div>\n");
}

const DwExportWriter dw_html_writer = {
  .name = "html",
  .is_for_people = TRUE,
  .has_images = TRUE,
  .begin = begin,
  .add = add,
  .end = "</main>\n</body>\n</html>\n",
};
