/* What Codex and its apps wrap around a message in the user's role. */
#include "readers/codex/dw-codex-private.h"

#include "pass/dw-wrapper.h"
#include "readers/common/dw-injected.h"
#include "readers/common/dw-reader-util.h"

#include <string.h>

#define SPACE " \t\r\n"

/* Programs that drive Codex put this before a prompt. */
static const char *const preambles[] = { "system_instruction", NULL };

/* The answers to questions that Codex asked without waiting. */
static char *
dup_answers (const char *text)
{
  g_autofree char *json = dw_reader_dup_between (text, ">", "</");
  g_autoptr (DwJson) replies = json != NULL ? dw_json_parse (json, -1, NULL) : NULL;
  GString *answers = g_string_new (NULL);

  DW_JSON_FOREACH (reply, replies)
    dw_reader_join (answers, "\n", dw_json_string (reply, "answer"));
  return g_string_free (answers, answers->len == 0);
}

static char *
dup_input (const char *text)
{
  g_autofree char *input = dw_reader_dup_between (text, "<input>", "</input>");

  return input != NULL ? dw_wrapper_dup_unescaped (input, -1) : NULL;
}

static char *
dup_instructions (const char *text)
{
  g_autofree char *body = dw_reader_dup_between (text, "<instructions>", "</instructions>");

  return dw_wrapper_dup_plain (body != NULL ? body : text);
}

typedef struct
{
  const char *opening;
  DwCodexSender sender;
  char *(*dup_content) (const char *text); /* May return NULL. */
} Envelope;

static const Envelope envelopes[] = {
  { "<send_user_message_question_reply>", DW_CODEX_SENDER_PERSON, dup_answers },
  { "<realtime_delegation>", DW_CODEX_SENDER_VOICE, dup_input },
  { "<codex_delegation>", DW_CODEX_SENDER_THREAD, dup_input },
  { "<heartbeat>", DW_CODEX_SENDER_TIMER, dup_instructions },
};

static const Envelope *
find_envelope (const char *text)
{
  text += strspn (text, SPACE);
  for (gsize i = 0; i < G_N_ELEMENTS (envelopes); i++)
    if (g_str_has_prefix (text, envelopes[i].opening))
      return &envelopes[i];
  return NULL;
}

gboolean
dw_codex_has_envelope (const char *text)
{
  return find_envelope (text) != NULL;
}

/* An app puts open files, pages and the like first, under headings or in elements of their own, and
 * then a heading for the prompt. Returns what follows that, or NULL. */
static const char *
find_request (const char *text)
{
  static const char heading[] = "## My request";
  static const char *const endings[] = { ":", "for Codex:", NULL };
  const char *first = text + strspn (text, SPACE);

  if (*first != '#' && *first != '<')
    return NULL;

  for (const char *at = first; (at = strstr (at, heading)) != NULL; at++)
    if ((at == first || at[-1] == '\n') && dw_reader_starts_with (at + strlen (heading), endings))
      {
        at = strchr (at, ':') + 1;
        return at + strspn (at, SPACE);
      }
  return NULL;
}

/* What the person wrote beside a diff, a page or an earlier reply stands among the app's text. */
static void
append_comments (GString *typed, const char *context)
{
  static const char label[] = "\nComment:\n";
  g_autofree char *json =
      dw_reader_dup_between (context, "<response-annotations>\n", "</response-annotations>");
  g_autoptr (DwJson) annotations = json != NULL ? dw_json_parse (json, -1, NULL) : NULL;
  const char *at = strstr (context, " comments:\n");

  DW_JSON_FOREACH (annotation, annotations)
    dw_reader_join (typed, "\n\n", dw_json_string (annotation, "annotation"));

  while (at != NULL && (at = strstr (at, label)) != NULL)
    {
      const char *start = at + strlen (label);
      g_autofree char *comment = NULL;

      at = strstr (start, "\n\n#");
      comment = at != NULL ? g_strndup (start, (gsize) (at - start)) : g_strdup (start);
      dw_reader_join (typed, "\n\n", g_strstrip (comment));
    }
}

/* A scheduled run opens with a paragraph that names its automation. */
static const char *
skip_automation (const char *text, char **name)
{
  static const char label[] = "Automation: ";
  const char *line_end = text + strcspn (text, "\n");
  const char *end;

  if (!g_str_has_prefix (text, label) || !g_str_has_prefix (line_end, "\nAutomation ID: ") ||
      (end = strstr (text, "\n\n")) == NULL)
    return text;

  *name = g_strndup (text + strlen (label), (gsize) (line_end - text) - strlen (label));
  return end + strspn (end, SPACE);
}

/* The commands of Spec Kit are stored expanded: a fixed text, with what was typed near its top. */
static char *
dup_template_argument (const char *text)
{
  static const char opening[] = "## User Input\n\n```text\n";
  const char *start = text + strspn (text, SPACE);
  const char *end;

  if (!g_str_has_prefix (start, opening))
    return NULL;

  start += strlen (opening);
  end = strstr (start, "\n```");
  return end != NULL && end > start ? g_strndup (start, (gsize) (end - start)) : NULL;
}

void
dw_codex_message_init (DwCodexMessage *self, const char *whole)
{
  const char *text = dw_injected_peel (NULL, whole, preambles);
  const char *request = find_envelope (text) == NULL ? find_request (text) : NULL;
  const Envelope *envelope;
  g_autofree char *content = NULL;

  *self = (DwCodexMessage){ .text = g_string_new (NULL) };
  text = request != NULL ? request : skip_automation (text, &self->title);
  self->context = g_strndup (whole, (gsize) (text - whole));
  if (request != NULL)
    append_comments (self->text, self->context);

  if (self->title == NULL)
    self->title = dup_template_argument (text);

  envelope = find_envelope (text);
  content = envelope != NULL ? envelope->dup_content (text) : NULL;
  if (content != NULL)
    self->sender = envelope->sender;
  if (content != NULL || *text != '\0')
    dw_reader_join (self->text, "\n\n", content != NULL ? content : text);
}

void
dw_codex_message_clear (DwCodexMessage *self)
{
  g_free (self->context);
  g_free (self->title);
  if (self->text != NULL)
    g_string_free (self->text, TRUE);
}
