/* A session's project is the repository that its folder is in, or is in a worktree of; else the
 * folder. That depends on the disk and not on the session, so the table "projects" has it once for
 * each folder, and every refresh checks it. */
#pragma once

#include "index/storage/dw-database-private.h"

G_BEGIN_DECLS

/* It caches what it sees on the disk, so it lasts for one refresh. */
typedef struct DwProjects DwProjects;

DwProjects *dw_projects_new (DwIndex *index);
void dw_projects_free (DwProjects *self);

/* Enters @folder in the table, and returns its project. NULL for NULL. The disk is looked at only
 * if @is_local. */
char *dw_projects_add (DwProjects *self, const char *folder, gboolean is_local);

/* Works out each folder's project again, and stores those that differ, in its sessions too. */
void dw_projects_update (DwProjects *self);

/* Removes the folders that no session has any longer. */
void dw_projects_sweep (DwProjects *self);

G_END_DECLS
