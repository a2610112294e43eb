/* Finds one word, phrase or pattern in text, in any case. */
#pragma once

#include <gio/gio.h>

G_BEGIN_DECLS

/* A shorter word is found only at the start of another. */
#define DW_MIN_INNER_CHARS 3

typedef enum
{
  DW_NEEDLE_AT_START, /* Of a word, or of a part of an identifier. */
  DW_NEEDLE_ANYWHERE,
  DW_NEEDLE_WHOLE, /* At such a start, and up to such an end. */
} DwNeedleMode;

/* How well a needle matches. The values are factors in a score. */
typedef enum
{
  DW_FIT_NONE,
  DW_FIT_INNER,
  DW_FIT_START, /* Also any match of a pattern. */
} DwFit;

/* It has a reference count. */
typedef struct
{
  char *text; /* NULL for a pattern. */
  gunichar *folded;
  guint n_chars;
  DwNeedleMode mode;

  /* A match has the three `marks` at these `offsets`, in the bits of `mask`, unless a character
   * beyond ASCII stands in for one within it. The first offset is 0. */
  guint8 marks[3];
  guint8 offsets[3];
  guint8 mask;
  gboolean has_stand_ins;

  GRegex *regex;
  GRegex *slow_regex;  /* The same without the JIT, whose stack is small. */
  GPtrArray *branches; /* Each a GPtrArray of DwNeedle. A match needs all of one branch. */
} DwNeedle;

/* A run of white space in @text matches any other. */
DwNeedle *dw_needle_new (const char *text, DwNeedleMode mode);
DwNeedle *dw_needle_new_regex (const char *pattern, GError **error);
DwNeedle *dw_needle_ref (DwNeedle *self);
void dw_needle_unref (DwNeedle *self);

/* An empty array that owns its needles. */
GPtrArray *dw_needles_new (void);

/* The first match at or after byte @from of valid UTF-8. Only a pattern can fail, with
 * G_IO_ERROR_INVALID_ARGUMENT, if PCRE gives up on it. */
gboolean dw_needle_find (const DwNeedle *self, const char *text, gsize length, gsize from,
                         gsize *start, gsize *end, GError **error);

typedef struct
{
  gsize from;
  gsize until;
} DwByteRange;

/* The same for a match that begins in @range. A pattern's may begin after it. */
gboolean dw_needle_find_within (const DwNeedle *self, const char *text, gsize length,
                                DwByteRange range, gsize *start, gsize *end, GError **error);

/* Of the match that begins at byte @start. */
DwFit dw_needle_get_fit (const DwNeedle *self, const char *text, gsize length, gsize start);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (DwNeedle, dw_needle_unref)

G_END_DECLS
