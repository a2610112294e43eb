#include "base/dw-glob.h"

#include <string.h>

#define ANY_FOLDERS "**/"

typedef struct
{
  const char *start;
  const char *end;
  gboolean is_folder; /* The path is a prefix, which a longer path may complete. */
} Match;

static gboolean match_rest (const char *glob, const char *path, Match *match);

static gboolean
match_folders (const char *glob, const char *path, Match *match)
{
  while (!match->is_folder && !match_rest (glob, path, match))
    {
      path = strchr (path, '/');
      if (path == NULL)
        return FALSE;
      path++;
    }
  return TRUE;
}

static gboolean
match_star (const char *glob, const char *path, Match *match)
{
  for (; !match_rest (glob, path, match); path++)
    if (*path == '\0' || *path == '/')
      return FALSE;
  return TRUE;
}

static gboolean
match_rest (const char *glob, const char *path, Match *match)
{
  for (;; glob++)
    {
      if (*glob == '{')
        match->start = path;
      else if (*glob == '}')
        match->end = path;
      else if (*glob == '*' && g_str_has_prefix (glob, ANY_FOLDERS))
        return match_folders (glob + strlen (ANY_FOLDERS), path, match);
      else if (*glob == '*')
        return match_star (glob + 1, path, match);
      else if (*path == '\0')
        return *glob == (match->is_folder ? '/' : '\0');
      else if (*glob == *path || (*glob == '?' && *path != '/'))
        path++;
      else
        return FALSE;
    }
}

gboolean
dw_glob_match (const char *glob, const char *path, char **marked)
{
  Match match = { path, path + strlen (path), FALSE };

  if (!match_rest (glob, path, &match))
    return FALSE;

  if (marked != NULL)
    *marked = g_strndup (match.start, (gsize) MAX (match.end - match.start, 0));
  return TRUE;
}

gboolean
dw_glob_enters (const char *glob, const char *folder)
{
  Match match = { .is_folder = TRUE };

  return match_rest (glob, folder, &match);
}

char *
dw_glob_to_regex (const char *glob)
{
  GString *regex = g_string_new ("/");

  for (; *glob != '\0'; glob++)
    {
      if (g_str_has_prefix (glob, ANY_FOLDERS))
        {
          g_string_append (regex, "(?:[^/]+/)*");
          glob += strlen (ANY_FOLDERS) - 1;
        }
      else if (*glob == '*' || *glob == '?')
        g_string_append (regex, *glob == '*' ? "[^/]*" : "[^/]");
      else if (strchr (".+()[]^$|\\", *glob) != NULL)
        g_string_append_printf (regex, "\\%c", *glob);
      else if (*glob != '{' && *glob != '}')
        g_string_append_c (regex, *glob);
    }
  g_string_append_c (regex, '$');
  return g_string_free (regex, FALSE);
}
