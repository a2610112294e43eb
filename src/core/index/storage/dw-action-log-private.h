/* What a session's calls did, noted while their text passes into the index, so that an overview
 * need not read that text again.
 *
 * A log is only ever added to: each pass stores one row, which may take back the actions of the
 * last events. Whether a call failed or was rewound is in the outline. Increase DW_PASS_VERSION
 * when the same text comes to yield other actions, as when a tool's kind changes.
 */
#pragma once

#include "index/storage/dw-chunk-private.h"
#include "model/dw-tool.h"

G_BEGIN_DECLS

/* The index stores these numbers. */
typedef enum
{
  DW_ACTION_CALL,        /* It has the kind of its tool. */
  DW_ACTION_OWN_COMMAND, /* A shell command that the person ran. */
  DW_ACTION_SCRIPT,      /* The input is a program that calls other tools. */
  DW_ACTION_TARGET,      /* The text is the file that an editing tool was given. */
  DW_ACTION_DIFF,        /* The files that follow replace those of the call's earlier diff. */
  DW_ACTION_FILE,        /* The text is the path, or empty if the diff names none. */
  DW_ACTION_SUBAGENT,

  /* What the input asks for, and what the output shows. One without the other proves nothing. */
  DW_ACTION_ASKS_COMMIT,
  DW_ACTION_ASKS_QUIET_COMMIT,
  DW_ACTION_ASKS_PULL_REQUEST,
  DW_ACTION_COMMIT,       /* The text is the hash, a space and the subject. */
  DW_ACTION_PULL_REQUEST, /* The text is the address. */

  DW_ACTION_TAKE_BACK, /* Only ever the first of a row, and never replayed. */
} DwActionType;

typedef struct
{
  DwEventId event;
  DwActionType type;
  const char *text; /* Never NULL. Within one row, equal texts have one address. */
  DwToolKind tool;
  guint added; /* Lines, for a file. */
  guint removed;
} DwAction;

typedef struct DwActionLog DwActionLog;

DwActionLog *dw_action_log_new (void);
void dw_action_log_free (DwActionLog *self);

/* Voids what earlier passes noted of the events from @first on. It comes before any noting. */
void dw_action_log_take_back (DwActionLog *self, DwEventId first);

/* Call it for each field as it is read. The text must end in a NUL. */
void dw_action_log_note (DwActionLog *self, const DwPiece *piece);

/* As it is stored, or NULL if it is empty. */
GBytes *dw_action_log_dup_packed (DwActionLog *self);

/* @packed may be NULL. */
void dw_action_log_store (DwIndex *index, gint64 reading_id, GBytes *packed);

typedef void (*DwActionFunc) (const DwAction *action, gpointer data);

/* Calls @func for each action, in the order of noting. The result owns their texts. */
GPtrArray *dw_action_log_replay (DwIndex *index, gint64 reading_id, DwActionFunc func,
                                 gpointer data);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (DwActionLog, dw_action_log_free)

G_END_DECLS
