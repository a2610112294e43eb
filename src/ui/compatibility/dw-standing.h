/* One agent's result in a few plain words. */
#pragma once

#include "check/dw-check.h"

G_BEGIN_DECLS

typedef struct
{
  const char *icon_name;
  const char *css_class;
  const char *headline; /* Translated, like the next. */
  char *summary;        /* May be NULL. */
  gboolean names_drift; /* The headline says so, which makes the flag needless. */
} DwStanding;

void dw_standing_init (DwStanding *self, JsonObject *result);
void dw_standing_clear (DwStanding *self);

/* Whether the agent has written a session, here or in a validation. */
gboolean dw_standing_has_evidence (JsonObject *result);

/* What Driftwood cannot read of this agent, translated; NULL if nothing is known. */
const char *dw_standing_get_limits (JsonObject *result);

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (DwStanding, dw_standing_clear)

G_END_DECLS
