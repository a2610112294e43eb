#include "session-bench/dw-session-bench-page-private.h"

#include "common/dw-widget-util.h"

#include <glib/gi18n.h>

struct _DwSessionBenchPage
{
  AdwBin parent_instance;
  DwJobRunner *runner;
  GSignalGroup *runner_signals;
  GCancellable *grading;    /* NULL unless the stores are being read. */
  gboolean is_stale;        /* The index has changed since grading last began. */
  DwBoard *published_board; /* NULL until the page is first shown. */
  DwBoard *local_board;     /* NULL unless it has a card. */

  GtkToggleButton *local_button;
  GtkStack *boards;
  AdwStatusPage *status;
};

enum
{
  PROP_RUNNER = 1,
  PROP_GRADING,
  PROP_STALE,
  PROP_PUBLISHED_BOARD,
  PROP_LOCAL_BOARD,
  N_PROPS,
};

static GParamSpec *properties[N_PROPS];

G_DEFINE_FINAL_TYPE (DwSessionBenchPage, dw_session_bench_page, ADW_TYPE_BIN)

static void grade (DwSessionBenchPage *self);

static char *
dup_title (DwSessionBenchPage *self, DwBoard *board)
{
  return board != NULL ? dw_board_dup_title (board) : g_strdup (_ ("On this computer"));
}

static char *
dup_credit (DwSessionBenchPage *self, DwBoard *board)
{
  if (board == NULL)
    return NULL;
  return g_markup_printf_escaped ("<a href=\"%s\">%s</a>", board->source, _ (board->credit));
}

static char *
describe_grading (DwSessionBenchPage *self, gboolean is_grading, gboolean is_stale)
{
  if (is_grading)
    return g_strdup (_ ("Reading every session…"));
  return g_strdup (is_stale ? _ ("Your history has changed since it was graded")
                            : _ ("The 50 newest of each agent are read closely"));
}

/* Grading reads every session, so an existing board is only replaced on request. */
static void
grade_if_blank (DwSessionBenchPage *self)
{
  if (self->local_board == NULL && self->is_stale && self->grading == NULL &&
      gtk_widget_get_mapped (GTK_WIDGET (self)) &&
      gtk_toggle_button_get_active (self->local_button))
    grade (self);
}

static gpointer
grade_run (DwService *service, gpointer data, GCancellable *cancellable, GError **error)
{
  return dw_service_grade (service, NULL, NULL, cancellable, error);
}

static void
graded_cb (GObject *runner, GAsyncResult *result, gpointer owner)
{
  DwSessionBenchPage *self = owner;
  g_autoptr (GError) error = NULL;
  g_autoptr (DwBoard) board = dw_job_runner_run_finish (result, &error);

  g_clear_pointer (&self->local_board, dw_board_unref);
  if (board == NULL)
    dw_ui_set_status (self->status, _ ("Cannot Grade the Stores"), error->message);
  else if (board->cards->len == 0)
    dw_ui_set_status (self->status, _ ("Nothing to Grade"),
                      _ ("No agent has saved a session on this computer."));
  else
    self->local_board = g_steal_pointer (&board);
  gtk_widget_set_visible (GTK_WIDGET (self->status), self->local_board == NULL);

  g_clear_object (&self->grading);
  g_object_notify_by_pspec (G_OBJECT (self), properties[PROP_LOCAL_BOARD]);
  g_object_notify_by_pspec (G_OBJECT (self), properties[PROP_GRADING]);
  grade_if_blank (self);
}

static void
set_stale (DwSessionBenchPage *self, gboolean is_stale)
{
  self->is_stale = is_stale;
  g_object_notify_by_pspec (G_OBJECT (self), properties[PROP_STALE]);
}

static void
grade (DwSessionBenchPage *self)
{
  static const DwJob job = { DW_LANE_OWN, grade_run, NULL, (GDestroyNotify) dw_board_unref };

  dw_job_runner_run_async (self->runner, &job, NULL, dw_cancellable_renew (&self->grading),
                           graded_cb, self);
  g_object_notify_by_pspec (G_OBJECT (self), properties[PROP_GRADING]);
  set_stale (self, FALSE);
}

static void
history_changed_cb (DwSessionBenchPage *self)
{
  set_stale (self, TRUE);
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
dw_session_bench_page_map (GtkWidget *widget)
{
  DwSessionBenchPage *self = DW_SESSION_BENCH_PAGE (widget);

  if (self->published_board == NULL)
    {
      self->published_board = dw_published_board_new ();
      g_object_notify_by_pspec (G_OBJECT (self), properties[PROP_PUBLISHED_BOARD]);
    }
  GTK_WIDGET_CLASS (dw_session_bench_page_parent_class)->map (widget);
  grade_if_blank (self);
}

static void
dw_session_bench_page_get_property (GObject *object, guint id, GValue *value, GParamSpec *pspec)
{
  DwSessionBenchPage *self = DW_SESSION_BENCH_PAGE (object);

  switch (id)
    {
    case PROP_RUNNER:
      g_value_set_object (value, self->runner);
      break;
    case PROP_GRADING:
      g_value_set_boolean (value, self->grading != NULL);
      break;
    case PROP_STALE:
      g_value_set_boolean (value, self->is_stale);
      break;
    case PROP_PUBLISHED_BOARD:
      g_value_set_boxed (value, self->published_board);
      break;
    case PROP_LOCAL_BOARD:
      g_value_set_boxed (value, self->local_board);
      break;
    default:
      G_OBJECT_WARN_INVALID_PROPERTY_ID (object, id, pspec);
    }
}

static void
dw_session_bench_page_set_property (GObject *object, guint id, const GValue *value,
                                    GParamSpec *pspec)
{
  DwSessionBenchPage *self = DW_SESSION_BENCH_PAGE (object);

  switch (id)
    {
    case PROP_RUNNER:
      g_set_object (&self->runner, g_value_get_object (value));
      g_signal_group_set_target (self->runner_signals, self->runner);
      break;
    default:
      G_OBJECT_WARN_INVALID_PROPERTY_ID (object, id, pspec);
    }
}

static void
dw_session_bench_page_dispose (GObject *object)
{
  DwSessionBenchPage *self = DW_SESSION_BENCH_PAGE (object);

  dw_cancellable_clear (&self->grading);
  g_clear_object (&self->runner_signals);
  adw_bin_set_child (ADW_BIN (self), NULL);
  gtk_widget_dispose_template (GTK_WIDGET (self), DW_TYPE_SESSION_BENCH_PAGE);
  g_clear_object (&self->runner);
  g_clear_pointer (&self->published_board, dw_board_unref);
  g_clear_pointer (&self->local_board, dw_board_unref);
  G_OBJECT_CLASS (dw_session_bench_page_parent_class)->dispose (object);
}

static void
dw_session_bench_page_class_init (DwSessionBenchPageClass *klass)
{
  GObjectClass *object_class = G_OBJECT_CLASS (klass);
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS (klass);

  object_class->dispose = dw_session_bench_page_dispose;
  object_class->get_property = dw_session_bench_page_get_property;
  object_class->set_property = dw_session_bench_page_set_property;

  properties[PROP_RUNNER] = g_param_spec_object ("runner", NULL, NULL, DW_TYPE_JOB_RUNNER,
                                                 G_PARAM_READWRITE | G_PARAM_STATIC_STRINGS);
  properties[PROP_GRADING] = g_param_spec_boolean ("grading", NULL, NULL, FALSE,
                                                   G_PARAM_READABLE | G_PARAM_STATIC_STRINGS);
  properties[PROP_STALE] =
      g_param_spec_boolean ("stale", NULL, NULL, FALSE, G_PARAM_READABLE | G_PARAM_STATIC_STRINGS);
  properties[PROP_PUBLISHED_BOARD] = g_param_spec_boxed (
      "published-board", NULL, NULL, DW_TYPE_BOARD, G_PARAM_READABLE | G_PARAM_STATIC_STRINGS);
  properties[PROP_LOCAL_BOARD] = g_param_spec_boxed ("local-board", NULL, NULL, DW_TYPE_BOARD,
                                                     G_PARAM_READABLE | G_PARAM_STATIC_STRINGS);
  g_object_class_install_properties (object_class, N_PROPS, properties);
  widget_class->map = dw_session_bench_page_map;

  g_type_ensure (DW_TYPE_BOARD_VIEW);
  g_type_ensure (DW_TYPE_PROBE_ROW);
  gtk_widget_class_set_template_from_resource (
      widget_class, DW_RESOURCE ("session-bench/dw-session-bench-page.ui"));
  gtk_widget_class_bind_template_child (widget_class, DwSessionBenchPage, local_button);
  gtk_widget_class_bind_template_child (widget_class, DwSessionBenchPage, boards);
  gtk_widget_class_bind_template_child (widget_class, DwSessionBenchPage, status);
  gtk_widget_class_bind_template_callback (widget_class, dup_title);
  gtk_widget_class_bind_template_callback (widget_class, dup_credit);
  gtk_widget_class_bind_template_callback (widget_class, describe_grading);
  gtk_widget_class_bind_template_callback (widget_class, board_toggled_cb);
  gtk_widget_class_bind_template_callback (widget_class, grade);
}

static void
dw_session_bench_page_init (DwSessionBenchPage *self)
{
  self->is_stale = TRUE;
  self->runner_signals = g_signal_group_new (DW_TYPE_JOB_RUNNER);
  g_signal_group_connect_swapped (self->runner_signals, "changed", G_CALLBACK (history_changed_cb),
                                  self);
  gtk_widget_init_template (GTK_WIDGET (self));
}
