/* Shared by the files of Hermes's reader. */
#pragma once

#include "pass/dw-reader.h"

G_BEGIN_DECLS

/* @session is the session's row in the database @file. */
void dw_hermes_count_usage (DwPass *pass, const DwFile *file, const DwJson *session);

G_END_DECLS
