/* The messages and tool calls of OpenAI's Chat Completions API, which many agents store in some
 * variant. */
#pragma once

#include "pass/dw-reader.h"

G_BEGIN_DECLS

/* Adds @part if it is an image, in any of the usual spellings. */
gboolean dw_openai_add_image (DwPass *pass, const DwJson *part);
void dw_openai_add_images (DwPass *pass, const DwJson *content);

/* The text of @content as one event, then its images. */
DwEventId dw_openai_add_content (DwPass *pass, DwEventKind kind, const DwJson *content);

/* @call has an "id", and a "name" and "arguments" either of its own or under "function". */
DwEventId dw_openai_add_call (DwPass *pass, const DwJson *call);
void dw_openai_add_calls (DwPass *pass, const DwJson *calls);

/* Answers the latest call with this id with the text of @content, and adds its images. */
DwEventId dw_openai_add_result (DwPass *pass, const char *call_id, const DwJson *content,
                                gboolean is_error);

G_END_DECLS
