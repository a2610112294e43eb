/* Finds any number of strings in one walk over a text, by Aho and Corasick's method. */
#pragma once

#include "secrets/dw-span.h"

G_BEGIN_DECLS

typedef struct DwStringSet DwStringSet;

DwStringSet *dw_string_set_new (void);
void dw_string_set_free (DwStringSet *self);

/* With @is_word, it is not found next to a letter or a digit. */
void dw_string_set_add (DwStringSet *self, const char *string, gboolean is_word);

/* Appends a DwSpan for the longest string that ends at each place. The first call after an addition
 * takes time for the whole set. */
void dw_string_set_find (DwStringSet *self, const char *text, GArray *spans);

G_END_DECLS
