/* A session that the store gives no title takes the first prompt that says something. */
#include "pass/dw-pass-private.h"
#include "pass/dw-wrapper.h"

#include <string.h>

/* Prompts may yet be rewound, so several are kept as candidates. */
#define MAX_PROMPT_TITLES 8

/* Greetings, nudges, and commands typed without their slash or into the wrong program. */
static const char *const fillers[] = {
  "clear", "cls", "continue", "exit",    "go",   "go on", "hello",  "help", "hey",
  "hi",    "ls",  "no",       "ok",      "okay", "q",     "quit",   "wq",   "resume",
  "y",     "yes", "test",     "testing", "ping", "n",     "thanks", NULL,
};

/* "/clera" or "/modle fast", but not "/etc/hosts" or "/tmp is full". */
static gboolean
is_command (const char *line)
{
  const char *end = line + 1;

  if (*line != '/' && *line != '\\')
    return FALSE;
  end += strspn (end, G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS "-_:");
  return *end == '\0' || (*end == ' ' && strchr (end + 1, ' ') == NULL);
}

static gboolean
says_something (const char *line)
{
  g_autofree char *words = NULL;

  if (is_command (line) || (*line == '[' && strchr (line, ']') == line + strlen (line) - 1))
    return FALSE;

  words = g_strstrip (g_strdelimit (g_ascii_strdown (line, -1), ".,:;!?", ' '));
  if (g_strv_contains (fillers, words))
    return FALSE;
  for (const char *at = words; *at != '\0'; at = g_utf8_next_char (at))
    if (g_unichar_isalpha (g_utf8_get_char (at)))
      return TRUE;
  return FALSE;
}

/* The request that follows elements on lines of their own, such as a pasted log. If there is none,
 * the text of the elements. */
static char *
dup_line (const char *text)
{
  const char *limit = text + strlen (text);
  const char *rest = text + strspn (text, " \t\r\n");
  g_autofree char *plain = NULL;
  DwElement element;

  while (dw_element_parse (&element, rest, limit) && strchr ("\r\n", *element.end) != NULL)
    rest = element.end + strspn (element.end, " \t\r\n");
  if (*rest == '\0' && strchr (text, '\n') != NULL)
    rest = plain = dw_wrapper_dup_plain (text);
  return dw_text_to_line (*rest != '\0' ? rest : text, DW_TITLE_MAX_CHARS);
}

void
dw_pass_set_prompt_title (DwPass *self, DwEventId event, const char *text)
{
  GArray *titles = self->prompt_titles;
  g_autofree char *line = NULL;
  guint position = 0;
  DwPromptTitle *title;

  while (position < titles->len && g_array_index (titles, DwPromptTitle, position).event != event)
    position++;
  if (position == MAX_PROMPT_TITLES || event == DW_EVENT_NONE)
    return;

  line = dup_line (text != NULL ? text : "");
  if (position == titles->len && position > 0 && !says_something (line))
    return;
  if (position == titles->len)
    g_array_append_val (titles, ((DwPromptTitle){ event }));

  title = &g_array_index (titles, DwPromptTitle, position);
  g_free (title->line);
  title->line = g_steal_pointer (&line);
}

static const char *
find_best_prompt (DwPass *self)
{
  const GArray *outline = self->reading->outline;
  const char *best = NULL;
  int best_rank = -1;

  for (guint i = 0; i < self->prompt_titles->len; i++)
    {
      const DwPromptTitle *title = &g_array_index (self->prompt_titles, DwPromptTitle, i);
      gboolean is_live =
          title->event < outline->len &&
          (g_array_index (outline, DwOutlineItem, title->event).flags & DW_EVENT_ABANDONED) == 0;
      int rank = 2 * says_something (title->line) + is_live;

      if (*title->line != '\0' && rank > best_rank)
        {
          best = title->line;
          best_rank = rank;
        }
    }
  return best;
}

void
dw_pass_choose_title (DwPass *self)
{
  DwSession *session = self->reading->session;
  g_autofree char *stored = g_steal_pointer (&session->title);
  const char *prompt = find_best_prompt (self);

  if (!dw_text_is_blank (stored))
    session->title = dw_text_to_line (stored, DW_TITLE_MAX_CHARS);

  /* Many agents store the start of the first message as the title, whatever that was. */
  if (session->title != NULL &&
      (dw_wrapper_opens (session->title) || (prompt != NULL && is_command (session->title))))
    g_clear_pointer (&session->title, g_free);
  dw_text_fill (&session->title, prompt);
}
