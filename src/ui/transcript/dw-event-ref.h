/* Names an event for a job that runs apart from the rows, so that it cannot hold them up. */
#pragma once

#include "service/dw-service.h"

G_BEGIN_DECLS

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
