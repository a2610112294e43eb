/* The value of a "file:" filter, which matches a path however the agent wrote it. */
#pragma once

#include "model/dw-session.h"

G_BEGIN_DECLS

typedef struct DwFilePattern DwFilePattern;

DwFilePattern *dw_file_pattern_new (const char *value);
void dw_file_pattern_free (DwFilePattern *self);

/* @file is a path from @session, and may be relative to its folder. */
gboolean dw_file_pattern_matches (const DwFilePattern *self, const DwSession *session,
                                  const char *file);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (DwFilePattern, dw_file_pattern_free)

G_END_DECLS
