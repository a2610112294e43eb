/* The folders, files and databases that one refresh could not read. Their sessions stay in the
 * index as they were, and each is an omission until a refresh gets through. */
#pragma once

#include "agents/dw-unit.h"
#include "index/dw-index.h"
#include "model/dw-session.h"

G_BEGIN_DECLS

typedef struct DwUnreadable DwUnreadable;

DwUnreadable *dw_unreadable_new (void);
void dw_unreadable_free (DwUnreadable *self);

void dw_unreadable_add (DwUnreadable *self, const DwAgent *agent, const char *machine,
                        const DwProblem *problem);

/* For a unit whose main file could not be read. */
void dw_unreadable_add_unit (DwUnreadable *self, const DwUnit *unit, const GError *error);

/* Replaces those of the refresh before, within the caller's transaction. */
void dw_unreadable_store (DwUnreadable *self, DwIndex *index);

/* What keeps the absolute @path out of reach now. NULL if it is there, or is known to be gone. */
DwProblem *dw_unreadable_probe (const DwContext *context, const char *path);

G_END_DECLS
