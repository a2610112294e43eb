#include "session-bench/dw-session-bench-page.h"

#include "common/dw-widget-util.h"
#include "session-bench/dw-board-view.h"
#include "session-bench/dw-board.h"
#include "session-bench/dw-probe-row.h"

#include <glib/gi18n.h>

struct _DwSessionBenchPage
{
  AdwBin parent_instance;
  DwJobRunner *runner;
  GCancellable *grading; /* NULL unless the stores are being read. */
  gboolean has_changed;  /* The index has, since that began. */

  GtkToggleButton *local_button;
  GtkStack *boards;
  GtkLabel *published_title;
  GtkLabel *credit;
  AdwBin *published;
  GtkLabel *local_title;
  GtkListBox *actions;
  AdwActionRow *grade_row;
  GtkWidget *grade_button;
  GtkWidget *spinner;
  AdwBin *local;
};

enum
{
  PROP_RUNNER = 1,
};

G_DEFINE_FINAL_TYPE (DwSessionBenchPage, dw_session_bench_page, ADW_TYPE_BIN)

static void grade (DwSessionBenchPage *self);

static void
show_progress (DwSessionBenchPage *self)
{
  gboolean is_grading = self->grading != NULL;
  const char *state = self->has_changed ? _ ("Your history has changed since it was graded")
                                        : _ ("The 50 newest of each agent are read closely");

  adw_action_row_set_subtitle (self->grade_row, is_grading ? _ ("Reading every session…") : state);
  gtk_widget_set_sensitive (self->grade_button, !is_grading);
  g_object_set (self->spinner, "visible", is_grading, "spinning", is_grading, NULL);
}

static void
show_status (DwSessionBenchPage *self, const char *title, const char *description)
{
  AdwStatusPage *status = g_object_new (ADW_TYPE_STATUS_PAGE, "icon-name", "dw-formats-symbolic",
                                        "height-request", 300, NULL);

  gtk_widget_add_css_class (GTK_WIDGET (status), "compact");
  dw_ui_set_status (status, title, description);
  adw_bin_set_child (self->local, GTK_WIDGET (status));
}

/* Grading reads every session, so a board that is there is only ever replaced on request. */
static void
grade_if_blank (DwSessionBenchPage *self)
{
  GtkWidget *shown = adw_bin_get_child (self->local);

  if (self->grading == NULL && gtk_widget_get_mapped (GTK_WIDGET (self)) &&
      gtk_toggle_button_get_active (self->local_button) &&
      (shown == NULL || (self->has_changed && !DW_IS_BOARD_VIEW (shown))))
    grade (self);
}

static gpointer
grade_run (DwService *service, gpointer data, GCancellable *cancellable, GError **error)
{
  return dw_service_grade (service, NULL, NULL, cancellable, error);
}

static void
grade_done (GObject *object, GAsyncResult *task, gpointer owner)
{
  g_autoptr (GError) error = NULL;
  g_autoptr (DwBoard) board = dw_job_runner_run_finish (task, &error);
  DwSessionBenchPage *self = owner;
  g_autofree char *title = board != NULL ? dw_board_dup_title (board) : NULL;

  if (title != NULL)
    gtk_label_set_text (self->local_title, title);

  if (board == NULL)
    show_status (self, _ ("Cannot Grade the Stores"), error->message);
  else if (board->cards->len == 0)
    show_status (self, _ ("Nothing to Grade"),
                 _ ("No agent has saved a session on this computer."));
  else
    adw_bin_set_child (self->local, dw_board_view_new (board));

  g_clear_object (&self->grading);
  show_progress (self);
  grade_if_blank (self);
}

static void
grade (DwSessionBenchPage *self)
{
  static const DwJob job = { DW_LANE_OWN, grade_run, NULL, (GDestroyNotify) dw_board_unref };

  self->has_changed = FALSE;
  dw_job_runner_run_async (self->runner, &job, NULL, dw_cancellable_renew (&self->grading),
                           grade_done, self);
  show_progress (self);
}

static void
history_changed_cb (DwSessionBenchPage *self)
{
  self->has_changed = TRUE;
  show_progress (self);
  grade_if_blank (self);
}

static void
board_toggled_cb (DwSessionBenchPage *self)
{
  gboolean is_local = gtk_toggle_button_get_active (self->local_button);

  gtk_stack_set_visible_child_name (self->boards, is_local ? "local" : "published");
  grade_if_blank (self);
}

static void
show_published (DwSessionBenchPage *self)
{
  g_autoptr (DwBoard) board = dw_published_board_new ();
  g_autofree char *title = dw_board_dup_title (board);
  g_autofree char *credit =
      g_markup_printf_escaped ("<a href=\"%s\">%s</a>", board->source, _ (board->credit));

  gtk_label_set_text (self->published_title, title);
  gtk_label_set_markup (self->credit, credit);
  adw_bin_set_child (self->published, dw_board_view_new (board));
}

static void
dw_session_bench_page_map (GtkWidget *widget)
{
  DwSessionBenchPage *self = DW_SESSION_BENCH_PAGE (widget);

  if (adw_bin_get_child (self->published) == NULL)
    show_published (self);
  GTK_WIDGET_CLASS (dw_session_bench_page_parent_class)->map (widget);
  grade_if_blank (self);
}

static void
dw_session_bench_page_get_property (GObject *object, guint id, GValue *value, GParamSpec *pspec)
{
  g_value_set_object (value, DW_SESSION_BENCH_PAGE (object)->runner);
}

static void
dw_session_bench_page_set_property (GObject *object, guint id, const GValue *value,
                                    GParamSpec *pspec)
{
  DwSessionBenchPage *self = DW_SESSION_BENCH_PAGE (object);
  DwJobRunner *runner = g_value_get_object (value);

  if (runner == NULL || !g_set_object (&self->runner, runner))
    return;
  dw_ui_connect (runner, "changed", history_changed_cb, self);

  /* The demo's history has nothing to do with the programs that are installed. */
  if (!dw_job_runner_get_context (runner)->config->is_demo)
    {
      GtkWidget *probe_row = dw_probe_row_new (runner);

      gtk_list_box_append (self->actions, probe_row);
      dw_ui_connect (probe_row, "finished", grade, self);
    }
}

static void
dw_session_bench_page_dispose (GObject *object)
{
  DwSessionBenchPage *self = DW_SESSION_BENCH_PAGE (object);

  g_cancellable_cancel (self->grading);
  g_clear_object (&self->grading);
  if (self->runner != NULL)
    g_signal_handlers_disconnect_by_data (self->runner, self);
  adw_bin_set_child (ADW_BIN (self), NULL);
  gtk_widget_dispose_template (GTK_WIDGET (self), DW_TYPE_SESSION_BENCH_PAGE);
  g_clear_object (&self->runner);
  G_OBJECT_CLASS (dw_session_bench_page_parent_class)->dispose (object);
}

static void
dw_session_bench_page_class_init (DwSessionBenchPageClass *klass)
{
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS (klass);

  G_OBJECT_CLASS (klass)->dispose = dw_session_bench_page_dispose;
  G_OBJECT_CLASS (klass)->get_property = dw_session_bench_page_get_property;
  G_OBJECT_CLASS (klass)->set_property = dw_session_bench_page_set_property;
  widget_class->map = dw_session_bench_page_map;
  g_object_class_install_property (
      G_OBJECT_CLASS (klass), PROP_RUNNER,
      g_param_spec_object ("runner", NULL, NULL, DW_TYPE_JOB_RUNNER,
                           G_PARAM_READWRITE | G_PARAM_STATIC_STRINGS));

  gtk_widget_class_set_template_from_resource (
      widget_class, DW_RESOURCE ("session-bench/dw-session-bench-page.ui"));
  gtk_widget_class_bind_template_child (widget_class, DwSessionBenchPage, local_button);
  gtk_widget_class_bind_template_child (widget_class, DwSessionBenchPage, boards);
  gtk_widget_class_bind_template_child (widget_class, DwSessionBenchPage, published_title);
  gtk_widget_class_bind_template_child (widget_class, DwSessionBenchPage, credit);
  gtk_widget_class_bind_template_child (widget_class, DwSessionBenchPage, published);
  gtk_widget_class_bind_template_child (widget_class, DwSessionBenchPage, local_title);
  gtk_widget_class_bind_template_child (widget_class, DwSessionBenchPage, actions);
  gtk_widget_class_bind_template_child (widget_class, DwSessionBenchPage, grade_row);
  gtk_widget_class_bind_template_child (widget_class, DwSessionBenchPage, grade_button);
  gtk_widget_class_bind_template_child (widget_class, DwSessionBenchPage, spinner);
  gtk_widget_class_bind_template_child (widget_class, DwSessionBenchPage, local);
  gtk_widget_class_bind_template_callback (widget_class, board_toggled_cb);
  gtk_widget_class_bind_template_callback (widget_class, grade);
}

static void
dw_session_bench_page_init (DwSessionBenchPage *self)
{
  gtk_widget_init_template (GTK_WIDGET (self));
}

GtkWidget *
dw_session_bench_page_new (DwJobRunner *runner)
{
  return g_object_new (DW_TYPE_SESSION_BENCH_PAGE, "runner", runner, NULL);
}
