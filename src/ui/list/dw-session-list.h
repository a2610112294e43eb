/* The first pane: filters, the sessions and the progress of indexing.
 *
 * Set its properties "runner", "refresher", "badges" and "state" (GSettings, optional) once.
 *
 * Signals:
 *   "selected" (DwSessionItem *)  that session should be shown, at its hit if it has one.
 *   "entered" (gboolean by_key)   the user clicked the selected session or pressed Enter on it.
 *   "event-chosen" (DwSessionItem *, guint event)  that session should be shown at that event.
 */
#pragma once

#include "common/dw-badges.h"
#include "jobs/dw-refresher.h"
#include "list/dw-session-model.h"

#include <adwaita.h>

G_BEGIN_DECLS

#define DW_TYPE_SESSION_LIST (dw_session_list_get_type ())
G_DECLARE_FINAL_TYPE (DwSessionList, dw_session_list, DW, SESSION_LIST, GtkBox)

DwSessionModel *dw_session_list_get_model (DwSessionList *self);

void dw_session_list_search (DwSessionList *self, const char *text, gboolean is_regex);

/* Typing in the list goes to @entry. */
void dw_session_list_connect_entry (DwSessionList *self, GtkSearchEntry *entry);

/* Marks a session that was opened some other way, now or once it is listed. Emits nothing. */
void dw_session_list_mark (DwSessionList *self, const char *agent, const char *id);

/* Selects the session @offset rows on from the selected one, or the first if there is none. */
void dw_session_list_step (DwSessionList *self, int offset);

/* Selects the first session, and leaves the focus alone. */
void dw_session_list_select_first (DwSessionList *self);

/* Selects and focuses the first session, once the current search has loaded. */
void dw_session_list_go_to_first (DwSessionList *self);

G_END_DECLS
