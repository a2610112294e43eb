#pragma once

#include <glib.h>

G_BEGIN_DECLS

/* Agents cut text in the middle of a character. This copies JSON text with U+FFFD in place of
 * invalid UTF-8 and of escaped surrogates that have no partner. */
char *dw_json_mend (const char *text, gsize length);

G_END_DECLS
