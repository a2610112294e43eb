#include "transcript/dw-session-view.h"

#include "base/dw-text.h"
#include "common/dw-widget-util.h"
#include "transcript/dw-chip-bar.h"
#include "transcript/dw-find-bar.h"
#include "transcript/dw-record-viewer.h"
#include "transcript/dw-session-actions.h"
#include "transcript/dw-session-header.h"

#include <glib/gi18n.h>

struct _DwSessionView
{
  AdwBin parent_instance;
  DwJobRunner *runner;
  DwRowModel *model;
  DwTarget *target; /* Where to go once the model has opened. */
  gboolean has_failed;
  char *left_id; /* The session that was left for a subagent, and where. */
  DwEventId left_at;

  GtkStack *pages;
  AdwStatusPage *failure;
  DwSessionHeader *header;
  DwChipBar *chips;
  GtkWidget *hidden_toggle;
  DwFindBar *find_bar;
  DwRowList *list;
  GtkWidget *nothing;
  GtkWidget *to_end;
};

enum
{
  PROP_RUNNER = 1,
  PROP_SHOWS_HIDDEN,
};

enum
{
  OPEN_SESSION,
  REVEAL_AGENT,
  N_SIGNALS,
};

static guint signals[N_SIGNALS];

G_DEFINE_FINAL_TYPE (DwSessionView, dw_session_view, ADW_TYPE_BIN)

static const struct
{
  const char *name;
  DwSessionAction *run;
} session_actions[] = {
  { "session.resume", dw_action_resume },
  { "session.resume-elsewhere", dw_action_resume_elsewhere },
  { "session.copy-command", dw_action_copy_command },
  { "session.export", dw_action_export },
  { "session.star", dw_action_star },
  { "session.rename", dw_action_rename },
  { "session.tags", dw_action_edit_tags },
  { "session.keep", dw_action_keep },
  { "session.restore", dw_action_restore },
  { "session.forget", dw_action_forget },
};

static DwTarget *
target_copy (const DwTarget *target)
{
  DwTarget *copy = g_memdup2 (target, sizeof *target);

  copy->query = target->query != NULL ? dw_query_ref (target->query) : NULL;
  copy->query_text = g_strdup (target->query_text != NULL ? target->query_text : "");
  copy->path = g_strdup (target->path);
  return copy;
}

static void
target_free (DwTarget *target)
{
  g_clear_pointer (&target->query, dw_query_unref);
  g_free ((char *) target->query_text);
  g_free ((char *) target->path);
  g_free (target);
}

static void
go_to (DwSessionView *self, const DwTarget *target)
{
  if (target->kind == DW_TARGET_END)
    dw_row_list_go_to_end (self->list);
  else if (target->kind == DW_TARGET_LINE)
    dw_record_viewer_show_line (GTK_WIDGET (self), self->model, target->path, target->line);
  else if (target->kind == DW_TARGET_START || target->event == DW_EVENT_NONE)
    dw_row_list_go_to_start (self->list);
  else if (target->kind == DW_TARGET_HIT && target->query != NULL)
    dw_find_bar_show_hit (self->find_bar, target->query, target->query_text, target->event,
                          target->field);
  else
    dw_row_model_reveal (self->model, target->event, NULL, DW_FIELD_NONE, 0);
}

static void
opened_cb (DwSessionView *self)
{
  DwSession *session = dw_row_model_get_session (self->model);
  GtkWidget *widget = GTK_WIDGET (self);

  self->has_failed = FALSE;
  dw_session_header_set_session (self->header, dw_job_runner_get_context (self->runner), session);
  gtk_widget_action_set_enabled (widget, "session.keep", !session->kept);
  gtk_widget_action_set_enabled (widget, "session.forget", session->kept);
  gtk_widget_action_set_enabled (widget, "session.restore", session->missing);
  gtk_stack_set_visible_child_name (self->pages, "session");

  if (self->target != NULL)
    go_to (self, self->target);
  g_clear_pointer (&self->target, target_free);
}

static void
failed_cb (DwSessionView *self, const GError *error)
{
  gboolean is_absent = g_error_matches (error, G_IO_ERROR, G_IO_ERROR_NOT_FOUND);

  self->has_failed = TRUE;
  dw_ui_set_status (self->failure,
                    is_absent ? _ ("Session Not Found") : _ ("Cannot Open the Session"),
                    error->message);
  gtk_stack_set_visible_child_name (self->pages, "failure");
}

static void
planned_cb (DwSessionView *self)
{
  const DwFoldState *folds = dw_row_model_get_fold_state (self->model);
  guint counts[DW_N_CHIPS];
  guint n_hidden;

  dw_fold_state_count (folds, counts, &n_hidden);
  gtk_widget_action_set_enabled (GTK_WIDGET (self), "session.show-hidden", n_hidden > 0);
  gtk_widget_set_visible (self->nothing,
                          dw_fold_state_step (folds, DW_EVENT_NONE, 1) == DW_EVENT_NONE);
  g_object_notify (G_OBJECT (self), "shows-hidden");
}

static void
adapted_cb (DwSessionView *self)
{
  gboolean is_narrow = dw_row_list_is_narrow (self->list);

  dw_session_header_set_narrow (self->header, is_narrow);
  dw_chip_bar_set_narrow (self->chips, is_narrow);
  dw_ui_set_css_class (GTK_WIDGET (self), "narrow", is_narrow);
  gtk_widget_set_visible (self->hidden_toggle, !is_narrow);
  gtk_widget_set_visible (self->to_end, dw_row_list_is_far_from_end (self->list));
}

/* Takes @model. */
static void
set_model (DwSessionView *self, DwRowModel *model)
{
  if (self->model != NULL)
    g_signal_handlers_disconnect_by_data (self->model, self);
  g_clear_object (&self->model);
  g_clear_pointer (&self->target, target_free);

  self->model = model;
  self->has_failed = FALSE;
  dw_row_list_set_model (self->list, model);
  dw_chip_bar_set_model (self->chips, model);
  dw_find_bar_set_model (self->find_bar, self->list, model);
  if (model == NULL)
    return;

  dw_ui_connect (model, "opened", opened_cb, self);
  dw_ui_connect (model, "failed", failed_cb, self);
  dw_ui_connect (model, "planned", planned_cb, self);
}

static void
step (DwSessionView *self, int direction)
{
  DwEventId stop;

  if (dw_find_bar_step (self->find_bar, direction))
    return;

  stop = dw_fold_state_find_stop (dw_row_model_get_fold_state (self->model),
                                  dw_row_list_get_current (self->list), direction);
  if (stop != DW_EVENT_NONE)
    dw_row_model_reveal (self->model, stop, NULL, DW_FIELD_NONE, 0);
  else if (direction > 0)
    dw_row_list_go_to_end (self->list);
  else
    dw_row_list_go_to_start (self->list);
}

static void
open_relative (DwSessionView *self, const DwSession *session, const char *id)
{
  if (g_strcmp0 (id, self->left_id) != 0)
    {
      dw_text_update (&self->left_id, session->id);
      self->left_at = dw_row_list_get_current (self->list);
    }
  g_signal_emit (self, signals[OPEN_SESSION], 0, session->agent, id);
}

static void
activate_cb (GtkWidget *widget, const char *name, GVariant *argument)
{
  DwSessionView *self = DW_SESSION_VIEW (widget);
  g_autoptr (DwSession) session = dw_session_view_get_session (self);

  if (session == NULL)
    return;

  /* Opening another session drops the model's reference. */
  dw_session_ref (session);
  for (guint i = 0; i < G_N_ELEMENTS (session_actions); i++)
    if (g_str_equal (name, session_actions[i].name))
      session_actions[i].run (widget, self->runner, session);

  if (g_str_equal (name, "session.find"))
    dw_find_bar_open (self->find_bar);
  else if (g_str_equal (name, "session.next") || g_str_equal (name, "session.previous"))
    step (self, g_str_equal (name, "session.next") ? 1 : -1);
  else if (g_str_equal (name, "session.go-to-start"))
    dw_row_list_go_to_start (self->list);
  else if (g_str_equal (name, "session.go-to-end"))
    dw_row_list_go_to_end (self->list);
  else if (g_str_equal (name, "session.details"))
    dw_session_header_show_details (self->header);
  else if (g_str_equal (name, "session.reveal-agent"))
    g_signal_emit (self, signals[REVEAL_AGENT], 0, session->agent);
  else if (g_str_equal (name, "session.open"))
    open_relative (self, session, g_variant_get_string (argument, NULL));
}

static void
dw_session_view_get_property (GObject *object, guint id, GValue *value, GParamSpec *pspec)
{
  DwRowModel *model = DW_SESSION_VIEW (object)->model;

  if (id == PROP_RUNNER)
    g_value_set_object (value, DW_SESSION_VIEW (object)->runner);
  else
    g_value_set_boolean (value, model != NULL && dw_row_model_get_fold_state (model)->shows_hidden);
}

static void
dw_session_view_set_property (GObject *object, guint id, const GValue *value, GParamSpec *pspec)
{
  DwRowModel *model = DW_SESSION_VIEW (object)->model;

  if (id == PROP_RUNNER)
    g_set_object (&DW_SESSION_VIEW (object)->runner, g_value_get_object (value));
  if (id == PROP_RUNNER || model == NULL)
    return;
  dw_row_model_get_fold_state (model)->shows_hidden = g_value_get_boolean (value);
  dw_row_model_refold (model);
}

static gboolean
dw_session_view_grab_focus (GtkWidget *widget)
{
  DwSessionView *self = DW_SESSION_VIEW (widget);

  return self->model != NULL && gtk_widget_grab_focus (GTK_WIDGET (self->list));
}

static void
dw_session_view_dispose (GObject *object)
{
  DwSessionView *self = DW_SESSION_VIEW (object);

  if (self->model != NULL)
    set_model (self, NULL);
  adw_bin_set_child (ADW_BIN (self), NULL);
  gtk_widget_dispose_template (GTK_WIDGET (self), DW_TYPE_SESSION_VIEW);
  g_clear_object (&self->runner);
  g_clear_pointer (&self->left_id, g_free);
  G_OBJECT_CLASS (dw_session_view_parent_class)->dispose (object);
}

static void
install_actions (GtkWidgetClass *widget_class)
{
  static const char *const names[] = { "session.find",        "session.next",
                                       "session.previous",    "session.details",
                                       "session.go-to-start", "session.go-to-end",
                                       "session.reveal-agent" };

  for (guint i = 0; i < G_N_ELEMENTS (session_actions); i++)
    gtk_widget_class_install_action (widget_class, session_actions[i].name, NULL, activate_cb);
  for (guint i = 0; i < G_N_ELEMENTS (names); i++)
    gtk_widget_class_install_action (widget_class, names[i], NULL, activate_cb);
  gtk_widget_class_install_action (widget_class, "session.open", "s", activate_cb);
  gtk_widget_class_install_property_action (widget_class, "session.show-hidden", "shows-hidden");
}

static void
dw_session_view_class_init (DwSessionViewClass *klass)
{
  GObjectClass *object_class = G_OBJECT_CLASS (klass);
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS (klass);

  object_class->get_property = dw_session_view_get_property;
  object_class->set_property = dw_session_view_set_property;
  object_class->dispose = dw_session_view_dispose;
  widget_class->grab_focus = dw_session_view_grab_focus;

  g_object_class_install_property (
      object_class, PROP_SHOWS_HIDDEN,
      g_param_spec_boolean ("shows-hidden", NULL, NULL, FALSE,
                            G_PARAM_READWRITE | G_PARAM_STATIC_STRINGS));
  g_object_class_install_property (
      G_OBJECT_CLASS (klass), PROP_RUNNER,
      g_param_spec_object ("runner", NULL, NULL, DW_TYPE_JOB_RUNNER,
                           G_PARAM_READWRITE | G_PARAM_STATIC_STRINGS));
  signals[OPEN_SESSION] =
      g_signal_new ("open-session", DW_TYPE_SESSION_VIEW, G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL,
                    G_TYPE_NONE, 2, G_TYPE_STRING, G_TYPE_STRING);
  signals[REVEAL_AGENT] = g_signal_new ("reveal-agent", DW_TYPE_SESSION_VIEW, G_SIGNAL_RUN_LAST, 0,
                                        NULL, NULL, NULL, G_TYPE_NONE, 1, G_TYPE_STRING);
  install_actions (widget_class);

  g_type_ensure (DW_TYPE_SESSION_HEADER);
  g_type_ensure (DW_TYPE_CHIP_BAR);
  g_type_ensure (DW_TYPE_FIND_BAR);
  g_type_ensure (DW_TYPE_ROW_LIST);
  gtk_widget_class_set_css_name (widget_class, "sessionview");
  gtk_widget_class_set_template_from_resource (widget_class,
                                               DW_RESOURCE ("transcript/dw-session-view.ui"));
  gtk_widget_class_bind_template_child (widget_class, DwSessionView, pages);
  gtk_widget_class_bind_template_child (widget_class, DwSessionView, failure);
  gtk_widget_class_bind_template_child (widget_class, DwSessionView, header);
  gtk_widget_class_bind_template_child (widget_class, DwSessionView, chips);
  gtk_widget_class_bind_template_child (widget_class, DwSessionView, hidden_toggle);
  gtk_widget_class_bind_template_child (widget_class, DwSessionView, find_bar);
  gtk_widget_class_bind_template_child (widget_class, DwSessionView, list);
  gtk_widget_class_bind_template_child (widget_class, DwSessionView, nothing);
  gtk_widget_class_bind_template_child (widget_class, DwSessionView, to_end);
  gtk_widget_class_bind_template_callback (widget_class, adapted_cb);
}

static void
dw_session_view_init (DwSessionView *self)
{
  gtk_widget_init_template (GTK_WIDGET (self));
}

GtkWidget *
dw_session_view_new (DwJobRunner *runner)
{
  return g_object_new (DW_TYPE_SESSION_VIEW, "runner", runner, NULL);
}

void
dw_session_view_show (DwSessionView *self, const char *agent, const char *id,
                      const DwTarget *target)
{
  DwTarget *copy = target_copy (target != NULL ? target : &(DwTarget){ DW_TARGET_START });

  if (g_strcmp0 (id, self->left_id) == 0)
    {
      if (target == NULL && self->left_at > 0)
        {
          copy->kind = DW_TARGET_EVENT;
          copy->event = self->left_at;
        }
      g_clear_pointer (&self->left_id, g_free);
    }
  set_model (self, dw_row_model_new (self->runner, agent, id));
  self->target = copy;
}

void
dw_session_view_clear (DwSessionView *self)
{
  set_model (self, NULL);
  gtk_stack_set_visible_child_name (self->pages, "empty");
}

DwSession *
dw_session_view_get_session (DwSessionView *self)
{
  return self->model != NULL && !self->has_failed ? dw_row_model_get_session (self->model) : NULL;
}

gboolean
dw_session_view_is_settled (DwSessionView *self)
{
  if (self->model == NULL || self->has_failed)
    return TRUE;
  return dw_row_model_get_session (self->model) != NULL && dw_row_list_is_settled (self->list);
}
