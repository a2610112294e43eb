#include "config/dw-home.h"

#include "os/dw-install.h"
#include "os/dw-paths.h"

#include <string.h>

DwHome *
dw_home_new (const char *path, const char *machine, const char *const *environment)
{
  DwHome *self = g_new0 (DwHome, 1);

  self->path = g_strdup (path);
  self->machine = g_strdup (machine);
  self->environment = environment != NULL ? g_strdupv ((GStrv) environment) : g_new0 (char *, 1);
  return self;
}

DwHome *
dw_home_new_local (void)
{
  g_auto (GStrv) environment = dw_flatpak_dup_host_environment ();
  DwHome *self = dw_home_new (dw_paths_get_home (), NULL, (const char *const *) environment);

  self->is_own = TRUE;
  return self;
}

void
dw_home_free (DwHome *self)
{
  g_free (self->path);
  g_free (self->machine);
  g_strfreev (self->environment);
  g_free (self);
}

/* Reads the name after a "$", and moves @at past it. */
static char *
take_name (const char **at)
{
  gboolean braced = **at == '{';
  const char *name = *at + braced;
  gsize length = strspn (name, G_CSET_A_2_Z G_CSET_a_2_z G_CSET_DIGITS "_");

  *at = name + length + (braced && name[length] == '}');
  return g_strndup (name, length);
}

char *
dw_home_expand (const DwHome *self, const char *pattern)
{
  g_autoptr (GString) path = g_string_new (NULL);

  while (*pattern != '\0')
    {
      g_autofree char *name = NULL;
      const char *value;

      if (*pattern++ != '$')
        {
          g_string_append_c (path, pattern[-1]);
          continue;
        }

      name = take_name (&pattern);
      value = g_str_equal (name, "HOME") ? self->path : g_environ_getenv (self->environment, name);
      if (*name == '\0')
        value = "$";
      if (value == NULL || *value == '\0')
        return NULL;
      g_string_append (path, value);
    }

  return dw_path_expand_home (path->str, self->path);
}
