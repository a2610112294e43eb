/* What a block of Aider's history means, as JSON text for readers and fingerprints. */
#pragma once

#include "readers/aider/dw-aider-markdown.h"

G_BEGIN_DECLS

/* The messages that open a run, of which this keeps the version and the model. One of them
 * is the command line, which can have keys in it. NULL for a start that broke off before the model
 * and the repository were named. */
char *dw_aider_describe_banner (const DwAiderBlock *blocks, guint length);

/* The "type" is prompt, question, command, follow_up, reply, usage, model, edit, shell, error or
 * output.
 */
char *dw_aider_describe (const DwAiderBlock *block);

G_END_DECLS
