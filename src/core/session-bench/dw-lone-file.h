/* Reads a session as if its main file or database were the only one on the disk. */
#pragma once

#include "pass/dw-pass.h"

G_BEGIN_DECLS

/* Fails as dw_pass_run() does. */
DwReading *dw_read_lone_file (const DwUnit *unit, GCancellable *cancellable, GError **error);

G_END_DECLS
