/* Reads the value that stands where a secret could, and tells a secret from code and prose. */
#pragma once

#include "secrets/dw-span.h"

G_BEGIN_DECLS

/* What a value must be to count as a secret. The less its place proves, the more is asked of it. */
typedef enum
{
  DW_VALUE_ANY,
  DW_VALUE_LITERAL, /* No placeholder, variable or call. */
  DW_VALUE_NO_CODE, /* Nor what a program would call a variable that holds a secret. */
  DW_VALUE_WORD,    /* Odd, or else a long plain word or number. */
  DW_VALUE_ODD,     /* With digits or signs among its letters. */
  DW_VALUE_RANDOM,
} DwValueTest;

/* For bytes that need not be UTF-8. GLib gives \w, \s and \b their Latin-1 meaning there, which
 * would match parts of characters, so patterns spell out their classes. */
GRegex *dw_secret_compile (const char *pattern);

/* Whether the value at @span, whose ends are known, passes @test. */
gboolean dw_secret_value_passes (const char *text, DwSpan span, DwValueTest test);

/* Whether the value that begins at @start, in quotes or bare, is a secret; and if so, where it
 * lies. It takes constant time to say no. */
gboolean dw_secret_value_read (const char *text, gsize start, DwValueTest if_quoted,
                               DwValueTest if_bare, DwSpan *span);

G_END_DECLS
