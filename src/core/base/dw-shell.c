#include "base/dw-shell.h"

#include <string.h>

#define PLAIN G_CSET_A_2_Z G_CSET_a_2_z G_CSET_DIGITS "_-./:@+,="

char *
dw_shell_quote (const char *word)
{
  GString *out;

  /* Zsh expands a leading "=". */
  if (word[0] != '\0' && word[0] != '=' && word[strspn (word, PLAIN)] == '\0')
    return g_strdup (word);

  out = g_string_new ("'");
  for (const char *at = word; *at != '\0'; at++)
    {
      if (*at == '\'' || *at == '\\')
        g_string_append_printf (out, "'\\%c'", *at);
      else
        g_string_append_c (out, *at);
    }
  return g_string_free (g_string_append_c (out, '\''), FALSE);
}

char *
dw_shell_join (const char *const *words)
{
  GString *out = g_string_new (NULL);

  for (; *words != NULL; words++)
    {
      g_autofree char *quoted = dw_shell_quote (*words);

      g_string_append_printf (out, "%s%s", out->len > 0 ? " " : "", quoted);
    }
  return g_string_free (out, FALSE);
}

gboolean
dw_shell_is_printable (const char *text)
{
  if (!g_utf8_validate (text, -1, NULL))
    return FALSE;

  for (; *text != '\0'; text = g_utf8_next_char (text))
    if (g_unichar_iscntrl (g_utf8_get_char (text)))
      return FALSE;
  return TRUE;
}
