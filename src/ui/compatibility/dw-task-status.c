#include "compatibility/dw-sidebar-private.h"

#include "common/dw-widget-util.h"
#include "compatibility/dw-flag-style-private.h"

struct _DwTaskStatus
{
  GtkBox parent_instance;
  DwAgentTask *task;
  GtkTextBuffer *log; /* The task's. */

  GtkSpinner *spinner;
  GtkImage *icon;
  GtkLabel *message;
  GtkWidget *cancel_button;
  GtkWidget *dismiss_button;
  GtkWidget *log_expander;
  GtkTextView *log_view;
};

G_DEFINE_FINAL_TYPE (DwTaskStatus, dw_task_status, GTK_TYPE_BOX)

static void
update (DwTaskStatus *self)
{
  static const DwFlagStyle styles[] = {
    [DW_TASK_WAITING] = { "content-loading-symbolic", "calm" },
    [DW_TASK_SUCCEEDED] = { "object-select-symbolic", "success" },
    [DW_TASK_INCONCLUSIVE] = { "dw-info-symbolic", "calm" },
    [DW_TASK_FAILED] = { "dialog-warning-symbolic", "error" },
  };
  DwTaskState state = dw_agent_task_get_state (self->task);
  gboolean is_working = state == DW_TASK_RUNNING || state == DW_TASK_SAVING;

  gtk_widget_set_visible (GTK_WIDGET (self), state != DW_TASK_IDLE);
  dw_ui_set_css_class (GTK_WIDGET (self), "failed", state == DW_TASK_FAILED);
  dw_ui_set_css_class (GTK_WIDGET (self), "succeeded", state == DW_TASK_SUCCEEDED);
  g_object_set (self->spinner, "visible", is_working, "spinning", is_working, NULL);
  gtk_widget_set_visible (GTK_WIDGET (self->icon), !is_working);
  if (styles[state].icon_name != NULL)
    dw_flag_style_apply (&styles[state], self->icon);

  gtk_widget_set_visible (self->cancel_button,
                          state == DW_TASK_WAITING || state == DW_TASK_RUNNING);
  gtk_widget_set_visible (self->dismiss_button, !dw_agent_task_is_busy (self->task));
  gtk_widget_set_visible (self->log_expander, state != DW_TASK_SUCCEEDED &&
                                                  gtk_text_buffer_get_char_count (self->log) > 0);
}

static void
cancel_clicked_cb (DwTaskStatus *self)
{
  dw_agent_task_cancel (self->task);
}

static void
dismiss_clicked_cb (DwTaskStatus *self)
{
  dw_agent_task_dismiss (self->task);
}

static void
dw_task_status_dispose (GObject *object)
{
  DwTaskStatus *self = DW_TASK_STATUS (object);

  gtk_widget_dispose_template (GTK_WIDGET (self), DW_TYPE_TASK_STATUS);
  g_clear_object (&self->log);
  g_clear_object (&self->task);
  G_OBJECT_CLASS (dw_task_status_parent_class)->dispose (object);
}

static void
dw_task_status_class_init (DwTaskStatusClass *klass)
{
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS (klass);

  G_OBJECT_CLASS (klass)->dispose = dw_task_status_dispose;
  gtk_widget_class_set_accessible_role (widget_class, GTK_ACCESSIBLE_ROLE_STATUS);
  gtk_widget_class_set_template_from_resource (widget_class,
                                               DW_RESOURCE ("compatibility/dw-task-status.ui"));
  gtk_widget_class_bind_template_child (widget_class, DwTaskStatus, spinner);
  gtk_widget_class_bind_template_child (widget_class, DwTaskStatus, icon);
  gtk_widget_class_bind_template_child (widget_class, DwTaskStatus, message);
  gtk_widget_class_bind_template_child (widget_class, DwTaskStatus, cancel_button);
  gtk_widget_class_bind_template_child (widget_class, DwTaskStatus, dismiss_button);
  gtk_widget_class_bind_template_child (widget_class, DwTaskStatus, log_expander);
  gtk_widget_class_bind_template_child (widget_class, DwTaskStatus, log_view);
  gtk_widget_class_bind_template_callback (widget_class, cancel_clicked_cb);
  gtk_widget_class_bind_template_callback (widget_class, dismiss_clicked_cb);
}

static void
dw_task_status_init (DwTaskStatus *self)
{
  gtk_widget_init_template (GTK_WIDGET (self));
}

GtkWidget *
dw_task_status_new (DwAgentTask *task)
{
  DwTaskStatus *self = g_object_new (DW_TYPE_TASK_STATUS, NULL);

  self->task = g_object_ref (task);
  g_object_get (task, "log", &self->log, NULL);
  gtk_text_view_set_buffer (self->log_view, self->log);
  g_object_bind_property (task, "message", self->message, "label", G_BINDING_SYNC_CREATE);
  dw_ui_connect (task, "notify::state", update, self);
  dw_ui_connect (self->log, "changed", update, self);
  update (self);
  return GTK_WIDGET (self);
}
