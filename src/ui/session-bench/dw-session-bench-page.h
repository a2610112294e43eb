/* Session-Bench in the window: the published board, and the one of this computer. */
#pragma once

#include "jobs/dw-job-runner.h"

#include <adwaita.h>

G_BEGIN_DECLS

#define DW_TYPE_FORMATS_PAGE (dw_formats_page_get_type ())
G_DECLARE_FINAL_TYPE (DwFormatsPage, dw_formats_page, DW, FORMATS_PAGE, AdwBin)

/* It computes nothing until it is shown. */
GtkWidget *dw_formats_page_new (DwService *service);

G_END_DECLS
