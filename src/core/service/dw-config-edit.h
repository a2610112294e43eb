/* One change to config.json, for dw_service_edit_config(). It is immutable, so one thread may make
 * it and another apply it. An @agent is a key. */
#pragma once

#include <glib.h>

G_BEGIN_DECLS

typedef struct DwConfigEdit DwConfigEdit;

/* @agent is NULL for a setting that belongs to no agent. */
DwConfigEdit *dw_config_edit_new_switch (const char *agent, const char *key, gboolean is_on);
DwConfigEdit *dw_config_edit_new_text (const char *key, const char *text);

/* These change the list that the file has when they are applied, so no edit undoes another. */
DwConfigEdit *dw_config_edit_new_add_root (const char *agent, const char *path);
DwConfigEdit *dw_config_edit_new_remove_root (const char *agent, const char *path);
DwConfigEdit *dw_config_edit_new_add_home (const char *path, const char *machine);
DwConfigEdit *dw_config_edit_new_remove_home (const char *path);

void dw_config_edit_free (DwConfigEdit *self);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (DwConfigEdit, dw_config_edit_free)

G_END_DECLS
