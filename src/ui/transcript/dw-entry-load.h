#pragma once

#include "index/dw-transcript.h"
#include "transcript/dw-entry.h"

G_BEGIN_DECLS

/* Blocks. It loads only the fields that @spec shows. If the event cannot be loaded, the entry says
 * why. NULL means that the session was read again, and @transcript must be opened anew. */
DwEntry *dw_entry_load (DwTranscript *transcript, const DwEntrySpec *spec);

G_END_DECLS
