#include "readers/aider/dw-aider-markdown.h"

#include "base/dw-text.h"
#include "os/dw-system.h"
#include "json/dw-json-writer.h"

#include <string.h>

#define HEADER "# aider chat started at "
#define TIME_SHAPE "0000-00-00 00:00:00"
#define INPUT_MARK "####"
#define OUTPUT_MARK ">"
#define LINE_BREAK "  "
#define EDITOR_LABEL "Editor model: "

typedef struct
{
  char **lines;
  gboolean is_strict; /* The trailing spaces are still there. */
  GArray *blocks;
} Splitter;

static gboolean
is_header (const char *history, const char *at, const char *end)
{
  const char *time = at + strlen (HEADER);
  gboolean follows_mark = at - history == 3 && memcmp (history, DW_BYTE_ORDER_MARK, 3) == 0;

  if ((at > history && at[-1] != '\n' && !follows_mark) ||
      (gsize) (end - time) < strlen (TIME_SHAPE))
    return FALSE;

  for (const char *shape = TIME_SHAPE; *shape != '\0'; shape++, time++)
    if (*shape == '0' ? !g_ascii_isdigit (*time) : *time != *shape)
      return FALSE;
  return TRUE;
}

GArray *
dw_aider_split_runs (const char *history, gsize length)
{
  GArray *runs = g_array_new (FALSE, FALSE, sizeof (DwAiderRun));
  const char *end = history + length;
  const char *at = history;
  DwAiderRun run = { .text = history };

  while ((at = dw_memory_find (at, (gsize) (end - at), HEADER)) != NULL)
    {
      if (is_header (history, at, end))
        {
          run.length = (gsize) (at - run.text);
          g_array_append_val (runs, run);
          memcpy (run.started, at + strlen (HEADER), strlen (TIME_SHAPE));
          run.header_length = strlen (HEADER TIME_SHAPE);
          run.text = at + run.header_length;
        }
      at += strlen (HEADER);
    }

  run.length = (gsize) (end - run.text);
  g_array_append_val (runs, run);
  return runs;
}

static gboolean
has_mark (const char *line, const char *mark)
{
  return g_str_has_prefix (line, mark) &&
         (line[strlen (mark)] == ' ' || line[strlen (mark)] == '\0');
}

static gboolean
is_marked (const char *line)
{
  return has_mark (line, INPUT_MARK) || has_mark (line, OUTPUT_MARK);
}

static gboolean
is_own (const Splitter *self, const char *line, const char *mark)
{
  return line != NULL && has_mark (line, mark) &&
         (!self->is_strict || g_str_has_suffix (line, LINE_BREAK));
}

static guint
measure_input (const Splitter *self, char **at)
{
  guint length = 0;

  while (is_own (self, at[length], INPUT_MARK))
    length++;
  return length;
}

/* Aider trims a message before it adds the two spaces. */
static gboolean
ends_message (const char *line)
{
  gsize length = strlen (line);

  return length > 2 && g_str_has_suffix (line, LINE_BREAK) && line[length - 3] != ' ';
}

/* A message of several lines has the mark on its first and the spaces on its last, and between
 * them anything, as a test run prints it. A reply follows a blank line and can quote, so there a
 * message cannot have marks or blank lines inside. */
static guint
measure_output (const Splitter *self, char **at)
{
  gboolean may_be_reply = !self->is_strict || at == self->lines || *at[-1] == '\0';

  if (!has_mark (*at, OUTPUT_MARK))
    return 0;
  if (g_str_has_prefix (*at, "> Tokens: ") && at[1] != NULL && g_str_has_prefix (at[1], "Cost: "))
    return 2;
  if (is_own (self, *at, OUTPUT_MARK))
    return 1;

  for (guint i = 1; at[i] != NULL && !is_own (self, at[i], INPUT_MARK); i++)
    {
      if (may_be_reply && (is_marked (at[i]) || *at[i] == '\0'))
        break;
      if (ends_message (at[i]))
        return i + 1;
    }
  return 0;
}

static guint
measure_reply (const Splitter *self, char **at)
{
  guint length = 1;

  /* Aider writes a blank line after a reply, so only there can a longer message begin. */
  while (at[length] != NULL && !is_own (self, at[length], INPUT_MARK) &&
         !is_own (self, at[length], OUTPUT_MARK) &&
         (*at[length - 1] != '\0' || measure_output (self, at + length) == 0))
    length++;
  return length;
}

static void
add_block (Splitter *self, DwAiderKind kind, char **lines, guint length)
{
  GString *text = g_string_new (NULL);
  DwAiderBlock block = { kind, NULL };

  for (guint i = 0; i < length; i++)
    {
      const char *line = lines[i];

      if (kind == DW_AIDER_INPUT || (kind == DW_AIDER_OUTPUT && i == 0))
        {
          line += strlen (kind == DW_AIDER_INPUT ? INPUT_MARK : OUTPUT_MARK);
          line += *line == ' ';
        }
      if (text->len > 0)
        g_string_append_c (text, '\n');
      g_string_append (text, line);
      if (kind == DW_AIDER_INPUT && g_str_has_suffix (line, LINE_BREAK))
        g_string_truncate (text, text->len - strlen (LINE_BREAK));
    }

  block.text = g_strchomp (g_string_free (text, FALSE));
  if (*block.text != '\0')
    g_array_append_val (self->blocks, block);
  else
    g_free (block.text);
}

static void
block_clear (gpointer block)
{
  g_free (((DwAiderBlock *) block)->text);
}

/* g_strsplit() is quadratic under AddressSanitizer, which measures the text for every search. */
static char **
split_lines (char *text)
{
  GPtrArray *lines = g_ptr_array_new ();

  g_ptr_array_add (lines, text);
  for (; *text != '\0'; text++)
    if (*text == '\n')
      {
        *text = '\0';
        g_ptr_array_add (lines, text + 1);
      }
  g_ptr_array_add (lines, NULL);
  return (char **) g_ptr_array_free (lines, FALSE);
}

GArray *
dw_aider_split_blocks (const char *run)
{
  g_autofree char *text = g_strdup (run);
  g_autofree char **lines = split_lines (text);
  Splitter self = { lines, FALSE, g_array_new (FALSE, FALSE, sizeof (DwAiderBlock)) };
  guint length = 0;

  g_array_set_clear_func (self.blocks, block_clear);
  for (char **at = lines; *at != NULL && !self.is_strict; at++)
    self.is_strict = has_mark (*at, INPUT_MARK) && g_str_has_suffix (*at, LINE_BREAK);

  for (char **at = lines; *at != NULL; at += length)
    {
      DwAiderKind kind = DW_AIDER_INPUT;

      length = measure_input (&self, at);
      if (length == 0)
        {
          length = measure_output (&self, at);
          kind = length > 0 ? DW_AIDER_OUTPUT : DW_AIDER_REPLY;
        }
      if (length == 0)
        length = measure_reply (&self, at);
      add_block (&self, kind, at, length);
    }
  return self.blocks;
}

/* Blocks as records */

static const char *
skip_prefix (const char *text, const char *prefix)
{
  return g_str_has_prefix (text, prefix) ? text + strlen (prefix) : NULL;
}

static void
append_text (GString *out, const char *key, const char *text, gssize length)
{
  dw_json_append_key (out, key);
  dw_json_append_string (out, text, length);
}

/* Some builds put a lightning sign after a model that caches. */
static void
append_word (GString *out, const char *key, const char *text)
{
  gssize length = 0;

  while (text != NULL && g_ascii_isgraph (text[length]) && text[length] != ',')
    length++;
  if (length > 0)
    append_text (out, key, text, length);
}

static const char *
find_model (const char *text)
{
  static const char *const labels[] = { "Main model: ", "Model: ", "Models: " };

  for (gsize i = 0; i < G_N_ELEMENTS (labels); i++)
    if (g_str_has_prefix (text, labels[i]))
      return text + strlen (labels[i]);
  return NULL;
}

char *
dw_aider_describe_banner (const DwAiderBlock *blocks, guint length)
{
  const char *version = NULL;
  const char *model = NULL;
  const char *editor = NULL;
  gboolean names_repository = FALSE;
  GString *out;

  for (guint i = 0; i < length; i++)
    {
      version = version != NULL ? version : skip_prefix (blocks[i].text, "Aider v");
      model = model != NULL ? model : find_model (blocks[i].text);
      editor = editor != NULL ? editor : skip_prefix (blocks[i].text, EDITOR_LABEL);
      names_repository |= g_str_has_prefix (blocks[i].text, "Git repo: ");
    }
  if (model == NULL && !names_repository)
    return NULL;

  out = g_string_new ("{\"type\":\"banner\"");
  append_word (out, "version", version);
  append_word (out, "model", model);
  append_word (out, "editor_model", editor);
  return g_string_free (g_string_append_c (out, '}'), FALSE);
}

/* The number before @label, such as "376", "1,204", "2.1k" or "$0.06". */
static void
append_figure (GString *out, const char *key, const char *text, const char *label)
{
  const char *end = strstr (text, label);
  const char *start = end;
  g_autoptr (GString) digits = g_string_new (NULL);

  while (start != NULL && start > text && strchr ("0123456789.,k", start[-1]) != NULL)
    start--;
  if (start == end || !g_ascii_isdigit (*start))
    return;

  g_string_append_len (digits, start, end - start);
  g_string_replace (digits, ",", "", 0);
  g_string_replace (digits, "k", "e3", 0);
  dw_json_append_key (out, key);
  dw_json_append_double (out, g_ascii_strtod (digits->str, NULL));
}

/* Early builds wrote "1204 prompt tokens, 376 completion tokens, $0.01 cost". */
static gboolean
append_usage (GString *out, const char *text)
{
  gboolean is_early = g_ascii_isdigit (*text) && strstr (text, " prompt tokens, ") != NULL;
  g_autofree char *report = NULL;

  if (!is_early && !g_str_has_prefix (text, "Tokens: "))
    return FALSE;

  report = g_strndup (text, 512);
  append_figure (out, "sent", report, is_early ? " prompt tokens" : " sent");
  append_figure (out, "received", report, is_early ? " completion tokens" : " received");
  append_figure (out, "cache_write", report, " cache write");
  append_figure (out, "cache_hit", report, " cache hit");
  if (is_early)
    append_figure (out, "cost", report, " cost");
  else
    append_figure (out, "cost", report,
                   strstr (report, " request,") != NULL ? " request" : " message");
  return TRUE;
}

static const char *
append_output (GString *out, const char *text)
{
  const char *path = skip_prefix (text, "Applied edit to ");
  const char *command = skip_prefix (text, "Running ");

  if (path != NULL || command != NULL)
    {
      g_string_append (out, ",\"input\":{");
      append_text (out, path != NULL ? "path" : "command", path != NULL ? path : command, -1);
      g_string_append_c (out, '}');
      return path != NULL ? "edit" : "shell";
    }

  if (g_str_has_prefix (text, "litellm.") || g_str_has_prefix (text, "Unexpected error: "))
    return "error";

  append_word (out, "model", find_model (text));
  append_word (out, "editor_model", skip_prefix (text, EDITOR_LABEL));
  return find_model (text) != NULL || g_str_has_prefix (text, EDITOR_LABEL) ? "model" : "output";
}

/* What follows /ask, /code or /architect, or a start of one that no other command has. */
static const char *
find_question (const char *text)
{
  static const char *const commands[][2] = {
    { "/as", "/ask" },
    { "/cod", "/code" },
    { "/ar", "/architect" },
  };
  gsize length = strcspn (text, " \n");
  const char *rest = text + length + strspn (text + length, " \n");

  for (gsize i = 0; i < G_N_ELEMENTS (commands) && *rest != '\0'; i++)
    if (g_str_has_prefix (text, commands[i][0]) && strncmp (text, commands[i][1], length) == 0)
      return rest;
  return NULL;
}

/* After "all" or "skip", Aider answers its further questions itself, and logs that as input. */
static gboolean
is_own_answer (const char *text)
{
  return strchr (text, '\n') == NULL && strstr (text, " (Y)es/(N)o") != NULL &&
         (g_str_has_suffix (text, "]: all") || g_str_has_suffix (text, "]: skip"));
}

static const char *
get_input_type (const char *text)
{
  if (is_own_answer (text) || g_str_has_prefix (text, "# Fix any errors below") ||
      g_str_equal (text, "<blank>") ||
      (g_str_has_prefix (text, "# Question: ") && strstr (text, "\n# Relevant docs:") != NULL))
    return "follow_up";
  return *text == '/' || *text == '!' ? "command" : "prompt";
}

char *
dw_aider_describe (const DwAiderBlock *block)
{
  GString *out = g_string_new ("{");
  const char *question = block->kind == DW_AIDER_INPUT ? find_question (block->text) : NULL;
  const char *type = "reply";

  append_text (out, "text", question != NULL ? question : block->text, -1);
  if (block->kind == DW_AIDER_INPUT)
    type = question != NULL ? "question" : get_input_type (block->text);
  else if (block->kind == DW_AIDER_OUTPUT)
    type = append_usage (out, block->text) ? "usage" : append_output (out, block->text);

  append_text (out, "type", type, -1);
  return g_string_free (g_string_append_c (out, '}'), FALSE);
}
