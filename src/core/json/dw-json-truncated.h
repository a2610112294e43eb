#pragma once

#include <glib.h>

G_BEGIN_DECLS

/* For JSON text that ends inside an object or an array, as after a crash or on a full disk: the
 * text up to its last whole value, with what was open closed. Prose that was cut is kept, and ends
 * in an ellipsis; half a name, an id or a number would be a wrong one, and is not.
 *
 * NULL if the text is not cut, or has no value. It may still have other faults. */
char *dw_json_close_truncated (const char *text, gsize length);

G_END_DECLS
