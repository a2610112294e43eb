/* A mapping undoes one change to a format, by rewriting each record before a reader sees it. The
 * stores themselves are never changed. */
#pragma once

#include "json/dw-json-builder.h"

G_BEGIN_DECLS

/* The holder of a record's own keys. */
#define DW_HOLDER_RECORD ""

typedef enum
{
  DW_MAPPING_KEY,  /* Renames the key @from to @to, in an object that has no @to. */
  DW_MAPPING_KIND, /* Replaces the string @from of @key with @to. */
  DW_MAPPING_TYPE, /* Converts the value of @key from the JSON type @from to the type @to. */
} DwMappingKind;

typedef struct
{
  DwMappingKind kind;
  char *key; /* NULL for DW_MAPPING_KEY. */
  char *from;
  char *to;

  /* It applies only to an object that lies under one of these keys, alone or in an array. */
  GPtrArray *holders;
} DwMapping;

DwMapping *dw_mapping_new (DwMappingKind kind, const char *key, const char *from, const char *to);
DwMapping *dw_mapping_copy (const DwMapping *self);
void dw_mapping_free (DwMapping *self);

/* FALSE if it had that holder already. */
gboolean dw_mapping_add_holder (DwMapping *self, const char *holder);
void dw_mapping_add_holders (DwMapping *self, const DwMapping *other);

/* Whether it would change @member of @object, wherever that lies. */
gboolean dw_mapping_fits (const DwMapping *self, const DwJson *object, const DwJson *member);

/* Whether the two undo the same change, perhaps in different places. */
gboolean dw_mapping_is_like (const DwMapping *self, const DwMapping *other);

JsonObject *dw_mapping_to_json (const DwMapping *self);

/* NULL if @json is no mapping. */
DwMapping *dw_mapping_new_from_json (const DwJson *json);

/* An array of DwMapping that frees them. */
GPtrArray *dw_mappings_new (void);

/* Adds a copy of @mapping, or its holders to the one that is like it. Returns the one in @self. */
DwMapping *dw_mappings_merge (GPtrArray *self, const DwMapping *mapping);

/* Writes the mapped @record into @buffer, an array of DwJson, and returns it. The result points
 * into @record and @mappings, and lasts until @buffer is used again. */
const DwJson *dw_mappings_apply (const GPtrArray *mappings, const DwJson *record, GArray *buffer);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (DwMapping, dw_mapping_free)

G_END_DECLS
