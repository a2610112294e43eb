/* One way in which sessions differ from a baseline. */
#pragma once

#include "fingerprint/dw-baseline.h"

G_BEGIN_DECLS

typedef enum
{
  DW_FINDING_UNKNOWN_TYPE,
  DW_FINDING_UNKNOWN_KEY,
  DW_FINDING_UNKNOWN_VALUE,
  DW_FINDING_TYPE_CHANGED,
  DW_FINDING_FORMAT_VERSION_CHANGED,
  DW_FINDING_REQUIRED_KEY_MISSING,
  DW_FINDING_YIELD_DROPPED, /* The key names the yield, and "observed" a count's model. */
  DW_FINDING_UNPARSEABLE,
  DW_FINDING_READBACK_MISMATCH, /* From prebump. The key names the part of the session. */
  DW_N_FINDING_KINDS,
} DwFindingKind;

typedef enum
{
  DW_IMPACT_ADDITIVE, /* Sessions are still read whole. */
  DW_IMPACT_BREAKING, /* Something was lost. */
} DwImpact;

/* Reference counted. Strings are NULL where they do not apply or are not known. */
typedef struct
{
  DwFindingKind kind;
  DwImpact impact;
  DwLoss lost;
  DwRepair *repair; /* Brings that back; may be NULL. */
  char *bucket;
  char *key;
  GStrv expected;  /* The types or values that the baseline has, or the text that was served. */
  char *observed;  /* What the sessions have in their place. */
  char *condition; /* Under which a missing key is required. */
  char *cause;     /* Why data is unparseable. */
  gint64 count;
  guint n_sessions;

  /* The first occurrence. */
  char *session_id;
  char *file;
  char *stream;
  guint line;
  gint64 first_seen_at;
  char *first_seen_version;
} DwFinding;

/* All else is zero, for the caller to fill in. */
DwFinding *dw_finding_new (DwFindingKind kind, DwImpact impact);

/* What it means that a sample has @fact, and @baseline does not. */
DwFinding *dw_finding_new_for_fact (const DwJson *rules, const DwBaseline *baseline,
                                    const DwFact *fact);

DwFinding *dw_finding_ref (DwFinding *self);
void dw_finding_unref (DwFinding *self);

/* Breaking ones first. 0 for two findings of the same change. */
int dw_finding_compare (const DwFinding *a, const DwFinding *b);

/* An empty array that owns the DwFinding added to it. */
GPtrArray *dw_finding_array_new (void);
guint dw_finding_array_count_breaking (const GPtrArray *findings);
gboolean dw_finding_array_has_breaking (const GPtrArray *findings);

/* The untranslated codes, such as "unknown_key" and "breaking". */
const char *dw_finding_kind_to_string (DwFindingKind kind);
const char *dw_impact_to_string (DwImpact impact);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (DwFinding, dw_finding_unref)

G_END_DECLS
