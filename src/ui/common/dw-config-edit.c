#include "common/dw-config-edit.h"

#include "common/dw-dialogs.h"

#include <glib/gi18n.h>

typedef struct
{
  GtkWidget *widget;  /* Weak: the edit is applied even if its window closes first. */
  DwConfigEdit *edit; /* NULL to reload only. */
} Request;

static void
request_free (gpointer data)
{
  g_autofree Request *request = data;

  g_clear_weak_pointer (&request->widget);
  g_clear_pointer (&request->edit, dw_config_edit_free);
}

static gpointer
edit_run (DwService *service, gpointer data, GCancellable *cancellable, GError **error)
{
  const Request *request = data;

  return request->edit != NULL ? dw_service_edit_config (service, request->edit, error)
                               : dw_service_reload_config (service, error);
}

static void
edited_cb (GObject *object, GAsyncResult *task, gpointer owner)
{
  DwJobRunner *runner = DW_JOB_RUNNER (object);
  const Request *request = dw_job_get_data (task);
  g_autoptr (GError) error = NULL;
  g_autoptr (DwContext) context = dw_job_runner_run_finish (task, &error);

  /* After a failure too, so that a switch returns to the value in force. */
  dw_job_runner_set_context (runner,
                             context != NULL ? context : dw_job_runner_get_context (runner));
  if (error != NULL && request->widget != NULL && gtk_widget_get_root (request->widget) != NULL)
    dw_dialog_show_error (request->widget,
                          request->edit != NULL ? _ ("Cannot Save the Setting")
                                                : _ ("Cannot Read the Settings"),
                          error->message);
}

void
dw_ui_edit_config (GtkWidget *widget, DwJobRunner *runner, DwConfigEdit *edit)
{
  static const DwJob job = {
    DW_LANE_EDIT,
    edit_run,
    request_free,
    (GDestroyNotify) dw_context_unref,
  };
  Request *request = g_new0 (Request, 1);

  g_set_weak_pointer (&request->widget, widget);
  request->edit = edit;
  dw_job_runner_run_async (runner, &job, request, NULL, edited_cb, NULL);
}

void
dw_ui_reload_config (GtkWidget *widget, DwJobRunner *runner)
{
  dw_ui_edit_config (widget, runner, NULL);
}
