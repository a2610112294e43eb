#include "session-bench/dw-session-bench-page-private.h"

#include "common/dw-widget-util.h"

#include <glib/gi18n.h>

#define DW_TYPE_GATE_VIEW (dw_gate_view_get_type ())
G_DECLARE_FINAL_TYPE (DwGateView, dw_gate_view, DW, GATE_VIEW, GtkBox)

struct _DwGateView
{
  GtkBox parent_instance;
  gboolean shows_verdict; /* In words below the rule, in place of a mark beside it. */
  GtkWidget *page;        /* Weak. */
  char *session;

  AdwBin *mark;
  GtkLabel *title;
  GtkLabel *rule;
  GtkLabel *verdict;
  GtkLabel *message;
  GtkBox *notes;
  GtkLabel *source;
  GtkWidget *link;
  GtkWidget *session_button;
};

#define DW_TYPE_GATE_POPOVER (dw_gate_popover_get_type ())
G_DECLARE_FINAL_TYPE (DwGatePopover, dw_gate_popover, DW, GATE_POPOVER, GtkPopover)

struct _DwGatePopover
{
  GtkPopover parent_instance;
  DwGateView *view;
};

enum
{
  PROP_SHOWS_VERDICT = 1,
  N_PROPS,
};

static GParamSpec *properties[N_PROPS];

G_DEFINE_FINAL_TYPE (DwGateView, dw_gate_view, GTK_TYPE_BOX)
G_DEFINE_FINAL_TYPE (DwGatePopover, dw_gate_popover, GTK_TYPE_POPOVER)

static const struct
{
  const char *icon;
  const char *sign;
  const char *css_class;
} looks[] = {
  [DW_CELL_NOT_RUN] = { NULL, "?", "not-run" },
  [DW_CELL_PASS] = { "object-select-symbolic", NULL, "pass" },
  [DW_CELL_FAIL] = { "window-close-symbolic", NULL, "fail" },
  [DW_CELL_NOT_APPLICABLE] = { NULL, "–", "unscored" },
  [DW_CELL_UNTESTED] = { NULL, "·", "unscored" },
};

GtkWidget *
dw_cell_mark_new (DwCellState state)
{
  GtkWidget *mark = looks[state].icon != NULL ? gtk_image_new_from_icon_name (looks[state].icon)
                                              : gtk_label_new (looks[state].sign);

  gtk_widget_set_valign (mark, GTK_ALIGN_CENTER);
  gtk_widget_add_css_class (mark, "gate-mark");
  gtk_widget_add_css_class (mark, looks[state].css_class);
  dw_ui_set_name (mark, dw_cell_state_get_label (state));
  return mark;
}

/* The popover or dialog around the view would cover the session, so it is closed. */
static void
open_session_cb (DwGateView *self)
{
  GtkWidget *popover = gtk_widget_get_ancestor (GTK_WIDGET (self), GTK_TYPE_POPOVER);
  GtkRoot *root = gtk_widget_get_root (GTK_WIDGET (self));
  g_autofree char *session = g_strdup (self->session);
  GtkWidget *page = self->page;

  if (page == NULL)
    return;
  if (popover != NULL)
    gtk_popover_popdown (GTK_POPOVER (popover));
  else if (root != gtk_widget_get_root (page))
    gtk_window_close (GTK_WINDOW (root));
  gtk_widget_activate_action (page, "win.open-session", "s", session);
}

/* Evidence can name a file in any bytes. */
static void
set_text (GtkLabel *label, const char *text)
{
  g_autofree char *valid = text != NULL ? g_utf8_make_valid (text, -1) : NULL;

  dw_ui_set_label (label, valid);
}

static void
show_gate (DwGateView *self, const DwCard *card, DwGateId id, GtkWidget *page)
{
  const DwGate *gate = &dw_gates[id];
  const DwCell *cell = &card->cells[id];
  g_autofree char *title = g_strdup_printf ("%s · %s", gate->id, _ (gate->name));
  g_autofree char *verdict = g_strdup_printf (C_ ("agent and verdict", "%s: %s"), card->name,
                                              dw_cell_state_get_label (cell->state));
  g_autofree char *source = dw_cell_dup_source (cell);

  g_set_weak_pointer (&self->page, page);
  self->session = g_strdup (cell->session);

  adw_bin_set_child (self->mark, dw_cell_mark_new (cell->state));
  gtk_label_set_text (self->title, title);
  gtk_label_set_text (self->rule, _ (gate->rule));
  gtk_label_set_text (self->verdict, verdict);
  set_text (self->message, cell->message);
  for (guint i = 0; i < cell->notes->len; i++)
    gtk_box_append (self->notes, dw_ui_new_paragraph (cell->notes->pdata[i], "small"));
  gtk_widget_set_visible (GTK_WIDGET (self->notes), cell->notes->len > 0);
  set_text (self->source, source);
  if (cell->link != NULL)
    g_object_set (self->link, "uri", cell->link, "visible", TRUE, NULL);
  gtk_widget_set_visible (self->session_button, cell->session != NULL);
}

static void
dw_gate_view_get_property (GObject *object, guint id, GValue *value, GParamSpec *pspec)
{
  DwGateView *self = DW_GATE_VIEW (object);

  switch (id)
    {
    case PROP_SHOWS_VERDICT:
      g_value_set_boolean (value, self->shows_verdict);
      break;
    default:
      G_OBJECT_WARN_INVALID_PROPERTY_ID (object, id, pspec);
    }
}

static void
dw_gate_view_set_property (GObject *object, guint id, const GValue *value, GParamSpec *pspec)
{
  DwGateView *self = DW_GATE_VIEW (object);

  switch (id)
    {
    case PROP_SHOWS_VERDICT:
      self->shows_verdict = g_value_get_boolean (value);
      break;
    default:
      G_OBJECT_WARN_INVALID_PROPERTY_ID (object, id, pspec);
    }
}

static void
dw_gate_view_dispose (GObject *object)
{
  DwGateView *self = DW_GATE_VIEW (object);

  gtk_widget_dispose_template (GTK_WIDGET (self), DW_TYPE_GATE_VIEW);
  g_clear_weak_pointer (&self->page);
  g_clear_pointer (&self->session, g_free);
  G_OBJECT_CLASS (dw_gate_view_parent_class)->dispose (object);
}

static void
dw_gate_view_class_init (DwGateViewClass *klass)
{
  GObjectClass *object_class = G_OBJECT_CLASS (klass);
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS (klass);

  object_class->dispose = dw_gate_view_dispose;
  object_class->get_property = dw_gate_view_get_property;
  object_class->set_property = dw_gate_view_set_property;

  properties[PROP_SHOWS_VERDICT] = g_param_spec_boolean (
      "shows-verdict", NULL, NULL, FALSE, G_PARAM_READWRITE | G_PARAM_STATIC_STRINGS);
  g_object_class_install_properties (object_class, N_PROPS, properties);

  gtk_widget_class_set_template_from_resource (widget_class,
                                               DW_RESOURCE ("session-bench/dw-gate-view.ui"));
  gtk_widget_class_bind_template_child (widget_class, DwGateView, mark);
  gtk_widget_class_bind_template_child (widget_class, DwGateView, title);
  gtk_widget_class_bind_template_child (widget_class, DwGateView, rule);
  gtk_widget_class_bind_template_child (widget_class, DwGateView, verdict);
  gtk_widget_class_bind_template_child (widget_class, DwGateView, message);
  gtk_widget_class_bind_template_child (widget_class, DwGateView, notes);
  gtk_widget_class_bind_template_child (widget_class, DwGateView, source);
  gtk_widget_class_bind_template_child (widget_class, DwGateView, link);
  gtk_widget_class_bind_template_child (widget_class, DwGateView, session_button);
  gtk_widget_class_bind_template_callback (widget_class, open_session_cb);
}

static void
dw_gate_view_init (DwGateView *self)
{
  gtk_widget_init_template (GTK_WIDGET (self));
}

static void
dw_gate_popover_dispose (GObject *object)
{
  DwGatePopover *self = DW_GATE_POPOVER (object);

  gtk_widget_dispose_template (GTK_WIDGET (self), DW_TYPE_GATE_POPOVER);
  G_OBJECT_CLASS (dw_gate_popover_parent_class)->dispose (object);
}

static void
dw_gate_popover_class_init (DwGatePopoverClass *klass)
{
  GObjectClass *object_class = G_OBJECT_CLASS (klass);
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS (klass);

  object_class->dispose = dw_gate_popover_dispose;

  g_type_ensure (DW_TYPE_GATE_VIEW);
  gtk_widget_class_set_template_from_resource (widget_class,
                                               DW_RESOURCE ("session-bench/dw-gate-popover.ui"));
  gtk_widget_class_bind_template_child (widget_class, DwGatePopover, view);
}

static void
dw_gate_popover_init (DwGatePopover *self)
{
  gtk_widget_init_template (GTK_WIDGET (self));
}

GtkWidget *
dw_gate_row_new (const DwCard *card, DwGateId gate, GtkWidget *page)
{
  DwGateView *view = g_object_new (DW_TYPE_GATE_VIEW, NULL);

  show_gate (view, card, gate, page);
  gtk_widget_add_css_class (GTK_WIDGET (view), "gate-row");
  return g_object_new (ADW_TYPE_PREFERENCES_ROW, "child", view, "activatable", FALSE, NULL);
}

GtkWidget *
dw_gate_popover_new (const DwCard *card, DwGateId gate, GtkWidget *page)
{
  DwGatePopover *self = g_object_new (DW_TYPE_GATE_POPOVER, NULL);

  show_gate (self->view, card, gate, page);
  return GTK_WIDGET (self);
}
