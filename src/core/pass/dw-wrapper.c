/* Agents add tags with every release, so a tag is judged by the words of its name. A program's
 * tags have names of several words, such as "system-reminder" or "ide_selection". HTML and most
 * XML have names of one word. */
#include "pass/dw-wrapper.h"

#include <string.h>

#define NAME_CHARS G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS "-_:"
#define MAX_NAME_LENGTH 64
#define MAX_DEPTH 4

/* Each list has a space before and after every word. */
#define CONTEXT_WORDS                                                                              \
  " boilerplate caveat environment harness hook ide injected internal metadata reminder "          \
  "reminders runtime system "
#define NOTICE_WORDS " aborted interrupted notice notification notifications subagent teammate "
#define SETTING_WORDS                                                                              \
  " context editor info instructions memories memory mode rules session state workspace "
#define EVENT_WORDS " agent command event message output result status task tool turn "
#define TYPED_WORDS " input message prompt query request "
#define NOTE_WORDS " instruction message note notice notification reminder "

static gboolean
is_among (const char *word, gsize length, const char *words)
{
  for (const char *at = words; at[1] != '\0'; at = strchr (at + 1, ' '))
    if (length > 0 && g_ascii_strncasecmp (at + 1, word, length) == 0 && at[length + 1] == ' ')
      return TRUE;
  return FALSE;
}

static gsize
measure_word (const char *text)
{
  return strspn (text, G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS);
}

static gboolean
name_has (const char *name, gsize length, const char *words)
{
  for (const char *at = name; at < name + length; at += measure_word (at) + 1)
    if (is_among (at, measure_word (at), words))
      return TRUE;
  return FALSE;
}

static gboolean
is_compound (const char *name, gsize length)
{
  return measure_word (name) < length && name[measure_word (name)] != ':';
}

/* The length of the name of the tag that opens at @text, or 0. */
static gsize
measure_tag (const char *text)
{
  gsize length = text[0] == '<' && g_ascii_isalpha (text[1]) ? strspn (text + 1, NAME_CHARS) : 0;

  if (length == 0 || length > MAX_NAME_LENGTH)
    return 0;
  return text[length + 1] == '>' || g_ascii_isspace (text[length + 1]) ? length : 0;
}

/* As strstr(), but looks no further than @limit, which keeps a scan of many elements linear. */
static const char *
find (const char *text, const char *limit, const char *needle)
{
  return g_strstr_len (text, limit - text, needle);
}

gboolean
dw_element_parse (DwElement *self, const char *text, const char *limit)
{
  char closing[MAX_NAME_LENGTH + sizeof "</>"];
  gsize length = text < limit ? measure_tag (text) : 0;
  const char *tag_end = length > 0 ? find (text, limit, ">") : NULL;
  const char *content_end;

  if (tag_end == NULL)
    return FALSE;

  g_snprintf (closing, sizeof closing, "</%.*s>", (int) length, text + 1);
  content_end = find (tag_end, limit, closing);
  if (content_end == NULL)
    return FALSE;

  *self = (DwElement){ text, text + 1, length, tag_end + 1, content_end, content_end + length + 3 };
  return TRUE;
}

gboolean
dw_element_parse_last (DwElement *self, const char *text, const char *limit)
{
  const char *name = limit - 1;
  gsize length;

  if (limit == text || *name != '>')
    return FALSE;
  while (name > text && strchr (NAME_CHARS, name[-1]) != NULL)
    name--;
  if (name - text < 2 || name[-1] != '/' || name[-2] != '<')
    return FALSE;

  length = (gsize) (limit - 1 - name);
  for (const char *at = name - 2; at > text; at--)
    if (at[-1] == '\n' && measure_tag (at) == length && strncmp (at + 1, name, length) == 0)
      return dw_element_parse (self, at, limit) && self->end == limit;
  return FALSE;
}

static DwWrapperKind
classify_name (const char *name, gsize length)
{
  if (!is_compound (name, length))
    return is_among (name, length, " notification reminder system ") ? DW_WRAPPER_POSSIBLE
                                                                     : DW_WRAPPER_NONE;
  if (measure_word (name) == 4 && is_among (name, 4, " user ") &&
      is_among (name + 5, length - 5, TYPED_WORDS))
    return DW_WRAPPER_ENVELOPE;
  if (name_has (name, length, NOTICE_WORDS))
    return DW_WRAPPER_NOTICE;
  return name_has (name, length, CONTEXT_WORDS) ? DW_WRAPPER_CONTEXT : DW_WRAPPER_POSSIBLE;
}

/* Web components and XML documents can have compound names too. */
static gboolean
has_markup_attribute (const DwElement *self)
{
  static const char *const marks[] = { " xmlns", " class", " style=", " slot=", " v-",
                                       " :",     " @",     " *ng",    " [",     " (" };

  for (guint i = 0; i < G_N_ELEMENTS (marks); i++)
    {
      const char *mark = find (self->name, self->content, marks[i]);
      const char *quote = find (self->name, self->content, "\"");

      /* Punctuation after a quotation mark may be part of a value. */
      if (mark != NULL && (g_ascii_isalpha (marks[i][1]) || quote == NULL || mark < quote))
        return TRUE;
    }
  return FALSE;
}

gboolean
dw_element_names_setting (const DwElement *self)
{
  return name_has (self->name, self->name_length, SETTING_WORDS) ||
         name_has (self->name, self->name_length, CONTEXT_WORDS);
}

DwWrapperKind
dw_element_classify (const DwElement *self)
{
  DwWrapperKind kind = classify_name (self->name, self->name_length);
  const char *content = self->content + strspn (self->content, " \t\r\n");
  gboolean is_tree = content < self->content_end && *content == '<';

  if (has_markup_attribute (self))
    return DW_WRAPPER_NONE;
  if (kind == DW_WRAPPER_POSSIBLE && is_tree && !dw_element_names_setting (self) &&
      !name_has (self->name, self->name_length, EVENT_WORDS))
    return DW_WRAPPER_NONE;
  return kind;
}

gboolean
dw_wrapper_opens (const char *text)
{
  gsize length = measure_tag (text);

  return (length > 0 && is_compound (text + 1, length)) ||
         dw_wrapper_skip_system_note (text) != NULL;
}

/* The bracket that matches the one at @text, or NULL. */
static const char *
find_closing_bracket (const char *text)
{
  guint depth = 0;

  for (const char *at = text; (at = strpbrk (at, "[]")) != NULL; at++)
    if (*at == '[')
      depth++;
    else if (--depth == 0)
      return at;
  return NULL;
}

const char *
dw_wrapper_skip_system_note (const char *text)
{
  const char *after;
  const char *closing;

  if (!g_str_has_prefix (text, "[System") && !g_str_has_prefix (text, "[SYSTEM"))
    return NULL;

  after = text + strlen ("[System");
  if (*after == ' ' && is_among (after + 1, measure_word (after + 1), NOTE_WORDS))
    after += 1 + measure_word (after + 1);

  /* A bare label stands for the whole message, unless it is the first of a log's. */
  if (*after == ']')
    return strstr (after, "\n[") == NULL ? after + strlen (after) : NULL;

  closing = *after == ':' ? find_closing_bracket (text) : NULL;
  return closing != NULL ? closing + 1 : NULL;
}

gboolean
dw_wrapper_is_aside (const char *text, const char *limit)
{
  const char *second;

  if (text[0] != '[' || !g_ascii_isupper (text[1]) || find_closing_bracket (text) != limit - 1)
    return FALSE;

  /* Neither a list, nor a stand-in for an attachment, as "[Pasted text #1]" is. */
  second = text + 1 + measure_word (text + 1);
  second += *second == ':' && g_ascii_isupper (second[-1]);
  return *second == ' ' && g_ascii_isalpha (second[1]) && find (text, limit, " #") == NULL &&
         find (second + 1, limit, " ") != NULL;
}

static void
append_unescaped (GString *out, const char *text, const char *limit)
{
  static const char *const entities[] = { "&lt;", "&gt;", "&amp;", "&quot;", "&apos;" };

  while (text < limit)
    {
      guint i = *text == '&' ? 0 : G_N_ELEMENTS (entities);

      while (i < G_N_ELEMENTS (entities) && strncmp (text, entities[i], strlen (entities[i])) != 0)
        i++;
      g_string_append_c (out, i < G_N_ELEMENTS (entities) ? "<>&\"'"[i] : *text);
      text += i < G_N_ELEMENTS (entities) ? strlen (entities[i]) : 1;
    }
}

char *
dw_wrapper_dup_unescaped (const char *text, gssize length)
{
  GString *out = g_string_new (NULL);

  append_unescaped (out, text, text + (length >= 0 ? (gsize) length : strlen (text)));
  return g_string_free (out, FALSE);
}

static void
end_line (GString *out)
{
  if (out->len > 0 && out->str[out->len - 1] != '\n')
    g_string_append_c (out, '\n');
}

static void
append_plain (GString *out, const char *text, const char *limit, guint depth)
{
  gboolean has_elements = depth < MAX_DEPTH;

  while (text < limit)
    {
      const char *start = text + strspn (text, " \t");
      const char *next;
      DwElement element;

      if (has_elements && dw_element_parse (&element, start, limit))
        {
          end_line (out);
          append_plain (out, element.content + strspn (element.content, "\r\n"),
                        element.content_end, depth + 1);
          end_line (out);
          text = element.end + (*element.end == '\n');
          continue;
        }

      /* Looking for the end of each of many unclosed tags would take quadratic time. */
      has_elements = has_elements && measure_tag (start) == 0;
      next = find (text, limit, "\n");
      next = next != NULL ? next + 1 : limit;
      if (depth > 0)
        append_unescaped (out, text, next);
      else
        g_string_append_len (out, text, next - text);
      text = next;
    }
}

char *
dw_wrapper_dup_plain (const char *text)
{
  GString *out = g_string_new (NULL);

  append_plain (out, text, text + strlen (text), 0);
  return g_strstrip (g_string_free (out, FALSE));
}
