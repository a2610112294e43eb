/* The shape of some records: which buckets, keys, types and kinds occur in them. */
#pragma once

#include "records/dw-record.h"

G_BEGIN_DECLS

typedef struct DwFingerprint DwFingerprint;

/* @rules is the "fingerprint" object of an agent's descriptor, and must outlive the result. */
DwFingerprint *dw_fingerprint_new (const DwJson *rules);
void dw_fingerprint_free (DwFingerprint *self);

/* Adds what a pass reads to the fingerprint. */
DwObserver dw_fingerprint_observe (DwFingerprint *self);

/* The index stores one for each session, and goes on from it when the session grows. Loading gives
 * NULL for bytes that are damaged. */
GBytes *dw_fingerprint_save (DwFingerprint *self);
DwFingerprint *dw_fingerprint_load (const DwJson *rules, GBytes *saved);

/* In the watched streams. The first counts the bad ones too. */
guint64 dw_fingerprint_count_records (DwFingerprint *self);
guint64 dw_fingerprint_count_bad_records (DwFingerprint *self);

/* The records whose bucket fits @pattern; see dw_rules_match(). */
guint64 dw_fingerprint_count_bucket (DwFingerprint *self, const char *pattern);

/* Whether a source could not be read as this format at all. */
gboolean dw_fingerprint_has_failed (DwFingerprint *self);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (DwFingerprint, dw_fingerprint_free)

G_END_DECLS
