/* Finds one word, phrase or pattern in text, in any case. */
#pragma once

#include <gio/gio.h>

G_BEGIN_DECLS

typedef struct
{
  char *text; /* NULL for a pattern. */
  gunichar *folded;
  gboolean is_anywhere; /* Also inside a word. */
  GRegex *regex;
  GRegex *slow_regex; /* The same without the JIT, whose stack is small. */
} DwNeedle;

/* A run of white space in @text matches any other. */
DwNeedle *dw_needle_new (const char *text, gboolean is_anywhere);
DwNeedle *dw_needle_new_regex (const char *pattern, GError **error);
void dw_needle_free (DwNeedle *self);

/* The first match at or after byte @from of valid UTF-8. Only a pattern can fail, with
 * G_IO_ERROR_INVALID_ARGUMENT, if PCRE gives up on it. */
gboolean dw_needle_find (const DwNeedle *self, const char *text, gsize length, gsize from,
                         gsize *start, gsize *end, GError **error);

G_END_DECLS
