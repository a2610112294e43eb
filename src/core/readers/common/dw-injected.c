#include "readers/common/dw-injected.h"

#include <string.h>

#define MAX_CONTEXT_BYTES 400
#define MAX_TAG_LENGTH 64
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

const char *
dw_injected_skip_element (const char *text, const char *const *tags)
{
  char tag[MAX_TAG_LENGTH + 1];
  char closing[MAX_TAG_LENGTH + sizeof "</>"];
  const char *end;
  gsize length;

  text += strspn (text, SPACE);
  if (*text++ != '<')
    return NULL;

  length = strcspn (text, "<>" SPACE);
  if (length == 0 || length > MAX_TAG_LENGTH)
    return NULL;

  g_strlcpy (tag, text, length + 1);
  if (tags != NULL && !g_strv_contains (tags, tag))
    return NULL;

  g_snprintf (closing, sizeof closing, "</%s>", tag);
  end = strstr (text, closing);
  if (end == NULL)
    return NULL;

  end += strlen (closing);
  return end + strspn (end, SPACE);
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

/* The end of the first line that one of the elements follows, or of the text. */
static const char *
find_element (const char *text, const char *const *tags)
{
  for (const char *at = strstr (text, "\n<"); at != NULL; at = strstr (at + 1, "\n<"))
    if (dw_injected_skip_element (at, tags) != NULL)
      return at;
  return text + strlen (text);
}

void
dw_injected_sift (DwPass *pass, const char *text, const char *const *tags, GString *typed)
{
  for (text = dw_injected_peel (pass, text, tags); !dw_text_is_blank (text);)
    {
      const char *element = find_element (text, tags);
      const char *end = element;

      while (end > text && g_ascii_isspace (end[-1]))
        end--;
      if (typed->len > 0)
        g_string_append (typed, "\n\n");
      g_string_append_len (typed, text, end - text);
      text = dw_injected_peel (pass, element, tags);
    }
}
