#include "compatibility/dw-agent-card-private.h"

#include "common/dw-widget-util.h"
#include "compatibility/dw-check-details-private.h"
#include "compatibility/dw-findings-private.h"
#include "compatibility/dw-validation-private.h"

struct _DwAgentCard
{
  GtkBox parent_instance;
  DwJobRunner *runner;
  DwCheckModel *check_model;
  DwAgentResultItem *item;

  GtkToggleButton *header;
  GtkImage *icon;
  GtkLabel *name;
  GtkLabel *headline;
  GtkImage *arrow;
  GtkLabel *summary;
  GtkWidget *flags;
  GtkWidget *drift_flag;
  GtkWidget *stale_flag;
  GtkWidget *prebump_flag;
  DwValidation *validation;
  DwFindings *findings; /* This and the next are made when it is first unfolded. */
  GtkWidget *details;
};

G_DEFINE_FINAL_TYPE (DwAgentCard, dw_agent_card, GTK_TYPE_BOX)

static void
update_flags (DwAgentCard *self, const DwAgentResult *result)
{
  gboolean has_drift = result->findings->len > 0 && !dw_agent_result_headline_is_drift (result);

  gtk_widget_set_visible (self->drift_flag, has_drift);
  gtk_widget_set_visible (self->flags,
                          has_drift || result->decision.is_stale || result->decision.needs_prebump);
}

static void
update_header (DwAgentCard *self, const DwAgentResult *result)
{
  g_autofree char *headline = NULL;
  g_autofree char *explanation = NULL;
  g_autofree char *style_class = NULL;
  g_autofree char *name = NULL;

  g_object_get (self->item, "headline", &headline, "explanation", &explanation, "style-class",
                &style_class, NULL);
  gtk_widget_set_css_classes (GTK_WIDGET (self->icon), (const char *[]){ style_class, NULL });
  gtk_widget_set_css_classes (GTK_WIDGET (self->headline),
                              (const char *[]){ "headline", style_class, NULL });
  dw_ui_set_label (self->headline, headline);
  dw_ui_set_label (self->summary, explanation);
  update_flags (self, result);

  name = g_strjoin (": ", result->name, headline, NULL);
  gtk_accessible_update_property (GTK_ACCESSIBLE (self->header), GTK_ACCESSIBLE_PROPERTY_LABEL,
                                  name, GTK_ACCESSIBLE_PROPERTY_DESCRIPTION,
                                  gtk_label_get_text (self->summary), -1);
}

static void
update_details (DwAgentCard *self, DwAgentResult *result, gboolean is_unfolded)
{
  if (is_unfolded && self->details == NULL)
    {
      self->findings = dw_findings_new (self->runner, self->check_model, result->agent);
      self->details = dw_check_details_new ();
      gtk_box_insert_child_after (GTK_BOX (self), self->details, GTK_WIDGET (self->header));
      gtk_box_insert_child_after (GTK_BOX (self), GTK_WIDGET (self->findings),
                                  GTK_WIDGET (self->header));
    }
  if (self->details == NULL)
    return;

  gtk_widget_set_visible (self->details, is_unfolded);
  if (is_unfolded)
    {
      dw_findings_set_result (self->findings, result);
      dw_check_details_set_result (self->details, result);
    }
  else
    gtk_widget_hide (GTK_WIDGET (self->findings));
}

void
dw_agent_card_update (DwAgentCard *self)
{
  DwAgentResult *result = dw_agent_result_item_get_result (self->item);
  gboolean is_unfolded = gtk_toggle_button_get_active (self->header);

  update_header (self, result);
  update_details (self, result, is_unfolded);
  dw_validation_set_unfolded (self->validation, is_unfolded);
  gtk_image_set_from_icon_name (self->arrow, is_unfolded ? "pan-up-symbolic" : "pan-down-symbolic");
  gtk_accessible_update_state (GTK_ACCESSIBLE (self->header), GTK_ACCESSIBLE_STATE_EXPANDED,
                               is_unfolded, -1);
}

void
dw_agent_card_reveal (DwAgentCard *self)
{
  gtk_toggle_button_set_active (self->header, TRUE);
  gtk_widget_grab_focus (GTK_WIDGET (self->header));
}

static void
dw_agent_card_dispose (GObject *object)
{
  DwAgentCard *self = DW_AGENT_CARD (object);

  gtk_widget_dispose_template (GTK_WIDGET (self), DW_TYPE_AGENT_CARD);
  g_clear_object (&self->item);
  g_clear_object (&self->check_model);
  g_clear_object (&self->runner);
  G_OBJECT_CLASS (dw_agent_card_parent_class)->dispose (object);
}

static void
dw_agent_card_class_init (DwAgentCardClass *klass)
{
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS (klass);

  G_OBJECT_CLASS (klass)->dispose = dw_agent_card_dispose;
  gtk_widget_class_set_template_from_resource (widget_class,
                                               DW_RESOURCE ("compatibility/dw-agent-card.ui"));
  gtk_widget_class_bind_template_child (widget_class, DwAgentCard, header);
  gtk_widget_class_bind_template_child (widget_class, DwAgentCard, icon);
  gtk_widget_class_bind_template_child (widget_class, DwAgentCard, name);
  gtk_widget_class_bind_template_child (widget_class, DwAgentCard, headline);
  gtk_widget_class_bind_template_child (widget_class, DwAgentCard, arrow);
  gtk_widget_class_bind_template_child (widget_class, DwAgentCard, summary);
  gtk_widget_class_bind_template_child (widget_class, DwAgentCard, flags);
  gtk_widget_class_bind_template_child (widget_class, DwAgentCard, drift_flag);
  gtk_widget_class_bind_template_child (widget_class, DwAgentCard, stale_flag);
  gtk_widget_class_bind_template_child (widget_class, DwAgentCard, prebump_flag);
  gtk_widget_class_bind_template_callback (widget_class, dw_agent_card_update);
}

static void
dw_agent_card_init (DwAgentCard *self)
{
  gtk_widget_init_template (GTK_WIDGET (self));
}

DwAgentCard *
dw_agent_card_new (DwJobRunner *runner, DwCheckModel *check_model, DwAgentResultItem *item)
{
  DwAgentCard *self = g_object_new (DW_TYPE_AGENT_CARD, NULL);

  self->runner = g_object_ref (runner);
  self->check_model = g_object_ref (check_model);
  self->item = g_object_ref (item);
  self->validation =
      dw_validation_new (runner, check_model, dw_agent_result_item_get_result (item)->agent);
  g_object_bind_property (item, "name", self->name, "label", G_BINDING_SYNC_CREATE);
  g_object_bind_property (item, "icon-name", self->icon, "icon-name", G_BINDING_SYNC_CREATE);
  g_object_bind_property (item, "is-stale", self->stale_flag, "visible", G_BINDING_SYNC_CREATE);
  g_object_bind_property (item, "needs-prebump", self->prebump_flag, "visible",
                          G_BINDING_SYNC_CREATE);
  gtk_box_append (GTK_BOX (self), GTK_WIDGET (self->validation));
  return self;
}
