/* Text for people is in their language. Text that is stored, or that programs read, never is. */
#pragma once

#include <glib.h>

G_BEGIN_DECLS

/* Sets the locale and the translation domain. A program that translates calls it at its start. */
void dw_locale_init (void);

/* From now on, no thread translates. Call it before there is a second thread. */
void dw_locale_stop_translating (void);

/* Until the block ends, this thread's messages, numbers and dates are as in the C locale. That
 * includes the errors of libraries. */
#define DW_UNTRANSLATED_BLOCK G_GNUC_UNUSED g_auto (DwLocale) outer = dw_locale_use_untranslated ()

/* Undoes that for an inner block, such as a callback that shows progress. */
#define DW_TRANSLATED_BLOCK G_GNUC_UNUSED g_auto (DwLocale) outer = dw_locale_use_translated ()

typedef gpointer DwLocale;

/* These return what the thread used before, for dw_locale_restore(). */
DwLocale dw_locale_use_untranslated (void);
DwLocale dw_locale_use_translated (void);
void dw_locale_restore (DwLocale locale);

G_DEFINE_AUTO_CLEANUP_FREE_FUNC (DwLocale, dw_locale_restore, NULL)

G_END_DECLS
