#pragma once

#include <glib.h>

G_BEGIN_DECLS

/* Translated, and rounded down to its two largest units, as in "1 h 5 min". NULL under a second. */
char *dw_duration_format (gint64 milliseconds);

G_END_DECLS
