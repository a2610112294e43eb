#include "compatibility/dw-agent-card.h"

#include "common/dw-widget-util.h"
#include "compatibility/dw-check-details.h"
#include "compatibility/dw-findings.h"
#include "compatibility/dw-standing.h"
#include "compatibility/dw-validation.h"

struct _DwAgentCard
{
  GtkBox parent_instance;
  DwJobRunner *runner;
  DwCheckModel *check_model;
  const char *agent; /* Interned. */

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
  GtkWidget *layers;
};

G_DEFINE_FINAL_TYPE (DwAgentCard, dw_agent_card, GTK_TYPE_BOX)

static void
update_flags (DwAgentCard *self, JsonObject *result, gboolean names_drift)
{
  gboolean has_drift = dw_result_has_drift (result) && !names_drift;
  gboolean is_stale = dw_result_is_stale (result);
  gboolean needs_prebump = dw_result_needs_prebump (result);

  gtk_widget_set_visible (self->drift_flag, has_drift);
  gtk_widget_set_visible (self->stale_flag, is_stale);
  gtk_widget_set_visible (self->prebump_flag, needs_prebump);
  gtk_widget_set_visible (self->flags, has_drift || is_stale || needs_prebump);
}

static void
update_header (DwAgentCard *self, JsonObject *result)
{
  g_auto (DwStanding) standing = { 0 };
  g_autofree char *name = NULL;

  dw_standing_init (&standing, result);
  gtk_image_set_from_icon_name (self->icon, standing.icon_name);
  gtk_widget_set_css_classes (GTK_WIDGET (self->icon),
                              (const char *[]){ standing.css_class, NULL });
  gtk_widget_set_css_classes (GTK_WIDGET (self->headline),
                              (const char *[]){ "headline", standing.css_class, NULL });
  dw_ui_set_label (self->headline, standing.headline);
  dw_ui_set_label (self->summary, standing.summary);
  update_flags (self, result, standing.names_drift);

  name = g_strjoin (": ", gtk_label_get_text (self->name), standing.headline, NULL);
  gtk_accessible_update_property (GTK_ACCESSIBLE (self->header), GTK_ACCESSIBLE_PROPERTY_LABEL,
                                  name, GTK_ACCESSIBLE_PROPERTY_DESCRIPTION,
                                  gtk_label_get_text (self->summary), -1);
}

static void
update_details (DwAgentCard *self, JsonObject *result, gboolean is_unfolded)
{
  if (is_unfolded && self->layers == NULL)
    {
      self->findings = dw_findings_new (self->runner, self->check_model, self->agent);
      self->layers = dw_check_details_new ();
      gtk_box_insert_child_after (GTK_BOX (self), self->layers, GTK_WIDGET (self->header));
      gtk_box_insert_child_after (GTK_BOX (self), GTK_WIDGET (self->findings),
                                  GTK_WIDGET (self->header));
    }
  if (self->layers == NULL)
    return;

  gtk_widget_set_visible (self->layers, is_unfolded);
  if (is_unfolded)
    {
      dw_findings_set_result (self->findings, result);
      dw_check_details_set_result (self->layers, result);
    }
  else
    gtk_widget_hide (GTK_WIDGET (self->findings));
}

void
dw_agent_card_update (DwAgentCard *self)
{
  JsonObject *result = dw_check_model_get_result (self->check_model, self->agent);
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
dw_agent_card_new (DwJobRunner *runner, DwCheckModel *check_model, const DwAgent *agent)
{
  DwAgentCard *self = g_object_new (DW_TYPE_AGENT_CARD, NULL);

  self->runner = g_object_ref (runner);
  self->check_model = g_object_ref (check_model);
  self->agent = agent->key;
  self->validation = dw_validation_new (runner, check_model, agent->key);
  gtk_label_set_text (self->name, agent->name);
  gtk_box_append (GTK_BOX (self), GTK_WIDGET (self->validation));
  return self;
}
