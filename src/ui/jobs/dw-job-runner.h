/* The window's way to the core. It holds the context, and runs blocking work on other threads so
 * that the main thread never waits for a disk, a process or the network.
 *
 * Only the main thread may call it. Signals:
 *   "changed"          the index or the library has changed, so earlier results may be old.
 *   "context-changed"  the config was loaded again; get the context anew.
 */
#pragma once

#include "index/dw-index.h"

G_BEGIN_DECLS

typedef enum
{
  /* Each of these is one thread with one DwIndex, which runs its jobs in order. */
  DW_LANE_TRANSCRIPT, /* Its DwIndex lives as long as the service, so transcripts can stay open. */
  DW_LANE_LIST,
  DW_LANE_SUMMARY, /* Slower questions about the whole index, which must not hold up the list. */
  DW_LANE_REFRESH,

  /* A thread and a DwIndex for this job alone: for long work, such as a check or an export. */
  DW_LANE_OWN,
} DwLane;

/* Runs on a worker. It fails by setting @error; NULL alone is a result like any other. */
typedef gpointer (*DwJobFunc) (DwIndex *index, gpointer data, GCancellable *cancellable,
                               GError **error);

/* Runs on the main thread. @result is freed when it returns. */
typedef void (*DwJobDoneFunc) (gpointer owner, gpointer result, const GError *error, gpointer data);

/* One kind of work; declare it static const. All but @run may be NULL. */
typedef struct
{
  DwLane lane;
  DwJobFunc run;
  DwJobDoneFunc done;
  GDestroyNotify free_data; /* Both are called on the main thread. */
  GDestroyNotify free_result;
} DwJob;

#define DW_TYPE_JOB_RUNNER (dw_job_runner_get_type ())
G_DECLARE_FINAL_TYPE (DwJobRunner, dw_job_runner, DW, JOB_RUNNER, GObject)

DwJobRunner *dw_job_runner_new (DwContext *context);

/* Valid until "context-changed". */
DwContext *dw_job_runner_get_context (DwJobRunner *self);
void dw_job_runner_set_context (DwJobRunner *self, DwContext *context);

/* Takes @data. @owner is a GObject or NULL, and is not kept alive. Once @owner is disposed or
 * @cancellable is cancelled, @job->done is not called; a job that is cancelled before its turn
 * does not run. */
void dw_job_runner_run (DwJobRunner *self, const DwJob *job, gpointer owner, gpointer data,
                        GCancellable *cancellable);

/* Whether any job is queued or running. */
gboolean dw_job_runner_is_busy (DwJobRunner *self);

/* Cancels every job that can be cancelled, and runs the main loop until none is left. */
void dw_job_runner_finish (DwJobRunner *self);

/* Emits "changed". Call it after a job that changed the library. */
void dw_job_runner_emit_changed (DwJobRunner *self);

/* Cancels and drops *@cancellable, and puts a new one there, which it returns. */
GCancellable *dw_cancellable_renew (GCancellable **cancellable);

G_END_DECLS
