#pragma once

#include <glib.h>

G_BEGIN_DECLS

#define DW_BYTE_ORDER_MARK "\xef\xbb\xbf"

/* Replaces the string in @field with a copy of @value, unless that is NULL or empty. */
void dw_text_update (char **field, const char *value);

/* The same, but only if @field has no string yet. */
void dw_text_fill (char **field, const char *value);

/* TRUE for NULL too. */
gboolean dw_text_is_blank (const char *text);

/* One line of at most @max_chars characters: white space is collapsed, terminal codes are gone,
 * and an ellipsis marks a cut. */
char *dw_text_to_line (const char *text, guint max_chars);

/* @text without escape sequences, and without control characters but for tab and newline. */
char *dw_text_strip_controls (const char *text);

/* Orders a GPtrArray of strings, or a GStrv, by bytes. */
int dw_text_compare_pointers (gconstpointer a, gconstpointer b);

/* The keys of a table of strings, sorted. */
GStrv dw_text_dup_sorted_keys (GHashTable *table);

/* A stable 64-bit hash. It is stored in the index, and is not cryptographic. */
guint64 dw_hash (gconstpointer data, gsize length, guint64 seed);

/* Another such hash, which is several times as fast on long data. */
guint64 dw_hash_bulk (gconstpointer data, gsize length, guint64 seed);

G_END_DECLS
