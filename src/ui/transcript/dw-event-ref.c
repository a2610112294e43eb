#include "transcript/dw-event-ref.h"

DwEventRef *
dw_event_ref_new (DwSession *session, DwEventId id)
{
  DwEventRef *self = g_new0 (DwEventRef, 1);

  self->session = dw_session_ref (session);
  self->id = id;
  return self;
}

void
dw_event_ref_free (gpointer data)
{
  g_autofree DwEventRef *self = data;

  g_clear_pointer (&self->event, dw_event_free);
  g_clear_pointer (&self->transcript, dw_transcript_free);
  dw_session_unref (self->session);
}

DwEventRef *
dw_event_ref_open (const DwEventRef *self, DwService *service, GError **error)
{
  g_autoptr (DwEventRef) open = dw_event_ref_new (self->session, self->id);

  open->transcript =
      dw_service_open_transcript (service, self->session->agent, self->session->id, NULL, error);
  if (open->transcript != NULL)
    open->event = dw_transcript_load_event (open->transcript, self->id, 0, error);
  return open->event != NULL ? g_steal_pointer (&open) : NULL;
}
