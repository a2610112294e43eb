/* Resuming a session, and what to offer when that cannot be done. */
#include "common/dw-dialogs.h"
#include "common/dw-widget-util.h"
#include "transcript/dw-session-view-private.h"

#include <glib/gi18n.h>

typedef struct
{
  DwJobRunner *runner;
  DwSession *session;
  gboolean only_copies;
  DwResume *resume;      /* NULL until there is a command. */
  gboolean is_confirmed; /* The user knows that the session may be running. */
  DwLiveness liveness;   /* Unless it is DW_LIVENESS_NONE, no terminal was opened. */
} Attempt;

static void start (GtkWidget *parent, DwJobRunner *runner, DwSession *session, gboolean only_copies,
                   const char *folder);

static void confirmed_cb (GtkWidget *parent, gpointer data);

static Attempt *
attempt_new (DwJobRunner *runner, DwSession *session, gboolean only_copies)
{
  Attempt *attempt = g_rc_box_new0 (Attempt);

  attempt->runner = g_object_ref (runner);
  attempt->session = dw_session_ref (session);
  attempt->only_copies = only_copies;
  return attempt;
}

static void
attempt_clear (gpointer data)
{
  Attempt *attempt = data;

  g_object_unref (attempt->runner);
  dw_session_unref (attempt->session);
  g_clear_pointer (&attempt->resume, dw_resume_free);
}

static void
attempt_unref (gpointer attempt)
{
  g_rc_box_release_full (attempt, attempt_clear);
}

static void
folder_chosen_cb (GtkWidget *parent, const char *path, gpointer data)
{
  Attempt *attempt = data;

  start (parent, attempt->runner, attempt->session, attempt->only_copies, path);
}

static void
choose_folder_cb (GtkWidget *parent, gpointer attempt)
{
  dw_dialog_choose_folder (parent, _ ("Resume in Folder"), folder_chosen_cb,
                           g_rc_box_acquire (attempt), attempt_unref);
}

static void
copy_cb (GtkWidget *parent, gpointer data)
{
  g_autofree char *line = dw_resume_to_line (((Attempt *) data)->resume);

  dw_ui_copy (parent, line, _ ("Command copied"));
}

static void
restore_cb (GtkWidget *parent, gpointer data)
{
  Attempt *attempt = data;

  dw_action_restore (parent, attempt->runner, attempt->session);
}

static void
open_parent_cb (GtkWidget *parent, gpointer data)
{
  gtk_widget_activate_action (parent, "session.open", "s", ((Attempt *) data)->session->parent_id);
}

static void
offer (GtkWidget *parent, Attempt *attempt, const char *heading, const GError *error,
       const char *action, DwConfirmFunc func)
{
  g_autofree char *body = g_utf8_make_valid (error->message, -1);

  dw_dialog_confirm (parent, heading, body, action, ADW_RESPONSE_SUGGESTED, func,
                     g_rc_box_acquire (attempt), attempt_unref);
}

static void
explain (GtkWidget *parent, Attempt *attempt, const GError *error)
{
  const char *heading = _ ("Cannot Resume the Session");

  if (g_error_matches (error, DW_RESUME_ERROR, DW_RESUME_ERROR_NO_FOLDER))
    offer (parent, attempt, _ ("Folder Not Found"), error, _ ("Choose Another _Folder…"),
           choose_folder_cb);
  else if (g_error_matches (error, DW_RESUME_ERROR, DW_RESUME_ERROR_MISSING))
    offer (parent, attempt, heading, error, _ ("_Restore"), restore_cb);
  else if (g_error_matches (error, DW_RESUME_ERROR, DW_RESUME_ERROR_SUBAGENT))
    offer (parent, attempt, heading, error, _ ("_Open That Session"), open_parent_cb);
  else if (attempt->resume != NULL)
    offer (parent, attempt, heading, error, _ ("Copy Co_mmand"), copy_cb);
  else
    dw_dialog_show_error (parent, heading, error->message);
}

static gpointer
resume_worker (DwService *service, gpointer data, GCancellable *cancellable, GError **error)
{
  Attempt *attempt = data;

  attempt->liveness = DW_LIVENESS_NONE;
  if (!attempt->only_copies && !attempt->is_confirmed)
    {
      g_autoptr (DwLiveSnapshot) live =
          dw_live_snapshot_take (dw_service_get_context (service)->config);

      attempt->liveness = dw_live_snapshot_get (live, attempt->session, dw_time_now ());
    }

  if (attempt->only_copies || attempt->liveness != DW_LIVENESS_NONE)
    dw_resume_check (attempt->resume, error);
  else
    dw_resume_open_terminal (attempt->resume, error);
  return NULL;
}

static void
ask_first (GtkWidget *parent, Attempt *attempt)
{
  gboolean is_known = attempt->liveness != DW_LIVENESS_RECENT;

  dw_dialog_confirm (
      parent,
      is_known ? _ ("Resume a Running Session?") : _ ("Resume a Session That May Be Running?"),
      is_known ? _ ("An agent already has this session open. A second one would write to the same "
                    "history, and could change the same files.")
               : _ ("It changed in the last two minutes. If an agent still has it open, a second "
                    "one would write to the same history, and could change the same files."),
      _ ("_Resume Anyway"), ADW_RESPONSE_DESTRUCTIVE, confirmed_cb, g_rc_box_acquire (attempt),
      attempt_unref);
}

static void
resumed_cb (GObject *object, GAsyncResult *task, gpointer parent)
{
  g_autoptr (GError) error = NULL;
  Attempt *attempt = dw_job_get_data (task);
  g_autofree char *warning = NULL;

  dw_job_runner_run_finish (task, &error);
  if (error == NULL && attempt->liveness != DW_LIVENESS_NONE)
    ask_first (parent, attempt);
  else if (error == NULL)
    dw_ui_toast (parent, attempt->only_copies ? _ ("Command copied") : _ ("Opened in a terminal"));
  else if (!attempt->only_copies ||
           g_error_matches (error, DW_RESUME_ERROR, DW_RESUME_ERROR_NO_FOLDER))
    explain (parent, attempt, error);
  else
    dw_ui_toast (parent, warning = g_strdup_printf (_ ("Command copied. %s"), error->message));
}

static const DwJob resume_job = { DW_LANE_OWN, resume_worker, attempt_unref };

static void
confirmed_cb (GtkWidget *parent, gpointer data)
{
  Attempt *attempt = data;

  attempt->is_confirmed = TRUE;
  dw_job_runner_run_async (attempt->runner, &resume_job, g_rc_box_acquire (attempt), NULL,
                           resumed_cb, parent);
}

static void
start (GtkWidget *parent, DwJobRunner *runner, DwSession *session, gboolean only_copies,
       const char *folder)
{
  Attempt *attempt = attempt_new (runner, session, only_copies);
  g_autoptr (GError) error = NULL;

  attempt->resume = dw_resume_new (dw_job_runner_get_context (runner), session, folder, &error);
  if (attempt->resume == NULL)
    {
      explain (parent, attempt, error);
      attempt_unref (attempt);
      return;
    }

  if (only_copies)
    {
      g_autofree char *line = dw_resume_to_line (attempt->resume);

      gdk_clipboard_set_text (gtk_widget_get_clipboard (parent), line);
    }
  dw_job_runner_run_async (runner, &resume_job, attempt, NULL, resumed_cb, parent);
}

void
dw_action_resume (GtkWidget *parent, DwJobRunner *runner, DwSession *session)
{
  start (parent, runner, session, FALSE, NULL);
}

void
dw_action_resume_elsewhere (GtkWidget *parent, DwJobRunner *runner, DwSession *session)
{
  Attempt *attempt = attempt_new (runner, session, FALSE);

  choose_folder_cb (parent, attempt);
  attempt_unref (attempt);
}

void
dw_action_copy_command (GtkWidget *parent, DwJobRunner *runner, DwSession *session)
{
  start (parent, runner, session, TRUE, NULL);
}
