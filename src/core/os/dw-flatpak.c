#include "os/dw-flatpak.h"

/* Flatpak points these into the sandbox. It keeps the host's value of the first four, if there was
 * one, under a name that starts with "HOST_". */
static const char *const replaced[] = {
  "XDG_CACHE_HOME", "XDG_CONFIG_HOME",          "XDG_DATA_HOME",
  "XDG_STATE_HOME", "DBUS_SESSION_BUS_ADDRESS", "LD_LIBRARY_PATH",
};

gboolean
dw_flatpak_is_inside (void)
{
  return g_getenv ("FLATPAK_ID") != NULL;
}

GStrv
dw_flatpak_dup_host_environment (void)
{
  GStrv environment = g_get_environ ();

  if (!dw_flatpak_is_inside ())
    return environment;

  for (gsize i = 0; i < G_N_ELEMENTS (replaced); i++)
    {
      g_autofree char *saved = g_strconcat ("HOST_", replaced[i], NULL);
      const char *value = g_getenv (saved);

      environment = value != NULL ? g_environ_setenv (environment, replaced[i], value, TRUE)
                                  : g_environ_unsetenv (environment, replaced[i]);
    }
  return environment;
}
