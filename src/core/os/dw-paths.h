/* The user's home and standard folders, and how paths relate to them.
 *
 * The environment is read at each call. GLib's g_get_home_dir() and g_get_user_*_dir() cache their
 * first answer, so they would not follow the tests, which change the home within one process.
 */
#pragma once

#include <glib.h>

G_BEGIN_DECLS

typedef enum
{
  DW_USER_FOLDER_CACHE,
  DW_USER_FOLDER_CONFIG,
  DW_USER_FOLDER_DATA,
  DW_USER_FOLDER_STATE,
} DwUserFolder;

/* Never NULL. */
const char *dw_paths_get_home (void);

/* Driftwood's folder in an XDG base folder, such as ~/.cache/driftwood. It may not exist yet.
 * Inside Flatpak it is the sandbox's, not the host's. */
char *dw_paths_dup_user_folder (DwUserFolder folder);

/* A temporary folder that all of a user's processes agree on, whatever their environment. It may
 * not exist, or may be someone else's: see dw_files_check_private_folder(). */
char *dw_paths_dup_runtime_folder (void);

/* A copy of @path, with a leading "~" replaced by @home. "~name" stays as it is. A @home of NULL
 * means the user's. */
char *dw_path_expand_home (const char *path, const char *home);

/* The reverse, for showing a path. */
char *dw_path_abbreviate_home (const char *path, const char *home);

/* The rest of @path if it lies below @folder, else NULL. Both must be canonical. Nothing counts
 * as below "/", so that a HOME of "/" does not make every path the user's. */
const char *dw_path_get_below (const char *path, const char *folder);

/* The absolute path with every symbolic link followed. NULL if there is no such file. */
char *dw_path_resolve (const char *path);

G_END_DECLS
