/* Says once that sessions are copied before their agent deletes them, and asks what to do with the
 * copies when a whole store has gone. Set its properties "runner" and "state" once. The latter
 * remembers that it was said; without it, only the question appears. */
#pragma once

#include "jobs/dw-job-runner.h"

#include <adwaita.h>

G_BEGIN_DECLS

#define DW_TYPE_KEEP_NOTICE (dw_keep_notice_get_type ())
G_DECLARE_FINAL_TYPE (DwKeepNotice, dw_keep_notice, DW, KEEP_NOTICE, AdwBin)

G_END_DECLS
