/* Finds the line of an indented JSON record that a finding is about. */
#pragma once

#include <glib.h>

G_BEGIN_DECLS

/* The line, from 0, of @key in the object that @bucket names. If @key is empty or absent, it is the
 * line that opens that object or names its kind; else -1. @text has one member to a line, and two
 * spaces to a level. */
int dw_record_find_mark (const char *text, const char *bucket, const char *key);

G_END_DECLS
