/* The fingerprints of many sessions, united. */
#pragma once

#include "fingerprint/dw-shapes.h"

G_BEGIN_DECLS

typedef struct DwFingerprint DwFingerprint;

/* What is known of a fingerprint's session. Zeroed, it is a session that was just written. */
typedef struct
{
  const char *session_id;
  const char *path;   /* Of its main file. */
  const char *layout; /* Of that file. */
  const char *writer_version;
  gint64 changed_at;
  gint64 baseline_time; /* When the baseline was made, or 0 if nothing is to count as old. */
  gboolean is_document; /* Its main file is one record, and is lost if that is bad. */
  gboolean is_history;  /* Not part of the sample: it only says what came before. */
} DwOrigin;

typedef struct DwSample DwSample;

/* @rules must outlive the result. */
DwSample *dw_sample_new (const DwJson *rules);
void dw_sample_free (DwSample *self);

/* @origin may be NULL. */
void dw_sample_add (DwSample *self, DwFingerprint *fingerprint, const DwOrigin *origin);

/* Its facts, each with what it costs. */
DwShapes *dw_sample_get_shapes (DwSample *self);

/* Whether older sessions could show that a token count is gone. */
gboolean dw_sample_wants_history (DwSample *self);

/* The newest build that wrote any of it, or 0; see dw_version_pack(). */
guint64 dw_sample_get_newest_build (DwSample *self);

/* All that a later diff needs, for a report. Add nothing to a sample that was read from it. */
JsonObject *dw_sample_to_json (DwSample *self);
DwSample *dw_sample_new_from_json (const DwJson *rules, const DwJson *json);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (DwSample, dw_sample_free)

G_END_DECLS
