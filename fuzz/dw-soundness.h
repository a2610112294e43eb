/* What holds for a reading of any bytes. A breach aborts the program. */
#pragma once

#include "dw-specimen.h"

G_BEGIN_DECLS

/* The specimen's sessions with their events as JSON text, or the error that there was instead. */
char *dw_read_soundly (const DwSpecimen *specimen);

G_END_DECLS
