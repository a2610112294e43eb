/* The parts of the Devin CLI's reader. */
#pragma once

#include "pass/dw-reader.h"

G_BEGIN_DECLS

#define DW_DEVIN_NO_NODE (-1)

/* The ids (gint64) of the nodes that lead to @tip, from the oldest on, through any compactions.
 * With DW_DEVIN_NO_NODE the tip is the highest node. Most of a session's nodes are on no such
 * chain, and are never loaded. */
GArray *dw_devin_walk (DwPass *pass, const char *session, gint64 tip);

/* @columns of one node. */
DwRecordIter *dw_devin_open_node (DwPass *pass, const char *session, gint64 node,
                                  const char *columns, DwOpenFlags flags);

/* A whole number, or DW_DEVIN_NO_NODE. */
gint64 dw_devin_get_node_id (const DwJson *value);

/* A member of the message's "metadata.extensions". */
const DwJson *dw_devin_get_extension (const DwJson *message, const char *name);

/* Adds the events of a chain. */
void dw_devin_read_chain (DwPass *pass, const char *session, gint64 tip);

/* A session that was exported in the Agent Trajectory Interchange Format. */
void dw_devin_read_export (DwPass *pass, const DwFile *file);

G_END_DECLS
