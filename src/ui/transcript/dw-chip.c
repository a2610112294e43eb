#include "transcript/dw-session-view-private.h"

#include "common/dw-widget-util.h"

struct _DwChip
{
  GtkToggleButton parent_instance;
  DwRowModel *model;
  GSignalGroup *model_signals;
  DwChips role;
  char *title;
  gboolean is_narrow;
  guint count;
};

enum
{
  PROP_MODEL = 1,
  PROP_ROLE,
  PROP_TITLE,
  PROP_NARROW,
  PROP_COUNT,
  N_PROPS,
};

static GParamSpec *properties[N_PROPS];

GType dw_chips_get_type (void);

G_DEFINE_FLAGS_TYPE (DwChips, dw_chips, G_DEFINE_ENUM_VALUE (DW_CHIP_YOU, "you"),
                     G_DEFINE_ENUM_VALUE (DW_CHIP_AGENT, "agent"),
                     G_DEFINE_ENUM_VALUE (DW_CHIP_TOOLS, "tools"),
                     G_DEFINE_ENUM_VALUE (DW_CHIP_ERRORS, "errors"))

G_DEFINE_FINAL_TYPE (DwChip, dw_chip, GTK_TYPE_TOGGLE_BUTTON)

static char *
format_count (DwChip *self, guint count)
{
  return g_strdup_printf ("%'u", count);
}

static gboolean
is_filtering (DwChip *self)
{
  return (dw_row_model_get_fold_state (self->model)->chips & self->role) != 0;
}

static void
folds_changed_cb (DwChip *self)
{
  g_autofree char *count = NULL;

  self->count = dw_row_model_count_chip (self->model, self->role);
  g_object_notify_by_pspec (G_OBJECT (self), properties[PROP_COUNT]);
  gtk_toggle_button_set_active (GTK_TOGGLE_BUTTON (self), is_filtering (self));
  gtk_widget_set_sensitive (GTK_WIDGET (self), is_filtering (self) || self->count > 0);

  count = format_count (self, self->count);
  gtk_accessible_update_property (GTK_ACCESSIBLE (self), GTK_ACCESSIBLE_PROPERTY_LABEL, self->title,
                                  GTK_ACCESSIBLE_PROPERTY_DESCRIPTION, count, -1);
}

static void
toggled_cb (DwChip *self)
{
  if (self->model == NULL ||
      gtk_toggle_button_get_active (GTK_TOGGLE_BUTTON (self)) == is_filtering (self))
    return;
  dw_row_model_get_fold_state (self->model)->chips ^= self->role;
  dw_row_model_refold (self->model);
}

static void
dw_chip_get_property (GObject *object, guint id, GValue *value, GParamSpec *pspec)
{
  DwChip *self = DW_CHIP (object);

  switch (id)
    {
    case PROP_MODEL:
      g_value_set_object (value, self->model);
      break;
    case PROP_ROLE:
      g_value_set_flags (value, self->role);
      break;
    case PROP_TITLE:
      g_value_set_string (value, self->title);
      break;
    case PROP_NARROW:
      g_value_set_boolean (value, self->is_narrow);
      break;
    case PROP_COUNT:
      g_value_set_uint (value, self->count);
      break;
    default:
      G_OBJECT_WARN_INVALID_PROPERTY_ID (object, id, pspec);
    }
}

static void
dw_chip_set_property (GObject *object, guint id, const GValue *value, GParamSpec *pspec)
{
  DwChip *self = DW_CHIP (object);

  switch (id)
    {
    case PROP_MODEL:
      g_set_object (&self->model, g_value_get_object (value));
      g_signal_group_set_target (self->model_signals, self->model);
      break;
    case PROP_ROLE:
      self->role = g_value_get_flags (value);
      break;
    case PROP_TITLE:
      g_free (self->title);
      self->title = g_value_dup_string (value);
      break;
    case PROP_NARROW:
      self->is_narrow = g_value_get_boolean (value);
      break;
    default:
      G_OBJECT_WARN_INVALID_PROPERTY_ID (object, id, pspec);
    }
}

static void
dw_chip_dispose (GObject *object)
{
  DwChip *self = DW_CHIP (object);

  gtk_widget_dispose_template (GTK_WIDGET (self), DW_TYPE_CHIP);
  g_signal_group_set_target (self->model_signals, NULL);
  g_clear_object (&self->model);
  G_OBJECT_CLASS (dw_chip_parent_class)->dispose (object);
}

static void
dw_chip_finalize (GObject *object)
{
  DwChip *self = DW_CHIP (object);

  g_object_unref (self->model_signals);
  g_free (self->title);
  G_OBJECT_CLASS (dw_chip_parent_class)->finalize (object);
}

static void
dw_chip_class_init (DwChipClass *klass)
{
  GObjectClass *object_class = G_OBJECT_CLASS (klass);
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS (klass);

  object_class->dispose = dw_chip_dispose;
  object_class->finalize = dw_chip_finalize;
  object_class->get_property = dw_chip_get_property;
  object_class->set_property = dw_chip_set_property;

  properties[PROP_MODEL] = g_param_spec_object ("model", NULL, NULL, DW_TYPE_ROW_MODEL,
                                                G_PARAM_READWRITE | G_PARAM_STATIC_STRINGS);
  properties[PROP_ROLE] = g_param_spec_flags ("role", NULL, NULL, dw_chips_get_type (), DW_CHIP_YOU,
                                              G_PARAM_READWRITE | G_PARAM_STATIC_STRINGS);
  properties[PROP_TITLE] =
      g_param_spec_string ("title", NULL, NULL, NULL, G_PARAM_READWRITE | G_PARAM_STATIC_STRINGS);
  properties[PROP_NARROW] = g_param_spec_boolean ("narrow", NULL, NULL, FALSE,
                                                  G_PARAM_READWRITE | G_PARAM_STATIC_STRINGS);
  properties[PROP_COUNT] = g_param_spec_uint ("count", NULL, NULL, 0, G_MAXUINT, 0,
                                              G_PARAM_READABLE | G_PARAM_STATIC_STRINGS);
  g_object_class_install_properties (object_class, N_PROPS, properties);

  gtk_widget_class_set_template_from_resource (widget_class, DW_RESOURCE ("transcript/dw-chip.ui"));
  gtk_widget_class_bind_template_callback (widget_class, format_count);
  gtk_widget_class_bind_template_callback (widget_class, toggled_cb);
}

static void
dw_chip_init (DwChip *self)
{
  self->role = DW_CHIP_YOU;
  self->model_signals = g_signal_group_new (DW_TYPE_ROW_MODEL);
  g_signal_group_connect_swapped (self->model_signals, "folds-changed",
                                  G_CALLBACK (folds_changed_cb), self);
  gtk_widget_init_template (GTK_WIDGET (self));
}
