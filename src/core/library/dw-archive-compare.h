/* What a unit says, in brief: enough to tell whether a rewritten source has lost anything. */
#pragma once

#include "pass/dw-pass.h"

G_BEGIN_DECLS

typedef struct
{
  guint n_events; /* 0 if the unit holds no session. */
  guint n_unreadable;
  GArray *texts;
  gboolean covers; /* It has every text of the earlier gist, in its place and no shorter. */
} DwGist;

/* Reads all of @unit. @earlier may be NULL. */
DwGist *dw_gist_take (DwUnit *unit, const DwGist *earlier, GCancellable *cancellable,
                      GError **error);
void dw_gist_free (DwGist *self);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (DwGist, dw_gist_free)

G_END_DECLS
