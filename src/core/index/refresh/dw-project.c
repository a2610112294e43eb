#include "index/refresh/dw-project-private.h"

#include "os/dw-paths.h"

#include <string.h>

/* A worktree's ".git" is a file that says "gitdir: REPOSITORY/.git/worktrees/NAME". */
static char *
follow_worktree (const char *folder, const char *link)
{
  g_autofree char *text = NULL;
  g_autofree char *target = NULL;
  const char *end;

  if (!g_file_get_contents (link, &text, NULL, NULL) || !g_str_has_prefix (text, "gitdir:"))
    return g_strdup (folder);

  target = g_canonicalize_filename (g_strstrip (text + strlen ("gitdir:")), folder);
  end = strstr (target, "/.git/worktrees/");
  if (end == NULL)
    end = g_strrstr (target, "/worktrees/");
  return end != NULL ? g_strndup (target, (gsize) (end - target)) : g_strdup (folder);
}

static char *
find_repository (const char *cwd)
{
  g_autofree char *folder = g_strdup (cwd);

  /* A home folder that is a repository of dotfiles is not the project of all that is in it. */
  while (*folder != '\0' && g_strcmp0 (folder, dw_paths_get_home ()) != 0)
    {
      g_autofree char *git = g_build_filename (folder, ".git", NULL);

      if (g_file_test (git, G_FILE_TEST_IS_DIR))
        return g_steal_pointer (&folder);
      if (g_file_test (git, G_FILE_TEST_IS_REGULAR))
        return follow_worktree (folder, git);
      *strrchr (folder, '/') = '\0';
    }
  return NULL;
}

/* Worktrees are soon deleted, but many lie in "REPOSITORY/.TOOL/worktrees/NAME" or
 * "REPOSITORY/.worktrees/NAME". */
static char *
guess_repository (const char *cwd)
{
  for (const char *dot = strstr (cwd, "/."); dot != NULL; dot = strstr (dot + 1, "/."))
    {
      const char *next = strchr (dot + 1, '/');
      g_autofree char *above = g_strndup (cwd, (gsize) (dot - cwd));
      gboolean is_home = g_regex_match_simple ("^(/root|/(home|Users)/[^/]+)?$", above, 0, 0) ||
                         g_strcmp0 (above, dw_paths_get_home ()) == 0;

      if (next != NULL && !is_home &&
          (g_str_has_prefix (dot, "/.worktrees/") || g_str_has_prefix (next, "/worktrees/")))
        return g_steal_pointer (&above);
    }
  return NULL;
}

/* A program that runs agents may keep worktrees in a place of its own. */
static char *
match_known_worktrees (const DwContext *context, const char *cwd)
{
  for (guint i = 0; i < context->agents->len; i++)
    DW_JSON_FOREACH (pattern,
                     dw_json_get (((DwAgent *) context->agents->pdata[i])->descriptor, "worktrees"))
      {
        g_autoptr (GRegex) regex =
            pattern->type == DW_JSON_STRING ? g_regex_new (pattern->string, 0, 0, NULL) : NULL;
        g_autoptr (GMatchInfo) match = NULL;

        if (regex != NULL && g_regex_match (regex, cwd, 0, &match))
          return g_match_info_fetch (match, 1);
      }
  return NULL;
}

char *
dw_project_find (const DwContext *context, const char *cwd, gboolean is_local)
{
  char *project;

  if (cwd == NULL)
    return NULL;

  project = is_local && *cwd == '/' ? find_repository (cwd) : NULL;
  if (project == NULL)
    project = match_known_worktrees (context, cwd);
  if (project == NULL)
    project = guess_repository (cwd);
  return project != NULL ? project : g_strdup (cwd);
}
