/* Compact JSON text, for records that Driftwood makes from rows and other encodings. */
#pragma once

#include "json/dw-json.h"

G_BEGIN_DECLS

/* Appends @text in quotes, or null. @length may be -1. */
void dw_json_append_string (GString *out, const char *text, gssize length);

/* The same, as a new string. */
char *dw_json_quote (const char *text);

/* Appends `"key":`, after a comma unless an object was just opened. */
void dw_json_append_key (GString *out, const char *key);

/* Appends the shortest text that reads back as @number, or null if it is not finite. */
void dw_json_append_double (GString *out, double number);

void dw_json_append (GString *out, const DwJson *value);
char *dw_json_to_text (const DwJson *value);

/* Lays @over on @base, key by key; anything but an object replaces. Either may be NULL. */
DwJson *dw_json_merge (const DwJson *base, const DwJson *over);

G_END_DECLS
