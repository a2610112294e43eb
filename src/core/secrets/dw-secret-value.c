#include "secrets/dw-secret-value-private.h"

#include <string.h>

/* A value is judged by this many of its first bytes. */
#define MAX_JUDGED 160
#define MAX_NAME_LENGTH 32

#define MIN_LITERAL_LENGTH 4
#define MIN_ODD_LENGTH 6
#define MIN_RANDOM_LENGTH 16
#define MIN_RANDOM_RUN 20

#define NAME_CHARACTERS G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS "_-. "
#define MEMBER "(?:\\??\\.|->|::)"

typedef enum
{
  SHAPE_PLACEHOLDER,
  SHAPE_PATH,
  SHAPE_EXPRESSION,
  SHAPE_CODE,
  SHAPE_WORD,
  SHAPE_ODD,
  N_SHAPES,
} Shape;

static const char *const shapes[N_SHAPES] = {
  /* Variables and templates; colours, constants and versions; a name in capitals; what stands for a
     value; words about one. */
  [SHAPE_PLACEHOLDER] =
      "^(?:\\$(?:[{(]|(?:[A-Z_][A-Z0-9_]*+|[A-Za-z_]++)(?:$|[-\\[.:/$,;)]))|[#%]?\\{[{A-Za-z_ ]"
      "|#[0-9A-Fa-f]{6}$|0x[0-9A-Fa-f]{1,8}$|[0-9]{1,2}(?:(?:\\.|<<)[0-9]{1,4})++$"
      "|%(?:\\(|s:|[A-Za-z_]++%?$)|<[^>]*+(?:>|$)|\\[(?:[^\\]]*+\\]|[A-Za-z "
      "]*+)$|--?[a-z-]++(?:=|$)"
      "|[^A-Za-z0-9\\x80-\\xff]++$|\\(?[A-Z][A-Z0-9]*+(?:_[A-Z][A-Z0-9]*+)++$|PASSWORD$|Password$"
      "|[a-z]++://|.{0,12}(?:\\.\\.\\.|…|\\*{3}|[xX]{4})$|.* (?i:password|token|key)s?(?![a-z])"
      "|(?i:your[_ -]|x++$|password |(?:(?:access|refresh|id|auth|api|client|csrf|x)[_-]?)*+"
      "(?:token|key|secret)$|(?:true|false|null|none|undefined|string|number|boolean|object|bytes"
      "|await|yield|typeof|function|lambda|required|optional|missing|invalid|expired|incorrect"
      "|hashed|encrypted|hidden|redacted|empty|unset|include|omit|same-origin|inherit|read|write"
      "|bearer|basic|option|argument|parameter|value|authentication|u?int[0-9]++(?:array|_t)?"
      "|bytes32|base64|sha-?[0-9]++)$))",
  [SHAPE_PATH] = "^(?:~|\\.\\.?)?/[A-Za-z0-9_.~/-]*+$|^[A-Za-z]:\\\\",
  [SHAPE_EXPRESSION] = "^(?:[&*!(]*+[A-Za-z_$][A-Za-z0-9_$.:?!>-]*+[(\\[<{]"
                       "(?:$|[\"']|.*(?:[\\])>}][.\\[(]|[\\])>},(][;:]?$))"
                       "|(?:os|process|self|this|settings|config|env|args|var|secrets)" MEMBER ")",
  [SHAPE_CODE] =
      "^[&*!(@]*+(?:[A-Za-z_][A-Za-z_0-9]*+(?:" MEMBER "[A-Za-z_][A-Za-z_0-9]*+)++!?$"
      "|(?:[A-Za-z0-9_]*(?:_(?=[a-z])|(?=[A-Z])))?"
      "(?i:token|key|secret|password|pass|passphrase|pwd|credentials?|str|string|hash)[0-9]?$)",
  [SHAPE_WORD] = "^(?:[A-Za-z][a-z-]{7,}|[0-9]{6,})$",
  [SHAPE_ODD] = "^(?=.*[A-Za-z])(?:.*[0-9]|.+[!@#$%^&*+~].)",
};

GRegex *
dw_secret_compile (const char *pattern)
{
  g_autoptr (GError) error = NULL;
  GRegex *regex =
      g_regex_new (pattern, G_REGEX_RAW | G_REGEX_OPTIMIZE | G_REGEX_NEWLINE_LF, 0, &error);

  if (regex == NULL)
    g_error ("%s", error->message);
  return regex;
}

static gpointer
compile_shapes (gpointer data)
{
  static GRegex *regexes[N_SHAPES];

  for (guint i = 0; i < N_SHAPES; i++)
    regexes[i] = dw_secret_compile (shapes[i]);
  return (gpointer) regexes;
}

static gboolean
has_shape (const char *text, DwSpan span, Shape shape)
{
  static GOnce once = G_ONCE_INIT;
  GRegex **regexes = (GRegex **) g_once (&once, compile_shapes, NULL);

  return g_regex_match_full (regexes[shape], text + span.start,
                             (gssize) MIN (span.end - span.start, MAX_JUDGED), 0, 0, NULL, NULL);
}

/* Names change between digits, small letters and capitals far less often than random text does. */
static gboolean
is_random (const char *text, DwSpan span)
{
  gsize length = MIN (span.end - span.start, MAX_JUDGED);
  const char *value = text + span.start;
  gsize n_digit_changes = 0;
  gsize n_case_changes = 0;
  gsize run = 1;
  gsize longest_run = 0;

  for (gsize i = 1; i < length; i++)
    {
      run = g_ascii_isalnum (value[i]) ? run + 1 : 0;
      longest_run = MAX (longest_run, run);
      if (value[i] == ' ')
        return FALSE;
      if (run > 1 && g_ascii_isdigit (value[i]) != g_ascii_isdigit (value[i - 1]))
        n_digit_changes++;
      else if (g_ascii_isupper (value[i]) && g_ascii_islower (value[i - 1]))
        n_case_changes++;
    }

  if (longest_run >= MIN_RANDOM_RUN && (n_digit_changes > 2 || n_case_changes * 5 > length))
    return TRUE;
  return length >= MIN_RANDOM_LENGTH && n_digit_changes > 0 &&
         (n_digit_changes + n_case_changes) * 4 > length;
}

gboolean
dw_secret_value_passes (const char *text, DwSpan span, DwValueTest test)
{
  gsize length = span.end - span.start;

  if (test == DW_VALUE_ANY)
    return TRUE;
  if (length < (test <= DW_VALUE_NO_CODE ? MIN_LITERAL_LENGTH : MIN_ODD_LENGTH) ||
      has_shape (text, span, SHAPE_PLACEHOLDER))
    return FALSE;
  if (is_random (text, span))
    return TRUE;
  if (test == DW_VALUE_RANDOM || has_shape (text, span, SHAPE_PATH))
    return FALSE;
  if (test == DW_VALUE_LITERAL)
    return TRUE;

  return !has_shape (text, span, SHAPE_CODE) &&
         (test == DW_VALUE_NO_CODE ||
          (has_shape (text, span, SHAPE_ODD) &&
           memchr (text + span.start, ' ', MIN (length, MAX_JUDGED)) == NULL) ||
          (test == DW_VALUE_WORD && has_shape (text, span, SHAPE_WORD)));
}

static gboolean
is_one_of (char character, const char *characters)
{
  return character != '\0' && strchr (characters, character) != NULL;
}

static gsize
count_leading (const char *text, const char *characters, gsize most)
{
  gsize count = 0;

  while (count < most && is_one_of (text[count], characters))
    count++;
  return count;
}

/* A password may have any sign in it, so a sign ends it only where something else plainly begins,
 * such as the next pair of a query or of a connection string. */
static gboolean
ends_bare_value (const char *at)
{
  if ((guchar) *at >= 0xc0)
    return !g_unichar_isalnum (g_utf8_get_char_validated (at, -1));
  if (is_one_of (*at, "&;,"))
    return is_one_of (at[1 + count_leading (at + 1, NAME_CHARACTERS, MAX_NAME_LENGTH)], "=:");
  if (is_one_of (*at, "\"'`"))
    return !g_ascii_isalnum (at[1]);
  if (*at == '\\')
    return is_one_of (at[1], "nrt\"'\\");
  return (guchar) *at <= ' ' || (at[0] == '<' && at[1] == '/');
}

static gsize
measure_bare (const char *value, gsize most)
{
  gsize length = 0;

  while (length < most && !ends_bare_value (value + length))
    length++;
  return length;
}

/* Leaves out the punctuation of the sentence or the code around the value. */
static DwSpan
trim (const char *text, DwSpan span)
{
  while (span.end > span.start && is_one_of (text[span.end - 1], ".,;:)]}>*_|\\"))
    span.end--;
  return span;
}

static gboolean
read_bare (const char *text, gsize start, DwValueTest test, DwSpan *span)
{
  DwSpan head = { start, start + measure_bare (text + start, MAX_JUDGED) };

  if (head.end - start < MIN_LITERAL_LENGTH || has_shape (text, head, SHAPE_EXPRESSION) ||
      has_shape (text, head, SHAPE_PLACEHOLDER) ||
      !dw_secret_value_passes (text, trim (text, head), test))
    return FALSE;

  *span = trim (text, (DwSpan){ start, start + measure_bare (text + start, G_MAXSIZE) });
  return TRUE;
}

/* Up to the closing quote, the end of the line or @most bytes. */
static gsize
measure_quoted (const char *value, const char *quote, gsize quote_length, gsize most)
{
  gsize length = 0;

  while (length < most && value[length] != '\0' && value[length] != '\n' &&
         strncmp (value + length, quote, quote_length) != 0)
    length += value[length] == '\\' && is_one_of (value[length + 1], "\"'\\") ? 2 : 1;
  return length;
}

gboolean
dw_secret_value_read (const char *text, gsize start, DwValueTest if_quoted, DwValueTest if_bare,
                      DwSpan *span)
{
  gsize n_stars = count_leading (text + start, "*_", 3);
  const char *quote = text + start + n_stars;
  gsize length = count_leading (quote, "\\", 3);
  const char *value;

  /* Markdown's emphasis is a quote too, unless there is a real one inside it. */
  if (is_one_of (quote[length], "\"'`"))
    length++;
  else if (n_stars > 0)
    quote -= length = n_stars;
  else
    return read_bare (text, start, if_bare, span);

  value = quote + length;
  span->start = (gsize) (value - text);
  span->end = span->start + measure_quoted (value, quote, length, MAX_JUDGED);
  if (span->end - span->start >= MAX_JUDGED || strncmp (text + span->end, quote, length) != 0 ||
      (*quote == '_' && g_ascii_isalnum (text[span->end + length])))
    return read_bare (text, span->start, is_one_of (*quote, "*_") ? if_bare : if_quoted, span);

  /* What looked like an opening quote may have closed a string, as in ask ("Password: ", "x"). */
  if (*value == ' ' || (is_one_of (*value, "),;+.") && is_one_of (text[span->end - 1], " (,+.")))
    return FALSE;
  return dw_secret_value_passes (text, *span, if_quoted);
}
