/* Copies the sessions that need it. It does not hold the index's lock,
 * so a long run delays no one else's refresh. */
#pragma once

#include "index/refresh/dw-refresh.h"
#include "model/dw-session.h"

G_BEGIN_DECLS

typedef enum
{
  /* What is starred or kept, with its subagents; with "keep_all", everything. Sessions that their
   * agent will delete get mirrors. */
  DW_KEEP_WANTED,
  DW_KEEP_ALL,
  DW_KEEP_FAMILY, /* One session and its subagents, compared in full even if they seem unchanged. */
} DwKeepScope;

typedef struct
{
  gboolean has_changed_versions; /* Among those that the index reads. */
  gboolean needs_leisure;
} DwKeepOutcome;

typedef struct
{
  DwKeepScope scope;
  const DwSession *session; /* For a family. */
  DwProgressFunc progress;  /* May be NULL. */
  gpointer data;

  /* For a session that has just been starred: if another run is copying, leave it to that one. */
  gboolean never_wait;
  GTimeSpan leisure;      /* As in DwRefreshOptions. */
  DwKeepOutcome *outcome; /* Is added to; may be NULL. */
} DwKeepOptions;

/* A session that cannot be read does not stop the rest; the error is the first one's. */
gboolean dw_auto_keep_run (DwIndex *index, const DwKeepOptions *options, GCancellable *cancellable,
                           GError **error);

/* DwSession: @session, and then its subagents to any depth, also those with only usage left. */
GPtrArray *dw_auto_keep_list_family (DwIndex *index, const DwSession *session, GError **error);

/* DwSession: those whose mirrors wait for the user's decision. */
GPtrArray *dw_auto_keep_list_held (DwIndex *index, GError **error);

/* Adds to @chosen those of @session's @versions (DwArchiveVersion, at least one) that make it
 * whole: the fullest, or for a joined session the fullest of each fragment. */
gboolean dw_auto_keep_choose_versions (DwIndex *index, const DwSession *session,
                                       GPtrArray *versions, GPtrArray *chosen, GError **error);

G_END_DECLS
