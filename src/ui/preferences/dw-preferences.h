/* The preferences edit config.json, which the command line obeys too. */
#pragma once

#include "dw-service.h"

#include <adwaita.h>

G_BEGIN_DECLS

void dw_preferences_show (GtkWindow *parent, DwService *service);

/* For the pages: a row for a folder that the user added. Its button activates @action with
 * @target. */
GtkWidget *dw_preferences_new_removable_row (const char *title, const char *subtitle,
                                             const char *action, GVariant *target);

G_END_DECLS
