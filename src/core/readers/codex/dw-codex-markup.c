/* The marks that a model puts in a reply for Codex's apps, which do not show them. */
#include "readers/codex/dw-codex-private.h"
#include "readers/common/dw-reader-util.h"

#include <string.h>

/* Private-use characters around the ids of search results. */
#define CITATION_START "\xee\x88\x80"
#define CITATION_END "\xee\x88\x81"

/* A directive is a line such as ::code-comment{title="…" body="…"}. */
static gboolean
is_directive (const char *line)
{
  gsize length = g_str_has_prefix (line, "::") ? strspn (line + 2, G_CSET_a_2_z "-") : 0;

  return length > 0 && line[length + 2] == '{' && g_str_has_suffix (line, "}");
}

/* Most directives only press a button of the app. Some make a card, whose words are kept. */
static void
append_directive (GString *out, const char *line)
{
  static const char *const attributes[] = { "title=\"", "file=\"", "summary=\"", "body=\"" };

  for (gsize i = 0; i < G_N_ELEMENTS (attributes); i++)
    {
      const char *at = strstr (line, attributes[i]);

      if (at == NULL)
        continue;

      for (at += strlen (attributes[i]); *at != '"' && *at != '\0'; at++)
        {
          at += at[0] == '\\' && (at[1] == '"' || at[1] == '\\');
          g_string_append_c (out, *at);
        }
      g_string_append (out, "\n\n");
    }
}

static void
append_without_citations (GString *out, const char *line)
{
  const char *start, *end;

  while ((start = strstr (line, CITATION_START)) != NULL &&
         (end = strstr (start, CITATION_END)) != NULL)
    {
      g_string_append_len (out, line, start - line);
      line = end + strlen (CITATION_END);
    }
  g_string_append (out, line);
}

static gboolean
has_markup (const char *text)
{
  return strstr (text, "proposed_plan>") != NULL || strstr (text, "<oai-mem-citation>") != NULL ||
         strstr (text, "::") != NULL || strstr (text, CITATION_START) != NULL;
}

char *
dw_codex_dup_without_markup (const char *text)
{
  static const char *const fences[] = { "```", "~~~", NULL };
  g_auto (GStrv) lines = NULL;
  gboolean is_code = FALSE;
  gboolean is_citation = FALSE;
  GString *out;

  if (text == NULL || !has_markup (text))
    return g_strdup (text);

  out = g_string_new (NULL);
  lines = g_strsplit (text, "\n", -1);
  for (GStrv line = lines; *line != NULL; line++)
    {
      g_autofree char *bare = g_strchomp (g_strdup (*line));

      is_code ^= dw_reader_starts_with (bare, fences);
      if (is_code)
        g_string_append_c (g_string_append (out, *line), '\n');
      else if (is_citation || g_str_has_prefix (bare, "<oai-mem-citation>"))
        is_citation = !g_str_has_suffix (bare, "</oai-mem-citation>");
      else if (is_directive (bare))
        append_directive (out, bare);
      else if (!g_str_equal (bare, "<proposed_plan>") && !g_str_equal (bare, "</proposed_plan>"))
        {
          append_without_citations (out, *line);
          g_string_append_c (out, '\n');
        }
    }
  return g_strchomp (g_string_free (out, FALSE));
}
