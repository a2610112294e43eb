/* Session-Bench in the window: the published board, and the one of this computer. */
#pragma once

#include "jobs/dw-job-runner.h"

#include <adwaita.h>

G_BEGIN_DECLS

#define DW_TYPE_SESSION_BENCH_PAGE (dw_session_bench_page_get_type ())
G_DECLARE_FINAL_TYPE (DwSessionBenchPage, dw_session_bench_page, DW, SESSION_BENCH_PAGE, AdwBin)

/* It computes nothing until it is shown. */
G_END_DECLS
