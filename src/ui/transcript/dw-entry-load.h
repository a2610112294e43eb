/* Loading events from a transcript. Only workers call the functions that block. */
#pragma once

#include "transcript/dw-entry.h"

G_BEGIN_DECLS

/* Blocks. It loads only the fields that @spec shows. If the event cannot be loaded, the entry says
 * why. NULL means that the session was read again, and @transcript must be opened anew. */
DwEntry *dw_entry_load (DwTranscript *transcript, const DwEntrySpec *spec);

/* Identifies an event for a job that opens its own transcript, so as not to delay the rows. */
typedef struct
{
  DwSession *session;
  DwEventId id;

  /* dw_event_ref_open() sets these. */
  DwTranscript *transcript;
  DwEvent *event; /* Without its text. */
} DwEventRef;

DwEventRef *dw_event_ref_new (DwSession *session, DwEventId id);
void dw_event_ref_free (gpointer data);

/* Blocks. The worker gets a reference of its own, which it frees before it returns. */
DwEventRef *dw_event_ref_open (const DwEventRef *self, DwService *service, GError **error);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (DwEventRef, dw_event_ref_free)

G_END_DECLS
