#include "compatibility/dw-validation-private.h"

#include "common/dw-dialogs.h"
#include "common/dw-widget-util.h"

#include <glib/gi18n.h>

#define PROGRESS_MS 100
#define MAX_LINES 400 /* The report's folder has the whole log. */
#define MAX_LINE_CHARS 240

typedef struct
{
  const char *agent; /* Interned. */
  gboolean is_live;
  gboolean uses_real_home;
  GAsyncQueue *lines;
  guint n_lines;
  int step; /* Atomic. */
} Run;

struct _DwValidation
{
  GtkBox parent_instance;
  DwJobRunner *runner;
  DwCheckModel *check_model;
  const char *agent; /* Interned. */
  gboolean is_unfolded;
  gboolean has_run;
  GCancellable *cancellable;
  Run *run; /* The one in flight. */
  guint progress_source;

  GtkWidget *progress;
  GtkSpinner *spinner;
  GtkLabel *message;
  GtkWidget *cancel_button;
  GtkWidget *log_expander;
  GtkTextView *log;
  GtkLabel *advice;
  GtkWidget *stub_button;
  GtkWidget *live_button;
};

G_DEFINE_FINAL_TYPE (DwValidation, dw_validation, GTK_TYPE_BOX)

static const DwAgent *
get_agent (DwValidation *self)
{
  return dw_context_find_agent (dw_job_runner_get_context (self->runner), self->agent);
}

static const char *
advise (gboolean is_installed, gboolean has_stub, gboolean has_live)
{
  if (!is_installed)
    return _ ("For fresh evidence, install the agent and start a session.");
  if (has_stub)
    return NULL;
  return has_live ? _ ("This agent cannot use the stub model. Start a session with it, or validate "
                       "with your account.")
                  : _ ("Driftwood cannot run this agent. Start a session with it for fresh "
                       "evidence.");
}

static void
update (DwValidation *self)
{
  const DwAgentResult *result = dw_check_model_get_result (self->check_model, self->agent);
  gboolean is_running = self->run != NULL;
  gboolean is_needed = result->decision.needs_prebump || result->decision.is_stale;
  gboolean is_offered = !is_running && (self->is_unfolded || is_needed);
  gboolean is_installed =
      result->installed->program != NULL || result->installed->search == DW_PROGRAM_NOT_SOUGHT;
  gboolean has_stub = is_installed && dw_prebump_can_run (get_agent (self), FALSE);
  gboolean has_live = is_installed && dw_prebump_can_run (get_agent (self), TRUE);

  gtk_widget_set_visible (self->progress, self->has_run);
  gtk_widget_set_visible (self->log_expander, self->has_run);
  gtk_widget_set_visible (self->cancel_button, is_running);
  g_object_set (self->spinner, "visible", is_running, "spinning", is_running, NULL);
  dw_ui_set_label (self->advice, is_offered && self->is_unfolded
                                     ? advise (is_installed, has_stub, has_live)
                                     : NULL);
  gtk_widget_set_visible (self->stub_button, is_offered && has_stub);
  gtk_widget_set_visible (self->live_button, is_offered && has_live && self->is_unfolded);
  gtk_widget_set_visible (GTK_WIDGET (self),
                          self->has_run || self->is_unfolded || (is_offered && has_stub));
}

static void
run_free (gpointer data)
{
  g_autofree Run *run = data;

  g_async_queue_unref (run->lines);
}

static void
note_step (const DwAgent *agent, DwPrebumpStep step, gpointer data)
{
  Run *run = data;

  g_atomic_int_set (&run->step, step);
  g_async_queue_push (run->lines, g_strconcat ("▸ ", dw_prebump_step_get_label (step), NULL));
}

static void
note_line (const DwAgent *agent, const char *line, gpointer data)
{
  Run *run = data;

  if (++run->n_lines <= MAX_LINES)
    g_async_queue_push (run->lines,
                        dw_text_to_line (run->n_lines < MAX_LINES ? line : "…", MAX_LINE_CHARS));
}

static gpointer
prebump_run (DwService *service, gpointer data, GCancellable *cancellable, GError **error)
{
  Run *run = data;
  DwPrebumpOptions options = {
    .agents = (const char *[]){ run->agent, NULL },
    .live = run->is_live,
    .allow_real_home = run->uses_real_home,
    .on_step = note_step,
    .on_log = note_line,
    .data = run,
  };

  return dw_service_prebump (service, &options, cancellable, error);
}

static gboolean
progress_cb (gpointer data)
{
  DwValidation *self = data;
  GtkTextBuffer *buffer = gtk_text_view_get_buffer (self->log);
  GtkTextIter end;
  char *line;

  dw_ui_set_label (self->message, dw_prebump_step_get_label (g_atomic_int_get (&self->run->step)));
  gtk_text_buffer_get_end_iter (buffer, &end);
  while ((line = g_async_queue_try_pop (self->run->lines)) != NULL)
    {
      if (!gtk_text_iter_is_start (&end))
        gtk_text_buffer_insert (buffer, &end, "\n", -1);
      gtk_text_buffer_insert (buffer, &end, line, -1);
      g_free (line);
    }
  return G_SOURCE_CONTINUE;
}

static void
finish (DwValidation *self, const char *message)
{
  g_autofree char *text = g_utf8_make_valid (message, -1);

  progress_cb (self);
  self->run = NULL;
  g_clear_handle_id (&self->progress_source, g_source_remove);
  dw_ui_set_label (self->message, text);
  update (self);
}

static void
prebump_done (GObject *object, GAsyncResult *task, gpointer owner)
{
  DwValidation *self = owner;
  g_autoptr (GError) error = NULL;
  g_autoptr (DwPrebumpReport) report = dw_job_runner_run_finish (task, &error);
  const char *message =
      report != NULL ? dw_prebump_result_get_message (report->results->pdata[0]) : error->message;

  if (message == NULL)
    {
      g_autofree char *news =
          g_strdup_printf (_ ("%s passed the validation"), get_agent (self)->name);

      /* The card is about to move down among the healthy ones, perhaps out of sight. */
      dw_ui_toast (owner, news);
      message = _ ("The installed build wrote a session that Driftwood can read.");
    }
  finish (self, message);
  dw_check_model_reload (self->check_model);
}

static gboolean
needs_real_home (DwValidation *self)
{
  return get_agent (self)->spec->prebump->real_home_session;
}

static void
start (DwValidation *self, gboolean is_live)
{
  static const DwJob job = { DW_LANE_OWN, prebump_run, run_free,
                             (GDestroyNotify) dw_prebump_report_free };

  self->has_run = TRUE;
  self->run = g_new0 (Run, 1);
  self->run->agent = self->agent;
  self->run->is_live = is_live;
  self->run->uses_real_home = is_live && needs_real_home (self);
  self->run->lines = g_async_queue_new_full (g_free);
  self->progress_source = g_timeout_add (PROGRESS_MS, progress_cb, self);

  gtk_text_buffer_set_text (gtk_text_view_get_buffer (self->log), "", 0);
  progress_cb (self);
  update (self);
  dw_job_runner_run_async (self->runner, &job, self->run, dw_cancellable_renew (&self->cancellable),
                           prebump_done, self);
}

static void
stub_clicked_cb (DwValidation *self)
{
  start (self, FALSE);
}

static void
live_confirmed_cb (GtkWidget *widget, gpointer data)
{
  start (DW_VALIDATION (widget), TRUE);
}

static void
live_clicked_cb (DwValidation *self)
{
  const char *name = get_agent (self)->name;
  g_autofree char *body =
      needs_real_home (self)
          ? g_strdup_printf (_ ("%s will answer one prompt with your account, which spends some of "
                                "your quota. It runs in your own home folder, so the session will "
                                "be in your history."),
                             name)
          : g_strdup_printf (
                _ ("%s will answer one prompt with your account, which spends some of "
                   "your quota. It runs in a sandbox, with a copy of your key or login "
                   "that is deleted afterwards."),
                name);

  dw_dialog_confirm (GTK_WIDGET (self), _ ("Validate With Your Account?"), body, _ ("_Spend Quota"),
                     ADW_RESPONSE_DESTRUCTIVE, live_confirmed_cb, NULL, NULL);
}

static void
cancel_clicked_cb (DwValidation *self)
{
  g_cancellable_cancel (self->cancellable);
  finish (self, _ ("The validation was cancelled."));
}

void
dw_validation_set_unfolded (DwValidation *self, gboolean is_unfolded)
{
  self->is_unfolded = is_unfolded;
  update (self);
}

static void
dw_validation_dispose (GObject *object)
{
  DwValidation *self = DW_VALIDATION (object);

  g_cancellable_cancel (self->cancellable);
  g_clear_handle_id (&self->progress_source, g_source_remove);
  gtk_widget_dispose_template (GTK_WIDGET (self), DW_TYPE_VALIDATION);
  g_clear_object (&self->cancellable);
  g_clear_object (&self->check_model);
  g_clear_object (&self->runner);
  G_OBJECT_CLASS (dw_validation_parent_class)->dispose (object);
}

static void
dw_validation_class_init (DwValidationClass *klass)
{
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS (klass);

  G_OBJECT_CLASS (klass)->dispose = dw_validation_dispose;
  gtk_widget_class_set_template_from_resource (widget_class,
                                               DW_RESOURCE ("compatibility/dw-validation.ui"));
  gtk_widget_class_bind_template_child (widget_class, DwValidation, progress);
  gtk_widget_class_bind_template_child (widget_class, DwValidation, spinner);
  gtk_widget_class_bind_template_child (widget_class, DwValidation, message);
  gtk_widget_class_bind_template_child (widget_class, DwValidation, cancel_button);
  gtk_widget_class_bind_template_child (widget_class, DwValidation, log_expander);
  gtk_widget_class_bind_template_child (widget_class, DwValidation, log);
  gtk_widget_class_bind_template_child (widget_class, DwValidation, advice);
  gtk_widget_class_bind_template_child (widget_class, DwValidation, stub_button);
  gtk_widget_class_bind_template_child (widget_class, DwValidation, live_button);
  gtk_widget_class_bind_template_callback (widget_class, cancel_clicked_cb);
  gtk_widget_class_bind_template_callback (widget_class, live_clicked_cb);
  gtk_widget_class_bind_template_callback (widget_class, stub_clicked_cb);
}

static void
dw_validation_init (DwValidation *self)
{
  gtk_widget_init_template (GTK_WIDGET (self));
}

DwValidation *
dw_validation_new (DwJobRunner *runner, DwCheckModel *check_model, const char *agent)
{
  DwValidation *self = g_object_new (DW_TYPE_VALIDATION, NULL);

  self->runner = g_object_ref (runner);
  self->check_model = g_object_ref (check_model);
  self->agent = g_intern_string (agent);
  return self;
}
