/* What a unit says, in brief: enough to tell whether a rewritten source has lost anything. */
#pragma once

#include "pass/dw-pass.h"

G_BEGIN_DECLS

typedef struct
{
  guint n_events; /* 0 if the unit holds no session. */
  guint n_unreadable;
  GArray *texts;
  gboolean covers; /* It has every text of the earlier digest, in its place and no shorter. */
} DwTextDigest;

/* Reads all of @unit. @earlier may be NULL. */
DwTextDigest *dw_text_digest_new (DwUnit *unit, const DwTextDigest *earlier,
                                  GCancellable *cancellable, GError **error);
void dw_text_digest_free (DwTextDigest *self);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (DwTextDigest, dw_text_digest_free)

G_END_DECLS
