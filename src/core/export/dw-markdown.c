#include "export/dw-markdown.h"

#include <string.h>

static gboolean
is_web_link (const char *url)
{
  return g_ascii_strncasecmp (url, "http://", strlen ("http://")) == 0 ||
         g_ascii_strncasecmp (url, "https://", strlen ("https://")) == 0;
}

gboolean
dw_markdown_node_is (cmark_node *node, const char *type)
{
  return g_str_equal (cmark_node_get_type_string (node), type);
}

gboolean
dw_markdown_is_intended (const char *text)
{
  return g_regex_match_simple (
      "`.|\\*\\*\\w.*\\*\\*|^#{1,6} .*\\n\\n|^([-*]|1\\.) .*\\n([-*]|2\\.) "
      "|^\\| ?:?---|\\]\\(http",
      text, G_REGEX_MULTILINE | G_REGEX_RAW, 0);
}

static cmark_node *
new_text (const char *text)
{
  cmark_node *node = cmark_node_new (CMARK_NODE_TEXT);

  cmark_node_set_literal (node, text);
  return node;
}

static void
replace (cmark_node *node, cmark_node *replacement)
{
  if (!cmark_node_insert_before (node, replacement))
    cmark_node_free (replacement);
  cmark_node_free (node);
}

static void
disarm_html_block (cmark_node *node)
{
  g_autofree char *text = g_strchomp (g_strdup (cmark_node_get_literal (node)));
  g_auto (GStrv) lines = g_strsplit (text, "\n", -1);
  cmark_node *paragraph = cmark_node_new (CMARK_NODE_PARAGRAPH);

  for (char **line = lines; *line != NULL; line++)
    {
      if (line != lines)
        cmark_node_append_child (paragraph, cmark_node_new (CMARK_NODE_LINEBREAK));
      cmark_node_append_child (paragraph, new_text (*line));
    }
  replace (node, paragraph);
}

/* A <br> is the only way to break a line in a table, so there it is meant and harmless. */
static gboolean
disarm_html_inline (cmark_node *node)
{
  const char *html = cmark_node_get_literal (node);
  gboolean is_break = dw_markdown_node_is (cmark_node_parent (node), "table_cell") &&
                      g_regex_match_simple ("^<br ?/?>$", html, G_REGEX_CASELESS, 0);

  replace (node, new_text (is_break ? "\n" : html));
  return !is_break;
}

static void
unwrap (cmark_node *node)
{
  cmark_node *child;

  while ((child = cmark_node_first_child (node)) != NULL)
    if (!cmark_node_insert_before (node, child))
      cmark_node_free (child);
  cmark_node_free (node);
}

static void
disarm_image (cmark_node *image)
{
  const char *url = cmark_node_get_url (image);
  cmark_node *link;

  if (!is_web_link (url))
    {
      unwrap (image);
      return;
    }

  link = cmark_node_new (CMARK_NODE_LINK);
  cmark_node_set_url (link, url);
  if (cmark_node_first_child (image) == NULL)
    cmark_node_append_child (link, new_text (url));
  while (cmark_node_first_child (image) != NULL)
    cmark_node_append_child (link, cmark_node_first_child (image));
  replace (image, link);
}

static gboolean
disarm_link (cmark_node *link)
{
  const char *url = cmark_node_get_url (link);
  gboolean is_address = g_str_has_prefix (url, "mailto:");

  if (is_web_link (url))
    return FALSE;
  unwrap (link);
  return !is_address;
}

/* The iterator has already moved on from the node it returns, which may therefore be replaced. */
static gboolean
disarm (cmark_node *document)
{
  g_autoptr (cmark_iter) iter = cmark_iter_new (document);
  gboolean was_active = FALSE;
  cmark_event_type event;

  while ((event = cmark_iter_next (iter)) != CMARK_EVENT_DONE)
    {
      cmark_node *node = cmark_iter_get_node (iter);
      cmark_node_type type = cmark_node_get_type (node);

      if (type == CMARK_NODE_HTML_BLOCK)
        {
          disarm_html_block (node);
          was_active = TRUE;
        }
      else if (type == CMARK_NODE_IMAGE && event == CMARK_EVENT_EXIT)
        {
          disarm_image (node);
          was_active = TRUE;
        }
      else if (type == CMARK_NODE_HTML_INLINE)
        was_active |= disarm_html_inline (node);
      else if (type == CMARK_NODE_LINK && event == CMARK_EVENT_EXIT)
        was_active |= disarm_link (node);
    }
  return was_active;
}

static gpointer
register_extensions (gpointer data)
{
  cmark_gfm_core_extensions_ensure_registered ();
  return NULL;
}

cmark_node *
dw_markdown_parse (const char *text, gboolean *was_active)
{
  static const char *const extensions[] = { "table", "strikethrough", "autolink", "tasklist" };
  static GOnce once = G_ONCE_INIT;
  static GMutex mutex;
  cmark_parser *parser;
  cmark_node *document;
  gboolean is_active;

  g_once (&once, register_extensions, NULL);

  /* While it parses, cmark-gfm keeps the extensions' special characters in a global table. */
  g_mutex_lock (&mutex);
  parser = cmark_parser_new (CMARK_OPT_STRIKETHROUGH_DOUBLE_TILDE | CMARK_OPT_VALIDATE_UTF8);
  for (guint i = 0; i < G_N_ELEMENTS (extensions); i++)
    cmark_parser_attach_syntax_extension (parser, cmark_find_syntax_extension (extensions[i]));
  cmark_parser_feed (parser, text, strlen (text));
  document = cmark_parser_finish (parser);
  cmark_parser_free (parser);
  g_mutex_unlock (&mutex);

  is_active = disarm (document);
  if (was_active != NULL)
    *was_active = is_active;
  return document;
}

void
dw_markdown_append_literal (GString *out, const char *line)
{
  for (const char *at = line; *at != '\0'; at++)
    {
      gboolean is_in_word = at > line && g_ascii_isalnum (at[-1]) && g_ascii_isalnum (at[1]);

      if (*at == '<')
        {
          g_string_append (out, "&lt;");
          continue;
        }
      if (strchr ("\\`*[]>&", *at) != NULL || (*at == '_' && !is_in_word) ||
          (*at == '~' && (at[1] == '~' || (at > line && at[-1] == '~'))))
        g_string_append_c (out, '\\');
      g_string_append_c (out, *at);
    }
}

char *
dw_markdown_make_fence (const char *text, gsize length)
{
  for (const char *at = strchr (text, '`'); at != NULL; at = strchr (at, '`'))
    {
      gsize run = strspn (at, "`");

      length = MAX (length, run + 1);
      at += run;
    }
  return g_strnfill (length, '`');
}
