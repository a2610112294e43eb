#pragma once

#include "fingerprint/dw-fingerprint.h"
#include "fingerprint/dw-trie.h"

G_BEGIN_DECLS

/* Real sessions need about a thousand. One that has more has drifted beyond doubt. */
#define DW_FINGERPRINT_MAX_NODES 16000

/* The record in which something occurred first. */
typedef struct
{
  guint32 path; /* These two are positions in the fingerprint's texts. */
  guint32 stream;
  guint32 line;
  gint64 time;
} DwSighting;

/* How much of a stream's latest file could be read. */
typedef struct
{
  const char *stream; /* Interned. */
  const DwJson *rule; /* NULL if its records are not watched. */
  GString *path;
  guint32 n_objects;
  guint32 n_others; /* JSON, but no object. */
  guint32 n_bad;
  guint32 n_bad_at_end;
  guint32 first_bad; /* A sighting, or 0. */
  guint32 message;
} DwTally;

/* A source that no longer reads as this format. */
typedef struct
{
  guint32 sighting;
  guint32 count;
  guint32 message;
} DwFault;

/* A part of the current record that the baseline lacks. */
typedef struct
{
  guint32 node;
  const DwJson *value;
  const DwJson *object; /* That has @value as a member, or NULL. */
  gboolean is_broken;
} DwNovelty;

/* How likely a novelty's text is to be conversation, going by where it lies. */
typedef enum
{
  DW_PRIOR_NEVER, /* Known bookkeeping under a new name. */
  DW_PRIOR_UNLIKELY,
  DW_PRIOR_POSSIBLE,
  DW_PRIOR_LIKELY,
} DwPrior;

/* What the baseline says of the place of a novelty. */
typedef struct
{
  char *label;
  DwPrior prior;
  char *bucket; /* Of the object that has a new key, if such objects yield text; else NULL. */
  gboolean is_in_unknown_object; /* Such as one that has lost its "type". */
  gboolean is_named_like_text;   /* A new name, all but the same as one that gives text. */
} DwSetting;

void dw_setting_free (DwSetting *self);
const DwSetting *dw_fingerprint_get_setting (DwFingerprint *self, guint32 node);

typedef struct
{
  DwMapping *mapping;
  GArray *nodes;
  DwLoss loss;
} DwExplanation;

/* DwNode.build is the oldest build that wrote the node, or 0 while no record has named one since.
 */
struct DwFingerprint
{
  const DwJson *rules;
  const DwBaseline *baseline;
  DwTrie trie;
  GPtrArray *texts;  /* The first is empty. */
  GArray *sightings; /* The first is unused. */
  GArray *tallies;
  GArray *faults;
  guint64 newest_build;
  guint64 n_records; /* Bad ones too. */
  guint64 n_bad;
  DwYield yield;
  GHashTable *unread; /* Numbers of texts, by node. */

  /* Only for a check. */
  GArray *explanations;
  DwLoss loss;

  /* Only for observing. */
  const char *version_path;
  gboolean header_only;
  GArray *undated; /* Nodes that wait for the next record that names a build. */
  GArray *novelties;
  GHashTable *settings; /* By node. */
  GString *bucket;
  const DwRecord *record;
  guint64 build;
  guint32 sighting;
};

/* Adds the shape of @object, which is in the record being observed. @rule is its stream's. */
void dw_fingerprint_walk (DwFingerprint *self, const DwJson *rule, const DwJson *object);

/* Gives its position in the sightings. */
guint32 dw_fingerprint_add_sighting (DwFingerprint *self, const DwRecord *record);

DwTally *dw_fingerprint_get_tally (DwFingerprint *self, const char *stream);

guint dw_fingerprint_get_unread (const DwFingerprint *self, guint32 node);

/* Whether a file has so many bad records that its encoding has changed. */
gboolean dw_tally_get_fault (const DwTally *self, DwFault *fault);

G_END_DECLS
