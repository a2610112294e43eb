/* Patterns for paths below a store's root.
 *
 * "?" is one byte and "*" any run of bytes, within one name. Two stars as a whole name are any
 * number of folders. One pair of braces captures a part of the path, and matches
 * nothing itself.
 */
#pragma once

#include <glib.h>

G_BEGIN_DECLS

/* @marked, if not NULL, receives the part in braces, or the whole path if there are none. */
gboolean dw_glob_match (const char *glob, const char *path, char **marked);

/* Whether a path below @folder could match. */
gboolean dw_glob_enters (const char *glob, const char *folder);

/* A regular expression that finds the same paths at the end of an absolute one. */
char *dw_glob_to_regex (const char *glob);

G_END_DECLS
