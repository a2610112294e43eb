/* Hermes's messages, which have the same keys in its database and in its older files. */
#pragma once

#include "pass/dw-reader.h"

G_BEGIN_DECLS

/* @content is the message's own, decoded if it was stored as JSON. */
void dw_hermes_add_message (DwPass *pass, const DwJson *message, const DwJson *content);

/* Epoch seconds, or ISO 8601 text that is local unless it has a zone. */
gint64 dw_hermes_get_time (const DwJson *object, const char *key);

G_END_DECLS
