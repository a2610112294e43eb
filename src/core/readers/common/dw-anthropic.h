/* The content blocks of Anthropic's Messages interface, which several agents store as they are. */
#pragma once

#include "pass/dw-reader.h"

G_BEGIN_DECLS

/* The text of @content, a string or an array of blocks. It is copied, into @joined, only if it
 * comes in several pieces. */
const char *dw_anthropic_get_text (const DwJson *content, char **joined);

/* Adds one block of a reply, and gives its event. */
DwEventId dw_anthropic_add (DwPass *pass, const DwJson *block);

/* Adds every block of a reply. @content may also be a string. */
void dw_anthropic_add_reply (DwPass *pass, const DwJson *content);

/* Adds the images and documents among the blocks. */
void dw_anthropic_add_media (DwPass *pass, const DwJson *content);

/* The call that a result answers. If the store has lost it, a nameless one takes the result. */
DwEventId dw_anthropic_require_call (DwPass *pass, const char *call_id);

/* Answers a call from a "tool_result" block. @output, if not NULL, stands in for its text. */
DwEventId dw_anthropic_add_result (DwPass *pass, const DwJson *block, const char *output,
                                   gboolean is_error);

DwTokens dw_anthropic_get_tokens (const DwJson *usage);

G_END_DECLS
