#include "os/dw-locale.h"

#include "os/dw-install.h"

#include <glib/gi18n.h>
#include <locale.h>

#ifdef __APPLE__
#include <xlocale.h>
#endif

#define LAST_ERRNO 133

/* NULL in a program that never translates, and uselocale() then changes nothing. */
static locale_t untranslated;

/* g_strerror() keeps the first wording that it gave for a code, and GLib's errors quote it. */
static void
fix_system_messages (void)
{
  DW_UNTRANSLATED_BLOCK;

  for (int code = 1; code <= LAST_ERRNO; code++)
    (void) g_strerror (code);
}

void
dw_locale_init (void)
{
  g_autofree char *catalogs = dw_install_find_data ("locale");

  (void) setlocale (LC_ALL, "");
  if (catalogs != NULL)
    bindtextdomain (GETTEXT_PACKAGE, catalogs);
  bind_textdomain_codeset (GETTEXT_PACKAGE, "UTF-8");
  textdomain (GETTEXT_PACKAGE);

  /* GLib decides at its first message whether it will ever translate. */
  (void) g_dgettext (GETTEXT_PACKAGE, "");

  untranslated = newlocale (LC_MESSAGES_MASK | LC_NUMERIC_MASK | LC_TIME_MASK, "C",
                            duplocale (LC_GLOBAL_LOCALE));
  fix_system_messages ();
}

void
dw_locale_stop_translating (void)
{
  (void) setlocale (LC_MESSAGES, "C");
  (void) setlocale (LC_NUMERIC, "C");
  (void) setlocale (LC_TIME, "C");
}

DwLocale
dw_locale_use_untranslated (void)
{
  return uselocale (untranslated);
}

DwLocale
dw_locale_use_translated (void)
{
  return uselocale (LC_GLOBAL_LOCALE);
}

void
dw_locale_restore (DwLocale locale)
{
  uselocale (locale);
}
