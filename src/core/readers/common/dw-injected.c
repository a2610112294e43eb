#include "readers/common/dw-injected.h"

#include "readers/common/dw-reader-util.h"

#include <string.h>

#define MAX_CONTEXT_BYTES 400
#define MAX_TAG_LENGTH 64
#define MAX_TAGS 64
#define SPACE " \t\r\n"

void
dw_injected_add (DwPass *pass, const char *text, gssize length)
{
  char opening[MAX_CONTEXT_BYTES + sizeof "…"];
  gsize size, kept;

  if (text == NULL)
    return;

  size = length >= 0 ? (gsize) length : strnlen (text, MAX_CONTEXT_BYTES + 1);
  kept = MIN (size, MAX_CONTEXT_BYTES);
  while (kept > 0 && kept < size && ((guchar) text[kept] & 0xc0) == 0x80)
    kept--;

  g_snprintf (opening, sizeof opening, "%.*s%s", (int) kept, text, kept < size ? "…" : "");
  dw_pass_add (pass, DW_EVENT_CONTEXT, opening);
}

/* The end of the element that opens at @text, or NULL. @unclosed has a bit for each of @tags that
 * is known to have no closing tag further on, which keeps a scan linear. */
static const char *
find_end (const char *text, const char *const *tags, guint64 *unclosed)
{
  char closing[MAX_TAG_LENGTH + sizeof "</>"];
  gsize length = *text == '<' ? strcspn (++text, "<>" SPACE) : 0;
  const char *end;
  guint i = 0;

  if (length == 0 || length > MAX_TAG_LENGTH)
    return NULL;

  while (tags != NULL && tags[i] != NULL &&
         (strncmp (tags[i], text, length) != 0 || tags[i][length] != '\0'))
    i++;
  g_assert (i < MAX_TAGS);
  if ((tags != NULL && tags[i] == NULL) || (*unclosed >> i & 1) != 0)
    return NULL;

  g_snprintf (closing, sizeof closing, "</%.*s>", (int) length, text);
  end = strstr (text, closing);
  if (end == NULL)
    *unclosed |= G_GUINT64_CONSTANT (1) << i;
  return end != NULL ? end + strlen (closing) : NULL;
}

const char *
dw_injected_skip_element (const char *text, const char *const *tags)
{
  guint64 unclosed = 0;
  const char *end = find_end (text + strspn (text, SPACE), tags, &unclosed);

  return end != NULL ? end + strspn (end, SPACE) : NULL;
}

const char *
dw_injected_peel (DwPass *pass, const char *text, const char *const *tags)
{
  const char *rest;

  while (text != NULL && (rest = dw_injected_skip_element (text, tags)) != NULL)
    {
      const char *end = rest;

      while (g_ascii_isspace (end[-1]))
        end--;
      if (pass != NULL)
        dw_injected_add (pass, text, end - text);
      text = rest;
    }
  return text;
}

static void
strip_at_line_starts (DwPass *pass, const char *text, const char *const *tags, GString *typed)
{
  guint64 unclosed = 0;

  for (text = dw_injected_peel (pass, text, tags); !dw_text_is_blank (text);)
    {
      const char *next = strstr (text, "\n<");
      const char *end;

      while (next != NULL && find_end (next + 1, tags, &unclosed) == NULL)
        next = strstr (next + 1, "\n<");

      end = next != NULL ? next : text + strlen (text);
      while (end > text && g_ascii_isspace (end[-1]))
        end--;
      dw_reader_join (typed, "\n\n", "");
      g_string_append_len (typed, text, end - text);
      text = dw_injected_peel (pass, next, tags);
    }
}

static void
strip_anywhere (DwPass *pass, const char *text, const char *const *tags, GString *typed)
{
  const char *rest = text;
  const char *at = text;
  guint64 unclosed = 0;

  while ((at = strchr (at, '<')) != NULL)
    {
      const char *end = find_end (at, tags, &unclosed);

      if (end == NULL)
        {
          at++;
          continue;
        }

      g_string_append_len (typed, rest, at - rest);
      if (pass != NULL)
        dw_injected_add (pass, at, end - at);
      at = rest = end;
    }

  g_string_append (typed, rest);
  if (rest != text)
    g_string_truncate (typed, strlen (g_strstrip (typed->str)));
}

void
dw_injected_strip (DwPass *pass, const char *text, const char *const *tags, DwInjectedScope scope,
                   GString *typed)
{
  if (scope == DW_INJECTED_AT_LINE_START)
    strip_at_line_starts (pass, text, tags, typed);
  else if (text != NULL)
    strip_anywhere (pass, text, tags, typed);
}
