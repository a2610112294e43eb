/* A set of facts about a format, by name. Samples and baselines are both made of one. */
#pragma once

#include "fingerprint/dw-trie.h"
#include "fingerprint/dw-yield.h"
#include "json/dw-mapping.h"

G_BEGIN_DECLS

typedef enum
{
  DW_FACT_BUCKET,
  DW_FACT_KEY,
  DW_FACT_TYPE,  /* "string", or "string[]" for an array's elements. */
  DW_FACT_VALUE, /* Of a role, a kind or a format version. */

  /* Faults, which no baseline holds. */
  DW_FACT_MISSING,     /* A needed key. The detail is the kind that needs it, if any. */
  DW_FACT_SHORTFALL,   /* The key names a yield that is gone, and the detail its model, if any. */
  DW_FACT_UNPARSEABLE, /* The bucket is the stream. */
} DwFactKind;

/* A mapping, and what reading with it was measured to bring back. Reference counted. */
typedef struct
{
  DwMapping *mapping;
  DwLoss recovered;
} DwRepair;

/* Takes @mapping. */
DwRepair *dw_repair_new (DwMapping *mapping);
DwRepair *dw_repair_ref (DwRepair *self);
void dw_repair_unref (DwRepair *self);

/* Strings belong to the set, and are NULL where they do not apply or are not known. */
typedef struct DwFact DwFact;

struct DwFact
{
  DwFactKind kind;
  const char *bucket;
  const char *key;
  const char *detail;
  DwFact *owner;      /* The key of a type or a value, or the bucket of a key. */
  GPtrArray *members; /* The reverse. */
  gboolean is_rare;   /* In a baseline: known, but not expected of a sample. */

  /* Where a sample has it. */
  guint64 count;
  guint64 n_records; /* For the bucket of a record type. */
  guint n_sessions;
  guint last_session;
  const char *session_id; /* These are of the first occurrence. */
  const char *file;
  const char *stream;
  const char *cause; /* Why it is unparseable. */
  guint line;
  gint64 time;
  guint64 first_build; /* See dw_version_pack(). */
  guint64 old_build;   /* The oldest build that surely wrote it, or G_MAXUINT64. */
  gboolean is_old;     /* Some record that has it is dated long before the baseline. */

  /* What it costs in a sample. */
  DwLoss lost;
  DwRepair *repair; /* One of the set's, or NULL. */
};

typedef struct
{
  GPtrArray *facts; /* DwFact, each after its owner. */
  GHashTable *table;
  GStringChunk *strings;

  /* In a sample: what all of its facts cost together, and a DwRepair for each change that a
   * mapping undoes. */
  DwLoss lost;
  GPtrArray *repairs;
} DwShapes;

DwShapes *dw_shapes_new (void);
void dw_shapes_free (DwShapes *self);

DwFact *dw_shapes_find (const DwShapes *self, DwFactKind kind, const char *bucket, const char *key,
                        const char *detail);
DwFact *dw_shapes_find_fact (const DwShapes *self, const DwFact *like);

/* Adds the fact and its owners, unless they are there. */
DwFact *dw_shapes_ensure (DwShapes *self, DwFactKind kind, const char *bucket, const char *key,
                          const char *detail);
/* Fills in the kind and names of what @node says, or returns FALSE if it says nothing by itself.
 * The names point into @trie and @bucket. */
gboolean dw_fact_init_for_node (DwFact *fact, const DwTrie *trie, guint32 node, GString *bucket);

/* Whether @fact, if it is new, is a finding only when it costs something. */
gboolean dw_fact_is_open (const DwFact *fact, const DwJson *rules);

/* Adds that fact. @bucket is scratch space. */
DwFact *dw_shapes_add_node (DwShapes *self, const DwTrie *trie, guint32 node, GString *bucket);

const char *dw_shapes_keep_string (DwShapes *self, const char *text);

/* The key under which the objects of @bucket lie, or NULL for a record's bucket. */
DwFact *dw_shapes_find_holder (const DwShapes *self, const char *bucket);

/* The sorted keys or details of the members of @fact that are of @kind. The strings are not copied.
 */
GPtrArray *dw_fact_list_members (const DwFact *fact, DwFactKind kind);

/* "buckets" maps each bucket's keys to their types, joined by spaces, and "values" lists the values
 * of the keys that have them. Reading adds to the set. */
void dw_shapes_write_json (const DwShapes *self, JsonObject *object);
void dw_shapes_read_json (DwShapes *self, const DwJson *object);

/* A report's "type_keys" and "type_counts". */
JsonObject *dw_shapes_get_type_keys (const DwShapes *self);
JsonObject *dw_shapes_get_type_counts (const DwShapes *self);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (DwShapes, dw_shapes_free)

G_END_DECLS
