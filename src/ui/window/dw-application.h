#pragma once

#include <adwaita.h>

G_BEGIN_DECLS

#define DW_TYPE_APPLICATION (dw_application_get_type ())
G_DECLARE_FINAL_TYPE (DwApplication, dw_application, DW, APPLICATION, AdwApplication)

/* Its command line is `[--demo] [--config FILE] [SESSION]`. */
DwApplication *dw_application_new (void);

/* The demo and each config file have an instance of their own, and so an id of their own. */
char *dw_application_dup_id (gboolean demo, const char *config_path);

G_END_DECLS
