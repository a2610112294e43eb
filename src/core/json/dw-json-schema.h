/* Validates settings against a JSON Schema.
 *
 * It knows the keywords "type", "enum", "exclusiveMinimum", "items", "properties",
 * "additionalProperties" and "required", and a "$ref" that stands alone and points into the same
 * document.
 */
#pragma once

#include "json/dw-json.h"

G_BEGIN_DECLS

typedef struct
{
  const DwJson *document; /* The schema file. */
  const char *pointer;    /* Which schema in it, such as "#/$defs/settings"; NULL for the whole. */
  const char *file;       /* Where the value is from, for messages. */
  const char *place;      /* Its dotted path in that file; NULL for the top. */
  GPtrArray *warnings;    /* Receives allocated sentences. */
} DwValidation;

/* Returns a copy of @value without its unknown and repeated keys, each of which is a warning. So
 * is a string outside its "enum" or a number that is too small. A wrong type or a missing required
 * key is G_IO_ERROR_INVALID_DATA. */
DwJson *dw_json_validate (const DwJson *value, const DwValidation *validation, GError **error);

/* Which of @candidates @word is most likely a misspelling of. NULL only if there are none. */
const char *dw_find_nearest_word (const char *word, const GPtrArray *candidates);

G_END_DECLS
