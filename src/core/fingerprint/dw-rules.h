/* What the "fingerprint" object of a descriptor says about buckets and keys.
 *
 * A bucket names the objects at one place in one kind of record: "user", "user.message" or
 * "event_msg.payload:token_count.info". docs/descriptor.md describes the rules.
 */
#pragma once

#include "json/dw-json.h"

G_BEGIN_DECLS

#define DW_MAX_BUCKET_DEPTH 64
#define DW_MAX_NAME_LENGTH 120

/* Stands for any key or kind that is data rather than format. */
#define DW_DATA_NAME "*"

/* Stands for the kind of a record that names none. */
#define DW_MISSING_KIND "<missing-type>"

/* Whether a key or a kind is a path, an id or the like. */
gboolean dw_rules_is_data (const char *name, gsize length);
gboolean dw_rules_has_uuid (const char *text, gsize length);

/* Whether @pattern fits @key of @bucket, or with a NULL @key the bucket itself. */
gboolean dw_rules_match (const char *pattern, const char *bucket, const char *key);

/* The first entry of the rule named @list that fits: a string of an array, or a member of an
 * object by its name. */
const DwJson *dw_rules_find (const DwJson *rules, const char *list, const char *bucket,
                             const char *key);

/* Whether the object or array at @key is data, and so is not entered. */
gboolean dw_rules_is_opaque (const DwJson *rules, const char *bucket, const char *key);

/* Writes the name of the bucket in which @stream, a rule of "streams" or "inner", puts @record. */
void dw_rules_name_record (const DwJson *stream, const DwJson *record, GString *bucket);

/* The "type" that gives an object on a record's first level a bucket of its own, or NULL. */
const DwJson *dw_rules_get_split (const DwJson *object);

typedef enum
{
  DW_VALUES_IGNORED,
  DW_VALUES_KIND,    /* A new one adds to the format. */
  DW_VALUES_ORIGIN,  /* Says who sent a message. A new one matters only if it costs something. */
  DW_VALUES_CONTENT, /* A role, or a content block's type: a new one cannot be shown. */
  DW_VALUES_VERSION,
} DwValues;

/* Whether the values of a key belong to the format. @is_record is for a record's own keys. */
DwValues dw_rules_classify_values (const DwJson *rules, const char *bucket, const char *key,
                                   gboolean is_record);

/* Whether each bucket of this name is one role's turns, or one type of content block. */
gboolean dw_rules_is_content (const DwJson *rules, const char *bucket);

G_END_DECLS
