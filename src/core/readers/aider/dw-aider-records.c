#include "readers/aider/dw-aider-records.h"

#include "json/dw-json-writer.h"

#include <string.h>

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
  gboolean names_repository = FALSE;
  GString *out;

  for (guint i = 0; i < length; i++)
    {
      version = version != NULL ? version : skip_prefix (blocks[i].text, "Aider v");
      model = model != NULL ? model : find_model (blocks[i].text);
      names_repository |= g_str_has_prefix (blocks[i].text, "Git repo: ");
    }
  if (model == NULL && !names_repository)
    return NULL;

  out = g_string_new ("{\"type\":\"banner\"");
  append_word (out, "version", version);
  append_word (out, "model", model);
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
  return find_model (text) != NULL ? "model" : "output";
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

static const char *
get_input_type (const char *text)
{
  if (g_str_has_prefix (text, "# Fix any errors below") || g_str_equal (text, "<blank>") ||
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
