/* Runs the service's blocking operations on worker threads, so that the main thread never waits
 * for a disk, a process or the network. Main thread only.
 *
 * Signals:
 *   "changed"          the index or the library has changed, so earlier results may be stale.
 *   "context-changed"  the config was reloaded; get the context again.
 */
#pragma once

#include "driftwood.h"

G_BEGIN_DECLS

/* The main thread is the one that made the first runner. */
gboolean dw_is_main_thread (void);

#define DW_ASSERT_MAIN_THREAD() g_assert (dw_is_main_thread ())

typedef enum
{
  /* Each of these is one thread with one DwService, and runs its jobs in order. */
  DW_LANE_TRANSCRIPT, /* Every use of an open transcript. */
  DW_LANE_LIST,
  DW_LANE_SUMMARY, /* Slower queries over the whole index, which must not delay the list. */
  DW_LANE_REFRESH,
  DW_LANE_EDIT, /* Changes to the config and the library. None may wait for a refresh. */

  /* A thread and a DwService for this job alone: for long work, such as a check or an export. */
  DW_LANE_OWN,
} DwLane;

/* Runs on a worker. It fails by setting @error; NULL alone is a valid result. */
typedef gpointer (*DwJobFunc) (DwService *service, gpointer data, GCancellable *cancellable,
                               GError **error);

/* One kind of job; declare it static const. The free functions may be NULL, and are called on the
 * main thread. */
typedef struct
{
  DwLane lane;
  DwJobFunc run;
  GDestroyNotify free_data;
  GDestroyNotify free_result; /* For a result that no callback takes. */
} DwJob;

#define DW_TYPE_JOB_RUNNER (dw_job_runner_get_type ())
G_DECLARE_FINAL_TYPE (DwJobRunner, dw_job_runner, DW, JOB_RUNNER, GObject)

DwJobRunner *dw_job_runner_new (DwContext *context);

/* Valid until "context-changed". */
DwContext *dw_job_runner_get_context (DwJobRunner *self);

/* Each lane closes its index connection once its queued jobs are done. */
void dw_job_runner_set_context (DwJobRunner *self, DwContext *context);

/* Takes @data. @owner is the callback's user data: a GObject, or NULL. As with
 * g_signal_connect_object(), it is not kept alive, and @callback is not called once it is disposed.
 * Nor is it called once @cancellable is cancelled; a job cancelled before its turn does not run. */
void dw_job_runner_run_async (DwJobRunner *self, const DwJob *job, gpointer data,
                              GCancellable *cancellable, GAsyncReadyCallback callback,
                              gpointer owner);

/* The caller owns what the job returned. A job that failed gives NULL. */
gpointer dw_job_runner_run_finish (GAsyncResult *result, GError **error);

/* For callbacks: the job's data, and how long it ran. */
gpointer dw_job_get_data (GAsyncResult *result);
gint64 dw_job_get_duration_ms (GAsyncResult *result);

/* Whether any job is queued or running. */
gboolean dw_job_runner_is_busy (DwJobRunner *self);

/* Cancels every job that can be cancelled, and runs the main loop until none is left. */
void dw_job_runner_drain (DwJobRunner *self);

/* Emits "changed". Call it after a job that changed the library. */
void dw_job_runner_emit_changed (DwJobRunner *self);

/* Both cancel and drop *@cancellable. The second puts a new one there, and returns it. */
void dw_cancellable_clear (GCancellable **cancellable);
GCancellable *dw_cancellable_renew (GCancellable **cancellable);

G_END_DECLS
