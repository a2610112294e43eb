/* What the names of keys and kinds say, word by word. "toolCall", "tool_call" and "tool-calls" have
 * the same words. */
#pragma once

#include <glib.h>

G_BEGIN_DECLS

typedef enum
{
  DW_NAMES_UNRELATED,
  DW_NAMES_OVERLAP, /* One has all the words of the other. */
  DW_NAMES_SAME,    /* They differ only in spelling, or in a mark of version such as "v2". */
} DwLikeness;

DwLikeness dw_names_compare (const char *a, const char *b);

/* Whether @name has one of @words, which are in lower case and separated by spaces. */
gboolean dw_name_has_word (const char *name, const char *words);

G_END_DECLS
