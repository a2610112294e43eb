#include "service/dw-config-edit.h"

#include "os/dw-paths.h"
#include "service/dw-service-private.h"
#include "json/dw-json-writer.h"

struct DwConfigEdit
{
  char *agent;
  char *key;
  char *value; /* JSON text. For a list it is the element to add, and may be NULL. */
  char *path;  /* For a list: the element to remove. */
};

/* Takes @value. */
static DwConfigEdit *
edit_new (const char *agent, const char *key, char *value, const char *path)
{
  DwConfigEdit *self = g_new0 (DwConfigEdit, 1);

  self->agent = g_strdup (agent);
  self->key = g_strdup (key);
  self->value = value;
  self->path = g_strdup (path);
  return self;
}

DwConfigEdit *
dw_config_edit_new_switch (const char *agent, const char *key, gboolean is_on)
{
  g_return_val_if_fail (key != NULL, NULL);

  return edit_new (agent, key, g_strdup (is_on ? "true" : "false"), NULL);
}

DwConfigEdit *
dw_config_edit_new_text (const char *key, const char *text)
{
  g_return_val_if_fail (key != NULL && text != NULL, NULL);

  return edit_new (NULL, key, dw_json_quote (text), NULL);
}

DwConfigEdit *
dw_config_edit_new_add_root (const char *agent, const char *path)
{
  g_return_val_if_fail (agent != NULL && path != NULL, NULL);

  return edit_new (agent, "extra_roots", dw_json_quote (path), path);
}

DwConfigEdit *
dw_config_edit_new_remove_root (const char *agent, const char *path)
{
  g_return_val_if_fail (agent != NULL && path != NULL, NULL);

  return edit_new (agent, "extra_roots", NULL, path);
}

DwConfigEdit *
dw_config_edit_new_add_home (const char *path, const char *machine)
{
  g_autofree char *quoted_path = NULL;
  g_autofree char *quoted_machine = NULL;

  g_return_val_if_fail (path != NULL && machine != NULL, NULL);

  quoted_path = dw_json_quote (path);
  quoted_machine = dw_json_quote (machine);
  return edit_new (NULL, "homes",
                   g_strdup_printf ("{\"path\":%s,\"machine\":%s}", quoted_path, quoted_machine),
                   path);
}

DwConfigEdit *
dw_config_edit_new_remove_home (const char *path)
{
  g_return_val_if_fail (path != NULL, NULL);

  return edit_new (NULL, "homes", NULL, path);
}

void
dw_config_edit_free (DwConfigEdit *self)
{
  g_free (self->agent);
  g_free (self->key);
  g_free (self->value);
  g_free (self->path);
  g_free (self);
}

static DwContext *
reload (const DwConfig *config, GError **error)
{
  gboolean has_file = g_file_test (config->path, G_FILE_TEST_EXISTS);

  return dw_context_new (has_file ? config->path : NULL, config->is_demo, error);
}

static void
append_element (GString *list, const char *json)
{
  if (list->str[list->len - 1] != '[')
    g_string_append_c (list, ',');
  g_string_append (list, json);
}

static void
append_other_roots (GString *list, const DwAgent *agent, const char *path)
{
  for (const char *const *root = agent->spec->extra_roots; *root != NULL; root++)
    {
      g_autofree char *json = dw_json_quote (*root);

      if (!g_str_equal (*root, path))
        append_element (list, json);
    }
}

static void
append_other_homes (GString *list, const DwConfig *config, const char *path)
{
  DW_JSON_FOREACH (home, dw_json_member (config->written, "homes"))
    {
      g_autofree char *json = dw_json_to_text (home);

      if (!dw_json_equals (home, "path", path))
        append_element (list, json);
    }
}

static void
append_list (GString *patch, const DwConfigEdit *edit, const DwContext *context)
{
  g_string_append_c (patch, '[');
  if (edit->agent != NULL)
    append_other_roots (patch, dw_context_find_agent (context, edit->agent), edit->path);
  else
    append_other_homes (patch, context->config, edit->path);
  if (edit->value != NULL)
    append_element (patch, edit->value);
  g_string_append_c (patch, ']');
}

static char *
dup_patch (const DwConfigEdit *edit, const DwContext *context)
{
  GString *patch = g_string_new ("{");

  if (edit->agent != NULL)
    {
      g_string_append (patch, "\"agents\":{");
      dw_json_append_key (patch, edit->agent);
      g_string_append_c (patch, '{');
    }
  dw_json_append_key (patch, edit->key);
  if (edit->path != NULL)
    append_list (patch, edit, context);
  else
    g_string_append (patch, edit->value);
  g_string_append (patch, edit->agent != NULL ? "}}}" : "}");
  return g_string_free (patch, FALSE);
}

gboolean
dw_service_is_home (DwService *self, const char *path)
{
  g_autoptr (DwHome) home = NULL;

  g_return_val_if_fail (self != NULL && path != NULL, FALSE);

  home = dw_home_new (path, "", (const char *[]){ NULL });
  for (guint i = 0; i < self->context->agents->len; i++)
    {
      g_auto (GStrv) roots = dw_agent_dup_roots (self->context->agents->pdata[i], home, TRUE);

      for (char **root = roots; *root != NULL; root++)
        if (dw_path_get_below (*root, path) != NULL)
          return TRUE;
    }
  return FALSE;
}

DwContext *
dw_service_reload_config (DwService *self, GError **error)
{
  g_return_val_if_fail (self != NULL, NULL);

  return reload (self->context->config, error);
}

DwContext *
dw_service_edit_config (DwService *self, const DwConfigEdit *edit, GError **error)
{
  g_autoptr (DwContext) before = NULL;
  g_autofree char *patch = NULL;

  g_return_val_if_fail (self != NULL && edit != NULL, NULL);
  g_return_val_if_fail (edit->agent == NULL || dw_context_find_agent (self->context, edit->agent),
                        NULL);

  before = reload (self->context->config, error);
  if (before == NULL)
    return NULL;

  patch = dup_patch (edit, before);
  return dw_config_save_patch (before->config, patch, error) ? reload (before->config, error)
                                                             : NULL;
}

DwContext *
dw_service_apply_repair (DwService *self, const DwRepairPlan *plan, GError **error)
{
  g_return_val_if_fail (self != NULL && plan != NULL, NULL);

  if (!dw_repair_plan_save (plan, self->context->config, error))
    return NULL;
  return reload (self->context->config, error);
}

DwContext *
dw_service_undo_repairs (DwService *self, const DwAgent *agent, GError **error)
{
  g_autoptr (DwRepairs) none = dw_repairs_new ();

  g_return_val_if_fail (self != NULL && agent != NULL, NULL);

  if (!dw_repairs_save (none, self->context->config->data_folder, agent->key, error))
    return NULL;
  return reload (self->context->config, error);
}
