/* The message parts and tool results of Gemini CLI, which the programs forked from it keep. */
#pragma once

#include "pass/dw-reader.h"

G_BEGIN_DECLS

/* The plain text of @parts, which may also be a string or one part. Never NULL. */
char *dw_gemini_parts_dup_text (const DwJson *parts);

/* What the person typed: @parts without the files that it attached, and without the elements named
 * in @tags, which are added as context unless @pass is NULL. */
char *dw_gemini_parts_dup_typed (DwPass *pass, const DwJson *parts, const char *const *tags);

/* Adds the images among @parts, and among the parts of their results. */
void dw_gemini_parts_add_images (DwPass *pass, const DwJson *parts);
void dw_gemini_parts_add_result_images (DwPass *pass, const DwJson *response);

/* Whether a "functionResponse" has a notice in place of some or all of its output. */
gboolean dw_gemini_parts_is_abridged (const DwJson *response);

/* Answers @call from a "functionResponse", and from the "resultDisplay" that came with it. */
void dw_gemini_parts_add_result (DwPass *pass, DwEventId call, const DwJson *response,
                                 const DwJson *display, gboolean is_error);

G_END_DECLS
