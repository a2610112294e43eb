/* A session's title, facts, buttons and notices. Its buttons use the session view's actions. */
#pragma once

#include "agents/dw-context.h"
#include "model/dw-session.h"

#include <gtk/gtk.h>

G_BEGIN_DECLS

#define DW_TYPE_SESSION_HEADER (dw_session_header_get_type ())
G_DECLARE_FINAL_TYPE (DwSessionHeader, dw_session_header, DW, SESSION_HEADER, GtkBox)

void dw_session_header_set_session (DwSessionHeader *self, DwContext *context, DwSession *session);
void dw_session_header_set_narrow (DwSessionHeader *self, gboolean is_narrow);
void dw_session_header_show_details (DwSessionHeader *self);

G_END_DECLS
