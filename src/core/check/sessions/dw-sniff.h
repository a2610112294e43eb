/* Whether a file that fits no layout holds an agent's sessions, going by its content. */
#pragma once

#include "check/sessions/dw-sampling.h"

G_BEGIN_DECLS

/* FALSE if the descriptor gives nothing to know a session by. */
gboolean dw_sniff_can_tell (const DwAgent *agent);

/* A database counts only if it has a session that is newer than the sample. */
gboolean dw_sniff_is_session (const DwSampling *sampling, const char *folder, const char *relative);

G_END_DECLS
