/* The content blocks of Anthropic's Messages interface, which several agents store as they are. */
#pragma once

#include "pass/dw-reader.h"

G_BEGIN_DECLS

/* Adds one block of a reply, and returns its event. */
DwEventId dw_anthropic_add (DwPass *pass, const DwJson *block);

/* Adds every block of a reply. @content may also be a string. */
void dw_anthropic_add_reply (DwPass *pass, const DwJson *content);

/* Adds the images and documents among the blocks. */
void dw_anthropic_add_media (DwPass *pass, const DwJson *content);

/* Answers a call from a "tool_result" block. @output, if not NULL, replaces its text. */
DwEventId dw_anthropic_add_result (DwPass *pass, const DwJson *block, const char *output,
                                   gboolean is_error);

/* The names of the counts, for the initializer of a DwTokenPaths. */
#define DW_ANTHROPIC_TOKEN_PATHS                                                                   \
  .input = "input_tokens", .output = "output_tokens", .cache_read = "cache_read_input_tokens",     \
  .cache_write = "cache_creation_input_tokens",                                                    \
  .cache_write_1h = "cache_creation.ephemeral_1h_input_tokens", .tier = "speed",                   \
  .region = "inference_geo"

G_END_DECLS
