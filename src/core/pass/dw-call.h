/* What a tool call's arguments say, whichever agent made it. */
#pragma once

#include "json/dw-json.h"

G_BEGIN_DECLS

typedef struct
{
  char *summary; /* The most telling argument, on one line. */
  char *input;
  char *diff; /* NULL unless the call edits files. */
  GPtrArray *edited_files;
} DwCall;

DwCall *dw_call_new (const char *tool, const DwJson *arguments);
DwCall *dw_call_new_text (const char *input);
void dw_call_free (DwCall *self);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (DwCall, dw_call_free)

G_END_DECLS
