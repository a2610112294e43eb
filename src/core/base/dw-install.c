#include "base/dw-install.h"

#include <glib/gi18n.h>
#include <limits.h>
#include <locale.h>
#include <stdlib.h>

#ifdef __APPLE__
#include <mach-o/dyld.h>
#endif

static char *
program_folder (void)
{
  char link[PATH_MAX] = "/proc/self/exe";
  char path[PATH_MAX];

#ifdef __APPLE__
  uint32_t size = sizeof link;

  _NSGetExecutablePath (link, &size);
#endif

  return realpath (link, path) != NULL ? g_path_get_dirname (path) : g_strdup (DW_BINDIR);
}

static char *
find_near_program (const char *const *folders, const char *name)
{
  g_autofree char *here = program_folder ();

  for (; *folders != NULL; folders++)
    {
      g_autofree char *relative = g_build_filename (*folders, name, NULL);
      g_autofree char *path = g_canonicalize_filename (relative, here);

      if (g_file_test (path, G_FILE_TEST_EXISTS))
        return g_steal_pointer (&path);
    }
  return NULL;
}

char *
dw_install_find_program (const char *name)
{
  /* Test programs lie one folder below the others. */
  static const char *const folders[] = { ".", "..", DW_BINDIR, NULL };

  return find_near_program (folders, name);
}

char *
dw_install_find_data (const char *name)
{
  static const char *const folders[] = { "share", "../share", "../Resources/share", DW_DATADIR,
                                         NULL };

  return find_near_program (folders, name);
}

void
dw_install_init_locale (void)
{
  g_autofree char *catalogs = dw_install_find_data ("locale");

  (void) setlocale (LC_ALL, "");
  if (catalogs != NULL)
    bindtextdomain (GETTEXT_PACKAGE, catalogs);
  bind_textdomain_codeset (GETTEXT_PACKAGE, "UTF-8");
  textdomain (GETTEXT_PACKAGE);
}
