#pragma once

#include "check/sessions/dw-inventory.h"

G_BEGIN_DECLS

/* Adds an entry for each session below @root, wherever that is. */
void dw_inventory_add_root (DwInventory *self, const char *root);

/* Replaces the entries with those that the user's own settings find. */
void dw_inventory_apply_overrides (DwInventory *self);

G_END_DECLS
