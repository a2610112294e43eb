#include "index/search/dw-words-private.h"

#define FIRST_UNSPACED 0xe00
#define PROLONGED_SOUND_MARK 0x30fc

static gboolean
is_unspaced (gunichar character)
{
  switch (character < FIRST_UNSPACED ? G_UNICODE_SCRIPT_COMMON : g_unichar_get_script (character))
    {
    case G_UNICODE_SCRIPT_HAN:
    case G_UNICODE_SCRIPT_HIRAGANA:
    case G_UNICODE_SCRIPT_KATAKANA:
    case G_UNICODE_SCRIPT_HANGUL:
    case G_UNICODE_SCRIPT_THAI:
    case G_UNICODE_SCRIPT_LAO:
    case G_UNICODE_SCRIPT_KHMER:
    case G_UNICODE_SCRIPT_MYANMAR:
      return TRUE;
    default:
      return character == PROLONGED_SOUND_MARK;
    }
}

DwCharClass
dw_char_classify (gunichar character)
{
  if (character < 0x80)
    return g_ascii_islower (character)   ? DW_CHAR_LOWER
           : g_ascii_isupper (character) ? DW_CHAR_UPPER
           : g_ascii_isdigit (character) ? DW_CHAR_DIGIT
                                         : DW_CHAR_OTHER;

  switch (g_unichar_type (character))
    {
    case G_UNICODE_UPPERCASE_LETTER:
    case G_UNICODE_TITLECASE_LETTER:
      return DW_CHAR_UPPER;
    case G_UNICODE_DECIMAL_NUMBER:
      return DW_CHAR_DIGIT;
    case G_UNICODE_LOWERCASE_LETTER:
      return DW_CHAR_LOWER;
    case G_UNICODE_OTHER_LETTER:
    case G_UNICODE_MODIFIER_LETTER:
    case G_UNICODE_SPACING_MARK:
      return is_unspaced (character) ? DW_CHAR_UNSPACED : DW_CHAR_LOWER;
    default:
      return DW_CHAR_OTHER;
    }
}

/* The way through the capital joins the letters that have two small forms, such as sigma. */
gunichar
dw_char_fold (gunichar character)
{
  return g_unichar_tolower (g_unichar_toupper (character));
}

static DwCharClass
class_at (const char *at)
{
  return dw_char_classify ((guchar) *at < 0x80 ? (guchar) *at : g_utf8_get_char (at));
}

static gboolean
is_parameter (char byte)
{
  return g_ascii_isdigit (byte) || byte == ';' || byte == '?';
}

const char *
dw_words_skip_escape (const char *at, const char *end)
{
  if (end - at > 2 && at[0] == '\\' && (at[1] == 'n' || at[1] == 't' || at[1] == 'r'))
    return at + 2;
  if (end - at <= 2 || at[0] != '\033' || at[1] != '[')
    return NULL;

  for (at += 2; at < end && is_parameter (*at);)
    at++;
  return end - at > 1 && g_ascii_isalpha (*at) ? at + 1 : NULL;
}

static gboolean
follows_escape (const char *text, const char *at, const char *end)
{
  const char *start = at - 1;

  if (start > text && dw_words_skip_escape (start - 1, end) == at)
    return TRUE;

  while (start > text && is_parameter (start[-1]))
    start--;
  return start - text >= 2 && dw_words_skip_escape (start - 2, end) == at;
}

gboolean
dw_words_can_begin (const char *text, const char *at, const char *end)
{
  const char *next = g_utf8_next_char (at);
  DwCharClass class = class_at (at);
  DwCharClass before = at > text ? class_at (g_utf8_prev_char (at)) : DW_CHAR_OTHER;

  return !dw_char_is_spaced (class) || !dw_char_is_spaced (before) ||
         dw_char_begins_part (before, class, next < end ? class_at (next) : DW_CHAR_OTHER) ||
         follows_escape (text, at, end);
}
