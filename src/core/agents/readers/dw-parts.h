/* The message parts and tool results of Gemini CLI, which the programs forked from it keep. */
#pragma once

#include "agents/dw-reader.h"

G_BEGIN_DECLS

/* The plain text of @parts, which may also be a string or one part. Never NULL. */
char *dw_parts_dup_text (const DwJson *parts);

/* Adds the images among @parts, and among the parts of their results. */
void dw_parts_add_images (DwPass *pass, const DwJson *parts);

/* Answers @call from a "functionResponse", and from the "resultDisplay" that came with it. */
void dw_parts_set_result (DwPass *pass, DwEventId call, const DwJson *response,
                          const DwJson *display, gboolean is_error);

G_END_DECLS
