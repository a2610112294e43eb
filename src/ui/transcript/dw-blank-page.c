#include "transcript/dw-session-view-private.h"

#include "common/dw-widget-util.h"
#include "common/dw-wording.h"

#include <glib/gi18n.h>

#define MAX_PROBLEMS 3

struct _DwBlankPage
{
  AdwBin parent_instance;
  AdwStatusPage *status;
  GCancellable *cancellable;
};

G_DEFINE_FINAL_TYPE (DwBlankPage, dw_blank_page, ADW_TYPE_BIN)

/* Unread text that does not look like conversation is all that such a session can have. */
static gboolean
is_unreadable (const GArray *outline)
{
  for (guint i = 0; i < outline->len; i++)
    if (g_array_index (outline, DwOutlineItem, i).kind <= DW_EVENT_UNREAD)
      return FALSE;
  return TRUE;
}

static gpointer
causes_run (DwService *service, gpointer data, GCancellable *cancellable, GError **error)
{
  const DwSession *session = data;
  g_autoptr (GPtrArray) problems = dw_service_list_problems (service, session, cancellable, NULL);
  g_autofree char *path = dw_wording_path (session->path);
  GString *text = g_string_new (NULL);

  for (guint i = 0; problems != NULL && i < MIN (problems->len, MAX_PROBLEMS); i++)
    {
      g_autofree char *problem = dw_problem_dup_text (problems->pdata[i]);
      g_autofree char *shown = dw_wording_path (problem);

      g_string_append_printf (text, i > 0 ? "\n\n%s" : "%s", shown);
    }
  if (text->len == 0)
    g_string_printf (text, _ ("%s: its records are in a format that Driftwood does not know."),
                     path);
  return g_string_free (text, FALSE);
}

static void
causes_found_cb (GObject *runner, GAsyncResult *task, gpointer owner)
{
  g_autofree char *causes = dw_job_runner_run_finish (task, NULL);

  dw_ui_set_status (DW_BLANK_PAGE (owner)->status, _ ("Cannot Read This Session"), causes);
}

void
dw_blank_page_update (DwBlankPage *self, DwRowModel *model)
{
  static const DwJob job = { DW_LANE_TRANSCRIPT, causes_run, (GDestroyNotify) dw_session_unref,
                             g_free };
  const DwFoldState *folds = dw_row_model_get_fold_state (model);
  gboolean is_blank = dw_fold_state_step (folds, DW_EVENT_NONE, 1) == DW_EVENT_NONE;
  gboolean has_failed = is_blank && is_unreadable (folds->outline);

  dw_cancellable_clear (&self->cancellable);
  gtk_widget_set_visible (GTK_WIDGET (self), is_blank);
  adw_status_page_set_icon_name (self->status, has_failed ? "dialog-warning-symbolic" : NULL);
  gtk_widget_set_visible (adw_status_page_get_child (self->status),
                          has_failed && dw_row_model_count_hidden (model) > 0);
  if (has_failed)
    dw_job_runner_run_async (dw_row_model_get_runner (model), &job,
                             dw_session_ref (dw_row_model_get_session (model)),
                             dw_cancellable_renew (&self->cancellable), causes_found_cb, self);
  else
    dw_ui_set_status (self->status, _ ("No Messages"),
                      _ ("This session has nothing to show here."));
}

static void
dw_blank_page_dispose (GObject *object)
{
  dw_cancellable_clear (&DW_BLANK_PAGE (object)->cancellable);
  G_OBJECT_CLASS (dw_blank_page_parent_class)->dispose (object);
}

static void
dw_blank_page_class_init (DwBlankPageClass *klass)
{
  G_OBJECT_CLASS (klass)->dispose = dw_blank_page_dispose;
}

static void
dw_blank_page_init (DwBlankPage *self)
{
  GtkWidget *button = g_object_new (GTK_TYPE_BUTTON, "label", _ ("Show Its Text Anyway"), "halign",
                                    GTK_ALIGN_CENTER, "action-name", "session.show-hidden", NULL);

  gtk_widget_add_css_class (button, "pill");
  self->status = g_object_new (ADW_TYPE_STATUS_PAGE, "child", button, NULL);
  gtk_widget_add_css_class (GTK_WIDGET (self->status), "compact");
  adw_bin_set_child (ADW_BIN (self), GTK_WIDGET (self->status));
}
