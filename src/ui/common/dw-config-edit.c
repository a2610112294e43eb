#include "common/dw-config-edit.h"

#include "common/dw-dialogs.h"
#include "json/dw-json-writer.h"

#include <glib/gi18n.h>

typedef struct
{
  GtkWidget *widget; /* Weak: the edit holds even if its window closes first. */
  const char *agent; /* Interned. */
  const char *key;
  char *value; /* JSON text. For a list it is the element to add, and may be NULL. */
  char *path;  /* For a list: the element to take out. */
} Edit;

static void
edit_free (gpointer data)
{
  g_autofree Edit *edit = data;

  g_clear_weak_pointer (&edit->widget);
  g_free (edit->value);
  g_free (edit->path);
}

static DwContext *
load_again (const DwConfig *config, GError **error)
{
  gboolean has_file = g_file_test (config->path, G_FILE_TEST_EXISTS);

  return dw_context_new (has_file ? config->path : NULL, config->is_demo, error);
}

static void
append_list (GString *patch, const Edit *edit, const DwContext *context)
{
  const DwJson *parent = edit->agent != NULL
                             ? dw_context_find_agent (context, edit->agent)->descriptor
                             : context->config->settings;
  const char *separator = "";

  g_string_append_c (patch, '[');
  DW_JSON_FOREACH (element, dw_json_member (parent, edit->key))
    {
      if (dw_json_equals (element, NULL, edit->path) ||
          dw_json_equals (element, "path", edit->path))
        continue;
      g_string_append (patch, separator);
      dw_json_append (patch, element);
      separator = ",";
    }
  if (edit->value != NULL)
    g_string_append_printf (patch, "%s%s", separator, edit->value);
  g_string_append_c (patch, ']');
}

static gpointer
edit_run (DwIndex *index, gpointer data, GCancellable *cancellable, GError **error)
{
  const Edit *edit = data;
  const DwConfig *config = dw_index_get_context (index)->config;
  g_autoptr (DwContext) before = load_again (config, error);
  g_autoptr (GString) patch = g_string_new ("{");

  if (before == NULL)
    return NULL;
  if (edit->agent != NULL)
    g_string_append_printf (patch, "\"agents\":{\"%s\":{", edit->agent);
  dw_json_append_key (patch, edit->key);
  if (edit->path != NULL)
    append_list (patch, edit, before);
  else
    g_string_append (patch, edit->value);
  g_string_append (patch, edit->agent != NULL ? "}}}" : "}");

  return dw_config_save_patch (config, patch->str, error) ? load_again (config, error) : NULL;
}

static void
edit_done (gpointer runner, gpointer context, const GError *error, gpointer data)
{
  const Edit *edit = data;

  /* After a failure too, so that a switch goes back to what is in force. */
  dw_job_runner_set_context (runner,
                             context != NULL ? context : dw_job_runner_get_context (runner));
  if (error != NULL && edit->widget != NULL && gtk_widget_get_root (edit->widget) != NULL)
    dw_dialog_show_error (edit->widget, _ ("Cannot Save the Setting"), error->message);
}

/* Takes @value. */
static void
start (GtkWidget *widget, DwJobRunner *runner, const char *agent, const char *key, char *value,
       const char *path)
{
  static const DwJob job = {
    DW_LANE_LIST, edit_run, edit_done, edit_free, (GDestroyNotify) dw_context_unref,
  };
  Edit *edit = g_new0 (Edit, 1);

  g_set_weak_pointer (&edit->widget, widget);
  edit->agent = g_intern_string (agent);
  edit->key = g_intern_string (key);
  edit->value = value;
  edit->path = g_strdup (path);
  dw_job_runner_run (runner, &job, runner, edit, NULL);
}

void
dw_config_edit_switch (GtkWidget *widget, DwJobRunner *runner, const char *agent, const char *key,
                       gboolean is_on)
{
  start (widget, runner, agent, key, g_strdup (is_on ? "true" : "false"), NULL);
}

void
dw_config_edit_text (GtkWidget *widget, DwJobRunner *runner, const char *key, const char *text)
{
  start (widget, runner, NULL, key, dw_json_quote (text), NULL);
}

void
dw_config_edit_add_root (GtkWidget *widget, DwJobRunner *runner, const char *agent,
                         const char *path)
{
  start (widget, runner, agent, "extra_roots", dw_json_quote (path), path);
}

void
dw_config_edit_remove_root (GtkWidget *widget, DwJobRunner *runner, const char *agent,
                            const char *path)
{
  start (widget, runner, agent, "extra_roots", NULL, path);
}

void
dw_config_edit_add_home (GtkWidget *widget, DwJobRunner *runner, const char *path,
                         const char *machine)
{
  g_autofree char *quoted_path = dw_json_quote (path);
  g_autofree char *quoted_machine = dw_json_quote (machine);

  start (widget, runner, NULL, "homes",
         g_strdup_printf ("{\"path\":%s,\"machine\":%s}", quoted_path, quoted_machine), path);
}

void
dw_config_edit_remove_home (GtkWidget *widget, DwJobRunner *runner, const char *path)
{
  start (widget, runner, NULL, "homes", NULL, path);
}
