/* The arguments of the calls that are shown by their parts, such as todo lists and questions. They
 * are stored as indented text, which can be searched and masked like any other, and read back:
 *
 *     questions:
 *       -
 *         question: A first line
 *           and a second one
 *         options:
 *           - Yes
 */
#pragma once

#include "model/dw-event.h"

G_BEGIN_DECLS

void dw_tool_arguments_append (GString *out, const DwJson *arguments);

/* An object, or NULL. From indented text, every scalar comes back as a string. Of a script, it
 * is the object in its only call, if that is written out in full. */
DwJson *dw_tool_arguments_parse (const DwEvent *call);

G_END_DECLS
