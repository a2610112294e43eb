/* Prepares events and their diffs for display, in the window or in an export. */
#pragma once

#include "model/dw-event.h"
#include "model/dw-session.h"
#include "model/dw-unified-diff.h"

G_BEGIN_DECLS

/* Takes terminal codes and blank lines at either end out of every field, and turns a carriage
 * return into a line break. A field with nothing left becomes NULL. Driftwood's own notices are
 * translated. */
void dw_event_make_readable (DwEvent *event);

/* What to call an event that is folded or stands apart: a tool's name, or "Reasoning". */
const char *dw_event_get_label (const DwEvent *event);

/* What to call whoever gives the prompts: "You", or "Task" in a subagent. */
const char *dw_session_get_prompter (const DwSession *session);

/* Whether events of this kind belong to a turn of the person or of the agent. */
gboolean dw_event_kind_is_spoken (DwEventKind kind);

/* Whether the person gave this event. An image is theirs if it comes with a prompt. */
gboolean dw_outline_is_yours (const GArray *outline, DwEventId id);

/* The media type of PNG, JPEG, GIF or WebP data, else NULL. What a store claims does not count. */
const char *dw_image_sniff_type (GBytes *image);

G_END_DECLS
