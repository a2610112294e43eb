/* How the commands name a session's parts for people. */
#pragma once

#include "model/dw-session.h"

G_BEGIN_DECLS

/* "agent:" and as much of the id as tells it from those of @others, which may be NULL. */
char *dw_session_dup_short_name (const DwSession *self, GHashTable *others);

/* What dw_session_dup_short_name() needs to know of these DwSession. */
GHashTable *dw_session_count_starts (GPtrArray *sessions);

/* In local time; "-" if unknown. */
char *dw_time_dup_label (gint64 time);
char *dw_session_dup_project_label (const DwSession *self);
const char *dw_session_get_title_label (const DwSession *self);

G_END_DECLS
