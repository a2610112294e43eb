/* A version is the first "digits.digits.digits" in a text. Every text may be NULL. */
#pragma once

#include <glib.h>

G_BEGIN_DECLS

/* Without leading zeros or a suffix: "v2026.08.11-abc" gives "2026.8.11". NULL if there is none. */
char *dw_version_find (const char *text);

/* The suffix of that version if it marks an unfinished build, such as "alpha.3"; else NULL. */
char *dw_version_find_prerelease (const char *text);

/* FALSE unless both texts have a version. */
gboolean dw_version_is_newer (const char *text, const char *than);

/* The version as one number that sorts, or 0 if @text has none. The first two parts stop at
 * 32767, and the last at 2^32 - 1. */
guint64 dw_version_pack (const char *text);

/* The first of its numbers, or -1 if @text has no version. */
gint64 dw_version_get_major (const char *text);

/* NULL for 0. */
char *dw_version_unpack (guint64 packed);

G_END_DECLS
