/* Text for people is in their language. Text that is stored, or that programs read, never is. */
#pragma once

#include <glib.h>
#include <locale.h>

#ifdef __APPLE__
#include <xlocale.h>
#endif

G_BEGIN_DECLS

/* Sets the locale and the translation domain. Every program calls it first. */
void dw_locale_init (void);

/* From now on, no thread translates. Call it before there is a second thread. */
void dw_locale_stop_translating (void);

/* Until the block ends, this thread's messages, numbers and dates are as in the C locale. That
 * includes the errors of libraries. */
#define DW_UNTRANSLATED_BLOCK G_GNUC_UNUSED g_auto (DwLocale) outer = dw_locale_use_untranslated ()

/* Undoes that for an inner block, such as a callback that shows progress. */
#define DW_TRANSLATED_BLOCK G_GNUC_UNUSED g_auto (DwLocale) outer = uselocale (LC_GLOBAL_LOCALE)

typedef locale_t DwLocale;

/* Returns what the thread used before. */
DwLocale dw_locale_use_untranslated (void);

G_DEFINE_AUTO_CLEANUP_FREE_FUNC (DwLocale, uselocale, NULL)

G_END_DECLS
