#include "compatibility/dw-sidebar-private.h"

#include "common/dw-widget-util.h"

struct _DwAgentSection
{
  GtkBox parent_instance;
  GListModel *items;

  GtkToggleButton *header;
  GtkImage *arrow;
  GtkLabel *title;
  GtkLabel *count;
  GtkListBox *list;
};

G_DEFINE_FINAL_TYPE (DwAgentSection, dw_agent_section, GTK_TYPE_BOX)

static GtkWidget *
create_row_cb (gpointer item, gpointer data)
{
  return dw_sidebar_row_new (item);
}

/* A folded section has no rows at all. */
static void
toggled_cb (DwAgentSection *self)
{
  gboolean is_open = gtk_toggle_button_get_active (self->header);

  gtk_list_box_bind_model (self->list, is_open ? self->items : NULL, create_row_cb, NULL, NULL);
  gtk_widget_set_visible (GTK_WIDGET (self->list), is_open);
  dw_ui_show_unfolded (self->header, self->arrow);
}

static void
update_count (DwAgentSection *self)
{
  guint count = g_list_model_get_n_items (self->items);
  g_autofree char *number = g_strdup_printf ("%u", count);

  gtk_label_set_text (self->count, number);
  gtk_accessible_update_property (GTK_ACCESSIBLE (self->header),
                                  GTK_ACCESSIBLE_PROPERTY_DESCRIPTION, number, -1);
  gtk_widget_set_visible (GTK_WIDGET (self), count > 0);
}

static void
dw_agent_section_dispose (GObject *object)
{
  DwAgentSection *self = DW_AGENT_SECTION (object);

  if (self->list != NULL)
    gtk_list_box_bind_model (self->list, NULL, NULL, NULL, NULL);
  gtk_widget_dispose_template (GTK_WIDGET (self), DW_TYPE_AGENT_SECTION);
  g_clear_object (&self->items);
  G_OBJECT_CLASS (dw_agent_section_parent_class)->dispose (object);
}

static void
dw_agent_section_class_init (DwAgentSectionClass *klass)
{
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS (klass);

  G_OBJECT_CLASS (klass)->dispose = dw_agent_section_dispose;
  gtk_widget_class_set_template_from_resource (widget_class,
                                               DW_RESOURCE ("compatibility/dw-agent-section.ui"));
  gtk_widget_class_bind_template_child (widget_class, DwAgentSection, header);
  gtk_widget_class_bind_template_child (widget_class, DwAgentSection, arrow);
  gtk_widget_class_bind_template_child (widget_class, DwAgentSection, title);
  gtk_widget_class_bind_template_child (widget_class, DwAgentSection, count);
  gtk_widget_class_bind_template_child (widget_class, DwAgentSection, list);
  gtk_widget_class_bind_template_callback (widget_class, toggled_cb);
}

static void
dw_agent_section_init (DwAgentSection *self)
{
  gtk_widget_init_template (GTK_WIDGET (self));
  dw_ui_show_unfolded (self->header, self->arrow);
}

DwAgentSection *
dw_agent_section_new (const char *title, GListModel *items)
{
  DwAgentSection *self = g_object_new (DW_TYPE_AGENT_SECTION, NULL);

  self->items = g_object_ref (items);
  dw_ui_connect (items, "items-changed", update_count, self);
  update_count (self);

  gtk_widget_set_visible (GTK_WIDGET (self->header), title != NULL);
  gtk_toggle_button_set_active (self->header, title == NULL);
  if (title != NULL)
    {
      gtk_label_set_text (self->title, title);
      dw_ui_set_name (GTK_WIDGET (self->header), title);
    }
  return self;
}

void
dw_agent_section_reveal (DwAgentSection *self, DwAgentResultItem *item)
{
  for (guint i = 0; i < g_list_model_get_n_items (self->items); i++)
    {
      g_autoptr (DwAgentResultItem) own = g_list_model_get_item (self->items, i);

      if (own != item)
        continue;
      gtk_toggle_button_set_active (self->header, TRUE);
      g_object_set (item, "expanded", TRUE, NULL);
      dw_ui_focus_when_shown (GTK_WIDGET (gtk_list_box_get_row_at_index (self->list, (int) i)));
    }
}
