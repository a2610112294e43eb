#include "compatibility/dw-sidebar-private.h"

#include "common/dw-dialogs.h"
#include "common/dw-widget-util.h"
#include "common/dw-wrap-box.h"
#include "compatibility/dw-findings-private.h"

#include <glib/gi18n.h>

struct _DwAgentPanel
{
  GtkBox parent_instance;
  DwAgentResultItem *item;
  DwAgentTask *task; /* The item's. */

  GtkLabel *explanation;
  GtkLabel *advice;
  DwFindings *findings;
  GtkWidget *repair_button;
  GtkWidget *validate_button;
  GtkWidget *accept_button;
  GtkWidget *upgrade_button;
  GtkWidget *undo_repairs_button;
  GtkWidget *undo_accept_button;
};

/* The user agrees to one version, whichever is the latest by the time of the answer. */
typedef struct
{
  DwAgentTask *task;
  char *version;
} UpgradeQuestion;

G_DEFINE_FINAL_TYPE (DwAgentPanel, dw_agent_panel, GTK_TYPE_BOX)

static DwAgentResult *
get_result (DwAgentPanel *self)
{
  return dw_agent_result_item_get_result (self->item);
}

/* A button shows where it applies, and works unless the task is busy. */
static void
offer (DwAgentPanel *self, GtkWidget *button, gboolean applies)
{
  gtk_widget_set_visible (button, applies);
  gtk_widget_action_set_enabled (GTK_WIDGET (self),
                                 gtk_actionable_get_action_name (GTK_ACTIONABLE (button)),
                                 applies && !dw_agent_task_is_busy (self->task));
}

static void
update_actions (DwAgentPanel *self)
{
  const DwAgentResult *result = get_result (self);
  const DwDecision *decision = &result->decision;
  gboolean can_repair = dw_agent_result_can_repair (result);
  const char *upgrade = dw_agent_result_item_get_upgrade (self->item);

  offer (self, self->repair_button, can_repair);
  offer (self, self->validate_button, dw_agent_result_item_can_validate (self->item, FALSE));
  offer (self, self->accept_button,
         result->findings->len > dw_finding_array_count_breaking (result->findings));
  offer (self, self->upgrade_button,
         upgrade != NULL &&
             dw_candidate_get_package (dw_agent_task_get_agent (self->task), upgrade) != NULL);
  offer (self, self->undo_repairs_button, !dw_repairs_is_empty (result->repairs));
  offer (self, self->undo_accept_button, dw_agent_result_has_accepted (result));
  dw_ui_set_css_class (self->validate_button, "suggested-action",
                       !can_repair && result->prebump == NULL &&
                           (decision->stale_sample || decision->needs_prebump));

  gtk_widget_action_set_enabled (GTK_WIDGET (self), "agent.validate-live",
                                 dw_agent_result_item_can_validate (self->item, TRUE) &&
                                     !dw_agent_task_is_busy (self->task));
  gtk_widget_action_set_enabled (GTK_WIDGET (self), "agent.copy-report",
                                 dw_agent_result_has_changes (result));
}

static void
update (DwAgentPanel *self)
{
  const DwAgentResult *result = get_result (self);
  gboolean is_flagged =
      result->decision.needs_attention || result->decision.format_drift != DW_DRIFT_NONE;
  g_autofree char *explanation = dw_agent_result_dup_explanation (result);
  g_autofree char *advice = dw_agent_result_dup_advice (result, DW_AUDIENCE_WINDOW);

  dw_ui_set_label (self->explanation, explanation);
  dw_ui_set_label (self->advice, is_flagged ? advice : NULL);
  dw_findings_set (self->findings, result->agent, result->findings);
  update_actions (self);
}

static void
validate_cb (GtkWidget *widget, const char *action, GVariant *parameter)
{
  dw_agent_task_validate (DW_AGENT_PANEL (widget)->task, FALSE);
}

static void
live_confirmed_cb (GtkWidget *window, gpointer task)
{
  if (!dw_agent_task_is_busy (task))
    dw_agent_task_validate (task, TRUE);
}

/* The row may be made anew while the question is open, so the answer goes to the task. */
static GtkWidget *
confirm (DwAgentPanel *self, const char *heading, const char *body, const char *action,
         AdwResponseAppearance appearance, DwConfirmFunc func)
{
  return dw_dialog_confirm (GTK_WIDGET (gtk_widget_get_root (GTK_WIDGET (self))), heading, body,
                            action, appearance, func, g_object_ref (self->task), g_object_unref);
}

static void
validate_live_cb (GtkWidget *widget, const char *action, GVariant *parameter)
{
  DwAgentPanel *self = DW_AGENT_PANEL (widget);
  const DwAgent *agent = dw_agent_task_get_agent (self->task);
  g_autofree char *body =
      agent->spec->prebump->real_home_session
          ? g_strdup_printf (_ ("%s will answer one prompt with your account, which spends some of "
                                "your quota. It runs in your own home folder, so the session will "
                                "be in your history."),
                             agent->name)
          : g_strdup_printf (
                _ ("%s will answer one prompt with your account, which spends some of "
                   "your quota. It runs in a sandbox, with a copy of your key or login "
                   "that is deleted afterwards."),
                agent->name);

  confirm (self, _ ("Validate With Your Account?"), body, _ ("_Spend Quota"),
           ADW_RESPONSE_DESTRUCTIVE, live_confirmed_cb);
}

static void
upgrade_question_free (gpointer data)
{
  g_autofree UpgradeQuestion *question = data;

  g_object_unref (question->task);
  g_free (question->version);
}

static void
upgrade_confirmed_cb (GtkWidget *window, gpointer data)
{
  const UpgradeQuestion *question = data;

  if (!dw_agent_task_is_busy (question->task))
    dw_agent_task_test_upgrade (question->task, question->version);
}

static void
test_upgrade_cb (GtkWidget *widget, const char *action, GVariant *parameter)
{
  DwAgentPanel *self = DW_AGENT_PANEL (widget);
  UpgradeQuestion question = { g_object_ref (self->task),
                               g_strdup (dw_agent_result_item_get_upgrade (self->item)) };
  g_autofree char *body =
      dw_candidate_dup_question (dw_agent_task_get_agent (self->task), question.version);

  dw_dialog_confirm (GTK_WIDGET (gtk_widget_get_root (widget)), _ ("Test Before Upgrading?"), body,
                     _ ("_Download and Test"), ADW_RESPONSE_SUGGESTED, upgrade_confirmed_cb,
                     g_memdup2 (&question, sizeof question), upgrade_question_free);
}

static void
accept_cb (GtkWidget *widget, const char *action, GVariant *parameter)
{
  dw_agent_task_accept (DW_AGENT_PANEL (widget)->task);
}

static void
undo_accept_cb (GtkWidget *widget, const char *action, GVariant *parameter)
{
  dw_agent_task_undo_accept (DW_AGENT_PANEL (widget)->task);
}

static void
repair_cb (GtkWidget *widget, const char *action, GVariant *parameter)
{
  dw_agent_task_plan_repair (DW_AGENT_PANEL (widget)->task);
}

static void
undo_repairs_cb (GtkWidget *widget, const char *action, GVariant *parameter)
{
  dw_agent_task_undo_repairs (DW_AGENT_PANEL (widget)->task);
}

/* Takes @what. */
static void
add_repair_step (GtkListBox *steps, char *what, const DwLoss *recovered)
{
  g_autofree char *title = what;
  g_autofree char *amount = dw_loss_describe (recovered);
  g_autofree char *subtitle = g_strdup_printf (_ ("Brings back %s"), amount);

  gtk_list_box_append (steps, dw_ui_new_row (title, recovered->sessions > 0 ? subtitle : NULL));
}

static GtkWidget *
repair_preview_new (const DwRepairPlan *plan)
{
  GtkListBox *steps = g_object_new (GTK_TYPE_LIST_BOX, "selection-mode", GTK_SELECTION_NONE, NULL);

  gtk_widget_add_css_class (GTK_WIDGET (steps), "boxed-list");
  for (guint i = 0; i < plan->repairs->len; i++)
    {
      const DwRepair *repair = plan->repairs->pdata[i];

      add_repair_step (steps, dw_mapping_describe (repair->mapping), &repair->recovered);
    }
  for (guint i = 0; i < plan->roots->len; i++)
    add_repair_step (steps, dw_new_root_describe (plan->roots->pdata[i]),
                     &g_array_index (plan->found, DwLoss, i));
  return GTK_WIDGET (steps);
}

static void
repair_confirmed_cb (GtkWidget *window, gpointer task)
{
  if (!dw_agent_task_is_busy (task))
    dw_agent_task_apply_repair (task);
}

static void
planned_cb (DwAgentPanel *self, const DwRepairPlan *plan)
{
  g_autofree char *heading = g_strdup_printf (_ ("Repair %s?"), get_result (self)->name);
  GtkWidget *dialog =
      confirm (self, heading,
               _ ("This changes only how Driftwood reads the sessions, and can be undone. The "
                  "agent’s own files stay as they are."),
               _ ("_Apply Repair"), ADW_RESPONSE_SUGGESTED, repair_confirmed_cb);

  adw_message_dialog_set_extra_child (ADW_MESSAGE_DIALOG (dialog), repair_preview_new (plan));
}

static void
copy_report_cb (GtkWidget *widget, const char *action, GVariant *parameter)
{
  g_autoptr (GError) error = NULL;
  g_autofree char *text = dw_check_dup_bug_report (get_result (DW_AGENT_PANEL (widget)), &error);

  if (text != NULL)
    dw_ui_copy (widget, text, _ ("Bug report copied"));
  else
    dw_dialog_show_error (widget, _ ("Nothing Was Copied"), error->message);
}

static void
show_timeline_cb (GtkWidget *widget, const char *action, GVariant *parameter)
{
  gtk_widget_activate_action (widget, "win.show-timeline", "s",
                              get_result (DW_AGENT_PANEL (widget))->agent);
}

static void
dw_agent_panel_dispose (GObject *object)
{
  DwAgentPanel *self = DW_AGENT_PANEL (object);

  gtk_widget_dispose_template (GTK_WIDGET (self), DW_TYPE_AGENT_PANEL);
  g_clear_object (&self->item);
  G_OBJECT_CLASS (dw_agent_panel_parent_class)->dispose (object);
}

static void
dw_agent_panel_class_init (DwAgentPanelClass *klass)
{
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS (klass);

  G_OBJECT_CLASS (klass)->dispose = dw_agent_panel_dispose;
  gtk_widget_class_install_action (widget_class, "agent.validate", NULL, validate_cb);
  gtk_widget_class_install_action (widget_class, "agent.validate-live", NULL, validate_live_cb);
  gtk_widget_class_install_action (widget_class, "agent.test-upgrade", NULL, test_upgrade_cb);
  gtk_widget_class_install_action (widget_class, "agent.accept", NULL, accept_cb);
  gtk_widget_class_install_action (widget_class, "agent.undo-accept", NULL, undo_accept_cb);
  gtk_widget_class_install_action (widget_class, "agent.repair", NULL, repair_cb);
  gtk_widget_class_install_action (widget_class, "agent.undo-repairs", NULL, undo_repairs_cb);
  gtk_widget_class_install_action (widget_class, "agent.copy-report", NULL, copy_report_cb);
  gtk_widget_class_install_action (widget_class, "agent.show-timeline", NULL, show_timeline_cb);

  g_type_ensure (DW_TYPE_FINDINGS);
  g_type_ensure (DW_TYPE_WRAP_BOX);
  gtk_widget_class_set_template_from_resource (widget_class,
                                               DW_RESOURCE ("compatibility/dw-agent-panel.ui"));
  gtk_widget_class_bind_template_child (widget_class, DwAgentPanel, explanation);
  gtk_widget_class_bind_template_child (widget_class, DwAgentPanel, advice);
  gtk_widget_class_bind_template_child (widget_class, DwAgentPanel, findings);
  gtk_widget_class_bind_template_child (widget_class, DwAgentPanel, repair_button);
  gtk_widget_class_bind_template_child (widget_class, DwAgentPanel, validate_button);
  gtk_widget_class_bind_template_child (widget_class, DwAgentPanel, accept_button);
  gtk_widget_class_bind_template_child (widget_class, DwAgentPanel, upgrade_button);
  gtk_widget_class_bind_template_child (widget_class, DwAgentPanel, undo_repairs_button);
  gtk_widget_class_bind_template_child (widget_class, DwAgentPanel, undo_accept_button);
}

static void
dw_agent_panel_init (DwAgentPanel *self)
{
  gtk_widget_init_template (GTK_WIDGET (self));
}

GtkWidget *
dw_agent_panel_new (DwAgentResultItem *item)
{
  DwAgentPanel *self = g_object_new (DW_TYPE_AGENT_PANEL, NULL);

  self->item = g_object_ref (item);
  self->task = dw_agent_result_item_get_task (item);
  dw_ui_connect (item, "changed", update, self);
  dw_ui_connect (self->task, "notify::state", update_actions, self);
  dw_ui_connect (self->task, "planned", planned_cb, self);
  update (self);
  return GTK_WIDGET (self);
}
