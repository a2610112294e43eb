/* OpenCode's sessions, messages and parts, which look the same in its database and its files. */
#pragma once

#include "pass/dw-reader.h"

G_BEGIN_DECLS

typedef struct DwOpencode DwOpencode;

DwOpencode *dw_opencode_new (DwPass *pass, const DwJson *session);

/* A message comes first, then its parts in order, then its end. It must stay valid until then. */
void dw_opencode_begin_message (DwOpencode *self, const DwJson *message);
void dw_opencode_add_part (DwOpencode *self, const DwJson *part);
void dw_opencode_end_message (DwOpencode *self);

/* Marks what was undone, and frees @self. */
void dw_opencode_finish (DwOpencode *self);

G_END_DECLS
