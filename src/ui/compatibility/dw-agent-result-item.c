#include "compatibility/dw-agent-result-item.h"

struct _DwAgentResultItem
{
  GObject parent_instance;
  DwAgentResult *result;
  DwAgentTask *task;
  gboolean is_expanded;

  /* Its place. */
  DwSection section;
  guint flags; /* A bit for each DwFlag. The worse the flag, the higher its bit. */
};

enum
{
  PROP_NAME = 1,
  PROP_HEADLINE,
  PROP_DRIFT,
  PROP_VERSIONS,
  PROP_EXPANDED,
  N_PROPS,
};

#define FLAG_BIT(flag) (1U << (DW_N_FLAGS - (flag)))

static GParamSpec *properties[N_PROPS];
static guint changed_signal;

G_DEFINE_FINAL_TYPE (DwAgentResultItem, dw_agent_result_item, G_TYPE_OBJECT)

static void
dw_agent_result_item_get_property (GObject *object, guint id, GValue *value, GParamSpec *pspec)
{
  DwAgentResultItem *self = DW_AGENT_RESULT_ITEM (object);

  switch (id)
    {
    case PROP_NAME:
      g_value_set_string (value, self->result->name);
      break;
    case PROP_HEADLINE:
      g_value_take_string (value, dw_agent_result_dup_headline (self->result));
      break;
    case PROP_DRIFT:
      g_value_take_string (value, dw_agent_result_dup_drift (self->result));
      break;
    case PROP_VERSIONS:
      g_value_take_string (value, dw_agent_result_dup_versions (self->result));
      break;
    case PROP_EXPANDED:
      g_value_set_boolean (value, self->is_expanded);
      break;
    default:
      G_OBJECT_WARN_INVALID_PROPERTY_ID (object, id, pspec);
    }
}

static void
dw_agent_result_item_set_property (GObject *object, guint id, const GValue *value,
                                   GParamSpec *pspec)
{
  if (id == PROP_EXPANDED)
    DW_AGENT_RESULT_ITEM (object)->is_expanded = g_value_get_boolean (value);
  else
    G_OBJECT_WARN_INVALID_PROPERTY_ID (object, id, pspec);
}

static void
dw_agent_result_item_finalize (GObject *object)
{
  DwAgentResultItem *self = DW_AGENT_RESULT_ITEM (object);

  dw_agent_result_unref (self->result);
  g_object_unref (self->task);
  G_OBJECT_CLASS (dw_agent_result_item_parent_class)->finalize (object);
}

static void
dw_agent_result_item_class_init (DwAgentResultItemClass *klass)
{
  const GParamFlags flags = G_PARAM_READABLE | G_PARAM_STATIC_STRINGS;
  GObjectClass *object_class = G_OBJECT_CLASS (klass);

  object_class->get_property = dw_agent_result_item_get_property;
  object_class->set_property = dw_agent_result_item_set_property;
  object_class->finalize = dw_agent_result_item_finalize;
  properties[PROP_NAME] = g_param_spec_string ("name", NULL, NULL, NULL, flags);
  properties[PROP_HEADLINE] = g_param_spec_string ("headline", NULL, NULL, NULL, flags);
  properties[PROP_DRIFT] = g_param_spec_string ("drift", NULL, NULL, NULL, flags);
  properties[PROP_VERSIONS] = g_param_spec_string ("versions", NULL, NULL, NULL, flags);
  properties[PROP_EXPANDED] =
      g_param_spec_boolean ("expanded", NULL, NULL, FALSE, flags | G_PARAM_WRITABLE);
  g_object_class_install_properties (object_class, N_PROPS, properties);
  changed_signal = g_signal_new ("changed", DW_TYPE_AGENT_RESULT_ITEM, G_SIGNAL_RUN_LAST, 0, NULL,
                                 NULL, NULL, G_TYPE_NONE, 0);
}

static void
dw_agent_result_item_init (DwAgentResultItem *self)
{
}

DwAgentResultItem *
dw_agent_result_item_new (DwJobRunner *runner, DwAgentResult *result)
{
  DwAgentResultItem *self;

  g_return_val_if_fail (result != NULL, NULL);

  self = g_object_new (DW_TYPE_AGENT_RESULT_ITEM, NULL);
  self->result = dw_agent_result_ref (result);
  self->task = dw_agent_task_new (runner, result->agent);
  dw_agent_result_item_update_place (self);
  return self;
}

DwAgentResult *
dw_agent_result_item_get_result (DwAgentResultItem *self)
{
  g_return_val_if_fail (DW_IS_AGENT_RESULT_ITEM (self), NULL);
  return self->result;
}

DwAgentTask *
dw_agent_result_item_get_task (DwAgentResultItem *self)
{
  g_return_val_if_fail (DW_IS_AGENT_RESULT_ITEM (self), NULL);
  return self->task;
}

void
dw_agent_result_item_set_result (DwAgentResultItem *self, DwAgentResult *result)
{
  g_autoptr (DwAgentResult) old = NULL;

  g_return_if_fail (DW_IS_AGENT_RESULT_ITEM (self) && result != NULL);

  old = self->result;
  self->result = dw_agent_result_ref (result);
  for (guint id = PROP_NAME; id < PROP_EXPANDED; id++)
    g_object_notify_by_pspec (G_OBJECT (self), properties[id]);
  g_signal_emit (self, changed_signal, 0);
}

gboolean
dw_agent_result_item_can_validate (DwAgentResultItem *self, gboolean is_live)
{
  const DwInstalled *installed = dw_agent_result_item_get_result (self)->installed;
  const DwAgent *agent = dw_agent_task_get_agent (self->task);

  return (installed->program != NULL || installed->search == DW_PROGRAM_NOT_SOUGHT) &&
         agent != NULL && dw_prebump_can_run (agent, is_live);
}

const char *
dw_agent_result_item_get_upgrade (DwAgentResultItem *self)
{
  const DwAgentResult *result = dw_agent_result_item_get_result (self);

  return result->decision.has_upgrade ? result->upstream->version : NULL;
}

static DwSection
choose_unflagged_section (const DwAgentResult *result)
{
  if (!result->is_present)
    return DW_SECTION_ABSENT;
  if (result->decision.health == DW_HEALTH_GOOD)
    return DW_SECTION_READABLE;
  return result->decision.has_evidence || result->n_encrypted_files > 0 ? DW_SECTION_UNPROVEN
                                                                        : DW_SECTION_UNUSED;
}

gboolean
dw_agent_result_item_update_place (DwAgentResultItem *self)
{
  guint flags = 0;
  DwSection section;

  g_return_val_if_fail (DW_IS_AGENT_RESULT_ITEM (self), FALSE);

  for (DwFlag flag = 0; flag < DW_N_FLAGS; flag++)
    if (dw_decision_has_flag (&self->result->decision, flag))
      flags |= FLAG_BIT (flag);
  section = flags != 0 ? DW_SECTION_FLAGGED : choose_unflagged_section (self->result);
  if (dw_agent_task_get_state (self->task) != DW_TASK_IDLE ||
      (flags == self->flags && section == self->section))
    return FALSE;

  self->flags = flags;
  self->section = section;
  return TRUE;
}

DwSection
dw_agent_result_item_get_section (DwAgentResultItem *self)
{
  g_return_val_if_fail (DW_IS_AGENT_RESULT_ITEM (self), DW_SECTION_ABSENT);
  return self->section;
}

gboolean
dw_agent_result_item_matches (DwAgentResultItem *self, DwFlag flag)
{
  g_return_val_if_fail (DW_IS_AGENT_RESULT_ITEM (self), FALSE);
  return (self->flags & FLAG_BIT (flag)) != 0 ||
         dw_decision_has_flag (&self->result->decision, flag);
}

int
dw_agent_result_item_compare (DwAgentResultItem *self, DwAgentResultItem *other)
{
  g_autofree char *name = g_utf8_casefold (self->result->name, -1);
  g_autofree char *other_name = g_utf8_casefold (other->result->name, -1);

  if (self->section != other->section)
    return self->section < other->section ? -1 : 1;
  if (self->flags != other->flags)
    return self->flags > other->flags ? -1 : 1;
  return g_utf8_collate (name, other_name);
}
