/* A Python pickle as JSON text. Nothing in it is ever imported or called. */
#pragma once

#include <gio/gio.h>

G_BEGIN_DECLS

/* Reads the binary opcodes of protocols 2 to 5, and fails at any other.
 *
 * An instance becomes an object of its attributes, bytes become base64, tuples and sets become
 * arrays, and a datetime becomes ISO 8601 text. Any other call becomes {"class", "args"}, and a
 * value that holds itself has null in its place. A pickle can name one value many times, so this
 * also fails if the text is far larger than @size. */
GString *dw_pickle_to_json (const guint8 *data, gsize size, GError **error);

G_END_DECLS
