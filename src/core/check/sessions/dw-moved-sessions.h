/* Sessions that lie in an agent's own folders but fit none of its layouts: the sign of a store that
 * has moved. */
#pragma once

#include "check/sessions/dw-sampling.h"

G_BEGIN_DECLS

/* The paths of some strays that are at least as new as the newest sampled session; never NULL. */
GStrv dw_moved_sessions_find (const DwSampling *sampling);

G_END_DECLS
