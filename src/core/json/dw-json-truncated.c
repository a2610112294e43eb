#include "json/dw-json-truncated.h"

#include "json/dw-json.h"

#include <string.h>

#define UNICODE_ESCAPE_LENGTH 6

typedef struct
{
  char closers[DW_JSON_MAX_DEPTH];
  guint depth;
  gboolean is_at_key;

  /* Where the last whole value ends, and how deep that is. No container closes after it, so that
   * many closers still hold. */
  gsize kept;
  guint kept_depth;
} Scan;

/* The place of the closing quote, or else the end of the last whole character or escape. */
static gsize
find_string_end (const char *text, gsize at, gsize length)
{
  while (at < length && text[at] != '"')
    {
      gsize size = (gsize) g_utf8_skip[(guchar) text[at]];

      if (text[at] == '\\')
        size = at + 1 < length && text[at + 1] == 'u' ? UNICODE_ESCAPE_LENGTH : 2;
      if (at + size > length)
        break;
      at += text[at] == '\\' ? size : 1;
    }
  return at;
}

static gboolean
is_prose (const char *text, gsize length)
{
  for (gsize i = 0; i < length && text[0] != '/'; i++)
    if (text[i] == ' ' || (guchar) text[i] >= 0x80 || (text[i] == '\\' && text[i + 1] == 'u'))
      return TRUE;
  return FALSE;
}

static void
keep (Scan *self, gsize end)
{
  self->kept = end;
  self->kept_depth = self->depth;
}

static char *
finish (const Scan *self, const char *text, const char *ending)
{
  GString *closed;

  if (self->kept == 0)
    return NULL;

  closed = g_string_append (g_string_new_len (text, (gssize) self->kept), ending);
  for (guint depth = self->kept_depth; depth > 0; depth--)
    g_string_append_c (closed, self->closers[depth - 1]);
  return g_string_free (closed, FALSE);
}

/* FALSE once the document has ended, or is too deep. */
static gboolean
take_sign (Scan *self, char sign, gsize at)
{
  if (sign == '{' || sign == '[')
    {
      if (self->depth == DW_JSON_MAX_DEPTH)
        return FALSE;
      self->closers[self->depth++] = sign == '{' ? '}' : ']';
      self->is_at_key = sign == '{';
    }
  else if (sign == '}' || sign == ']')
    {
      if (self->depth <= 1)
        return FALSE;
      self->depth--;
      keep (self, at + 1);
    }
  else if (sign == ',' && self->depth > 0)
    {
      keep (self, at);
      self->is_at_key = self->closers[self->depth - 1] == '}';
    }
  else if (sign == ':')
    self->is_at_key = FALSE;
  return TRUE;
}

char *
dw_json_close_truncated (const char *text, gsize length)
{
  Scan self = { .depth = 0 };

  /* A file system may fill what was never written with NULs. */
  while (length > 0 && (guchar) text[length - 1] < ' ')
    length--;

  for (gsize at = 0; at < length; at++)
    if (text[at] == '"' && self.depth > 0)
      {
        gsize start = at + 1;

        at = find_string_end (text, start, length);
        if (at < length && text[at] == '"')
          {
            if (!self.is_at_key)
              keep (&self, at + 1);
            continue;
          }
        if (self.is_at_key || !is_prose (text + start, at - start))
          break;
        keep (&self, at);
        return finish (&self, text, "…\"");
      }
    else if (!take_sign (&self, text[at], at))
      return NULL;
  return finish (&self, text, "");
}
