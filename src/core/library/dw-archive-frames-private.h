/* A kept file is a run of independent zstd frames in copies.db, each but the last of one size.
 * Equal frames are stored once, so growth, a move or a second version costs only what is new. */
#pragma once

#include "base/dw-sqlite.h"

G_BEGIN_DECLS

#define DW_FRAME_SIZE ((gsize) 512 * 1024)

/* The id of a frame with these bytes, which is added if there is none. 0 on failure. */
gint64 dw_archive_frames_add (sqlite3 *db, GBytes *block, GError **error);

/* Whether the frame has this block's hash: much quicker than loading it, but blind to damage. */
gboolean dw_archive_frames_has_hash (sqlite3 *db, gint64 frame, GBytes *block);

/* Checks the frame's checksum. Damage is G_IO_ERROR_INVALID_DATA. */
GBytes *dw_archive_frames_load (sqlite3 *db, gint64 frame, GError **error);

/* The ids (gint64) of the frames of a file that has @size bytes. */
GArray *dw_archive_frames_list (sqlite3 *db, gint64 file, gint64 size, GError **error);

/* Reads a file through a connection of its own, so any thread may use it. Skipping is free. */
GInputStream *dw_archive_frames_open (const char *database, gint64 file, gint64 size,
                                      GError **error);

/* The next DW_FRAME_SIZE bytes of any stream, or what is left. */
GBytes *dw_archive_frames_read_block (GInputStream *stream, GCancellable *cancellable,
                                      GError **error);

gboolean dw_bytes_has_prefix (GBytes *bytes, GBytes *prefix);

G_END_DECLS
