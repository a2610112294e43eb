/* The fingerprints of many sessions, united. */
#pragma once

#include "fingerprint/dw-shapes.h"

G_BEGIN_DECLS

typedef struct DwFingerprint DwFingerprint;

/* What is known of a fingerprint's session. Zeroed, it is a session that was just written. */
typedef struct
{
  const char *session_id;
  const char *writer_version;
  gint64 changed_at;
  gboolean is_document;       /* Its main file is one record, and is lost if that is bad. */
  gboolean predates_baseline; /* It was last changed before the baseline was made. */
  gboolean is_history;        /* Not part of the sample: it only dates what the sample has. */
} DwOrigin;

typedef struct DwSample DwSample;

/* @rules must outlive the result. */
DwSample *dw_sample_new (const DwJson *rules);
void dw_sample_free (DwSample *self);

/* @origin may be NULL. */
void dw_sample_add (DwSample *self, DwFingerprint *fingerprint, const DwOrigin *origin);

DwShapes *dw_sample_get_shapes (DwSample *self);

/* The newest build that wrote any of it, or 0; see dw_version_pack(). */
guint64 dw_sample_get_newest_build (DwSample *self);

/* All that a later diff needs, for a report. Add nothing to a sample that was read from it. */
JsonObject *dw_sample_to_json (DwSample *self);
DwSample *dw_sample_new_from_json (const DwJson *rules, const DwJson *json);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (DwSample, dw_sample_free)

G_END_DECLS
