/* The parts of Kimi Code's reader. */
#pragma once

#include "pass/dw-reader.h"

G_BEGIN_DECLS

/* Adds the text, reasoning and images of @content, which is a string, a part or an array of parts.
 * Text is of @kind. */
void dw_kimi_add_content (DwPass *pass, DwEventKind kind, const DwJson *content);

/* Answers a call with @output, which is a string or an array of parts. */
DwEventId dw_kimi_set_result (DwPass *pass, const char *call_id, const DwJson *output,
                              gboolean is_error);

/* A session of the Python CLI that came before. */
void dw_kimi_read_python (DwPass *pass);

G_END_DECLS
