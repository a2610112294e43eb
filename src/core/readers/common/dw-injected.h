/* Tells what an agent put into a message from what the person typed. */
#pragma once

#include "pass/dw-reader.h"

G_BEGIN_DECLS

/* Adds the opening of @text as context. The rest stays in the store: such text is mostly the same
 * in every session, and can outweigh the conversation. @length may be -1. */
void dw_injected_add (DwPass *pass, const char *text, gssize length);

/* If @text opens with one whole element, returns what follows it, else NULL. @tags lists the names
 * that count, or is NULL for any. */
const char *dw_injected_skip_element (const char *text, const char *const *tags);

/* Adds the elements that @text opens with as context, and returns the rest. With no @pass they are
 * only passed over. */
const char *dw_injected_peel (DwPass *pass, const char *text, const char *const *tags);

typedef enum
{
  DW_INJECTED_AT_LINE_START, /* One in the middle of a line was typed. The pieces become paragraphs.
                              */
  DW_INJECTED_ANYWHERE,      /* If any is found, @typed is trimmed of white space. */
} DwInjectedScope;

/* Appends @text to @typed without the elements named in @tags, which are added as context unless
 * @pass is NULL. An element that is not closed stays. */
void dw_injected_strip (DwPass *pass, const char *text, const char *const *tags,
                        DwInjectedScope scope, GString *typed);

G_END_DECLS
