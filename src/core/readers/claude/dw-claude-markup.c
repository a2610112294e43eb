/* Claude Code frames text for the model with tags and fixed sentences that the person never sees.
 */
#include "readers/claude/dw-claude-private.h"

#include "readers/common/dw-reader-util.h"

#include <string.h>

#define SPACE " \t\r\n"

gboolean
dw_claude_opens_with (const char *text, const char *tag, DwElement *element)
{
  if (text == NULL)
    return FALSE;

  text += strspn (text, SPACE);
  return *text == '<' && g_str_has_prefix (text + 1, tag) &&
         dw_element_parse (element, text, strchr (text, '\0')) &&
         element->name_length == strlen (tag);
}

gboolean
dw_claude_find_element (const char *text, const char *tag, DwElement *element)
{
  g_autofree char *open = g_strconcat ("<", tag, ">", NULL);

  return dw_claude_opens_with (strstr (text, open), tag, element);
}

char *
dw_claude_element_dup_raw (const DwElement *self)
{
  const char *start = self->content + (*self->content == '\n');
  const char *end =
      self->content_end - (self->content_end > start && self->content_end[-1] == '\n');

  return g_strndup (start, (gsize) (end - start));
}

char *
dw_claude_element_dup_text (const DwElement *self)
{
  g_autofree char *raw = dw_claude_element_dup_raw (self);

  /* Newer builds escape the content and older ones do not. Escaped text has no angle brackets. */
  g_autofree char *unescaped =
      strpbrk (raw, "<>") == NULL ? dw_wrapper_dup_unescaped (raw, -1) : NULL;

  return dw_text_strip_controls (unescaped != NULL ? unescaped : raw);
}

char *
dw_claude_element_dup_attribute (const DwElement *self, const char *name)
{
  g_autofree char *key = g_strconcat (" ", name, "=\"", NULL);
  const char *start = g_strstr_len (self->start, self->content - self->start, key);

  if (start == NULL)
    return NULL;

  start += strlen (key);
  return dw_wrapper_dup_unescaped (start, (gssize) strcspn (start, "\">"));
}

/* Unlike XML, the closing tag repeats the id. */
static gboolean
find_paste (const char *text, DwElement *paste)
{
  const char *start = strstr (text, "<pasted_content id=");
  const char *tag_end = start != NULL ? strchr (start, '>') : NULL;
  g_autofree char *close = NULL;

  if (tag_end == NULL)
    return FALSE;

  close = g_strdup_printf ("</%.*s", (int) (tag_end - start), start + 1);
  *paste = (DwElement){ .start = start, .content = tag_end + 1 };
  paste->content_end = strstr (paste->content, close);
  if (paste->content_end == NULL)
    return FALSE;

  paste->end = paste->content_end + strlen (close);
  return TRUE;
}

char *
dw_claude_dup_unpasted (const char *text)
{
  GString *typed = g_string_new (NULL);
  DwElement paste;

  for (; find_paste (text, &paste); text = paste.end)
    {
      g_autofree char *pasted = dw_claude_element_dup_raw (&paste);

      g_string_append_len (typed, text, paste.start - text);
      g_string_append (typed, pasted);
    }

  /* The closing tag has a line of its own. */
  if (typed->len == 0 || !g_str_equal (text, "\n"))
    g_string_append (typed, text);
  return g_string_free (typed, FALSE);
}

char *
dw_claude_dup_unframed (const char *text)
{
  static const char *const openings[] = {
    "This session is being continued from a previous conversation",
    "Implement the following plan:",
    "The coordinator sent a message",
    "Another Claude session sent a message",
    "A peer session sent a message",
  };
  static const char *const closings[] = {
    "Please continue the conversation from where",
    "Continue the conversation from where",
    "If you need specific details from before ",
    "Address this before completing your current task",
  };
  GString *inner;

  for (gsize i = 0; i < G_N_ELEMENTS (openings); i++)
    if (g_str_has_prefix (text, openings[i]) && strchr (text, '\n') != NULL)
      text = strchr (text, '\n');

  /* Each closing is one line, and the person's remarks on a plan can follow it. */
  inner = g_string_new (text);
  for (gsize i = 0; i < G_N_ELEMENTS (closings); i++)
    {
      const char *line = g_strrstr (inner->str, closings[i]);

      if (line != NULL && line > inner->str && line[-1] == '\n')
        g_string_erase (inner, line - inner->str, (gssize) strcspn (line, "\n"));
    }
  return g_strstrip (g_string_free (inner, FALSE));
}

void
dw_claude_join_element (GString *out, const char *separator, const char *text, const char *tag)
{
  g_autofree char *inner = NULL;
  DwElement element;

  if (dw_claude_find_element (text, tag, &element))
    inner = dw_claude_element_dup_text (&element);
  if (!dw_text_is_blank (inner))
    dw_reader_join (out, separator, inner);
}
