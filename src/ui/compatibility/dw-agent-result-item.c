#include "compatibility/dw-agent-result-item.h"

struct _DwAgentResultItem
{
  GObject parent_instance;
  DwAgentResult *result;
};

enum
{
  PROP_NAME = 1,
  PROP_HEADLINE,
  PROP_EXPLANATION,
  PROP_ICON_NAME,
  PROP_STYLE_CLASS,
  PROP_IS_STALE,
  PROP_NEEDS_PREBUMP,
  PROP_NEEDS_ATTENTION,
  N_PROPS,
};

static GParamSpec *properties[N_PROPS];

static const struct
{
  const char *icon_name;
  const char *style_class;
} looks[] = {
  [DW_HEALTH_BREAKING] = { "dialog-error-symbolic", "error" },
  [DW_HEALTH_BROKEN] = { "dialog-warning-symbolic", "error" },
  [DW_HEALTH_ADDITIVE] = { "dialog-warning-symbolic", "warning" },
  [DW_HEALTH_UNKNOWN] = { "dialog-question-symbolic", "dim-label" },
  [DW_HEALTH_GOOD] = { "object-select-symbolic", "success" },
  [DW_HEALTH_ABSENT] = { "dialog-question-symbolic", "dim-label" },
};

G_DEFINE_FINAL_TYPE (DwAgentResultItem, dw_agent_result_item, G_TYPE_OBJECT)

static void
dw_agent_result_item_get_property (GObject *object, guint id, GValue *value, GParamSpec *pspec)
{
  const DwAgentResult *result = DW_AGENT_RESULT_ITEM (object)->result;

  switch (id)
    {
    case PROP_NAME:
      g_value_set_string (value, result->name);
      break;
    case PROP_HEADLINE:
      g_value_set_string (value, dw_agent_result_get_headline (result));
      break;
    case PROP_EXPLANATION:
      g_value_take_string (value, dw_agent_result_dup_explanation (result));
      break;
    case PROP_ICON_NAME:
      g_value_set_static_string (value, looks[result->decision.health].icon_name);
      break;
    case PROP_STYLE_CLASS:
      g_value_set_static_string (value, looks[result->decision.health].style_class);
      break;
    case PROP_IS_STALE:
      g_value_set_boolean (value, result->decision.is_stale);
      break;
    case PROP_NEEDS_PREBUMP:
      g_value_set_boolean (value, result->decision.needs_prebump);
      break;
    case PROP_NEEDS_ATTENTION:
      g_value_set_boolean (value, result->decision.needs_attention);
      break;
    default:
      G_OBJECT_WARN_INVALID_PROPERTY_ID (object, id, pspec);
    }
}

static void
dw_agent_result_item_finalize (GObject *object)
{
  g_clear_pointer (&DW_AGENT_RESULT_ITEM (object)->result, dw_agent_result_unref);
  G_OBJECT_CLASS (dw_agent_result_item_parent_class)->finalize (object);
}

static void
dw_agent_result_item_class_init (DwAgentResultItemClass *klass)
{
  const GParamFlags flags = G_PARAM_READABLE | G_PARAM_STATIC_STRINGS;
  GObjectClass *object_class = G_OBJECT_CLASS (klass);

  object_class->get_property = dw_agent_result_item_get_property;
  object_class->finalize = dw_agent_result_item_finalize;
  properties[PROP_NAME] = g_param_spec_string ("name", NULL, NULL, NULL, flags);
  properties[PROP_HEADLINE] = g_param_spec_string ("headline", NULL, NULL, NULL, flags);
  properties[PROP_EXPLANATION] = g_param_spec_string ("explanation", NULL, NULL, NULL, flags);
  properties[PROP_ICON_NAME] = g_param_spec_string ("icon-name", NULL, NULL, NULL, flags);
  properties[PROP_STYLE_CLASS] = g_param_spec_string ("style-class", NULL, NULL, NULL, flags);
  properties[PROP_IS_STALE] = g_param_spec_boolean ("is-stale", NULL, NULL, FALSE, flags);
  properties[PROP_NEEDS_PREBUMP] = g_param_spec_boolean ("needs-prebump", NULL, NULL, FALSE, flags);
  properties[PROP_NEEDS_ATTENTION] =
      g_param_spec_boolean ("needs-attention", NULL, NULL, FALSE, flags);
  g_object_class_install_properties (object_class, N_PROPS, properties);
}

static void
dw_agent_result_item_init (DwAgentResultItem *self)
{
}

DwAgentResultItem *
dw_agent_result_item_new (DwAgentResult *result)
{
  DwAgentResultItem *self;

  g_return_val_if_fail (result != NULL, NULL);

  self = g_object_new (DW_TYPE_AGENT_RESULT_ITEM, NULL);
  self->result = dw_agent_result_ref (result);
  return self;
}

DwAgentResult *
dw_agent_result_item_get_result (DwAgentResultItem *self)
{
  g_return_val_if_fail (DW_IS_AGENT_RESULT_ITEM (self), NULL);
  return self->result;
}

void
dw_agent_result_item_set_result (DwAgentResultItem *self, DwAgentResult *result)
{
  g_autoptr (DwAgentResult) old = NULL;

  g_return_if_fail (DW_IS_AGENT_RESULT_ITEM (self) && result != NULL);

  old = self->result;
  self->result = dw_agent_result_ref (result);
  for (guint id = PROP_NAME; id < N_PROPS; id++)
    g_object_notify_by_pspec (G_OBJECT (self), properties[id]);
}
