#include "preferences/dw-folders.h"

#include "common/dw-config-edit.h"
#include "common/dw-dialogs.h"
#include "common/dw-widget-util.h"
#include "common/dw-wording.h"

#include <glib/gi18n.h>

/* The state of adding one folder. Reference counted, as it passes from dialog to dialog. */
typedef struct
{
  DwJobRunner *runner;
  const char *agent; /* Interned, if it is known. */
  gboolean is_home;
  char *path;
  GtkWidget *answer; /* The input widget of the open dialog. */
} Adding;

static void
adding_clear (gpointer data)
{
  Adding *adding = data;

  g_object_unref (adding->runner);
  g_free (adding->path);
  g_clear_object (&adding->answer);
}

static void
adding_release (gpointer adding)
{
  g_rc_box_release_full (adding, adding_clear);
}

static void
ask (GtkWidget *parent, Adding *adding, const char *heading, GtkWidget *answer, DwConfirmFunc func)
{
  g_autofree char *path = dw_wording_path (adding->path);
  GtkWidget *dialog = dw_dialog_confirm (parent, heading, path, _ ("_Add"), ADW_RESPONSE_SUGGESTED,
                                         func, g_rc_box_acquire (adding), adding_release);

  adding->answer = g_object_ref_sink (answer);
  adw_message_dialog_set_extra_child (ADW_MESSAGE_DIALOG (dialog), answer);
  gtk_widget_grab_focus (answer);
}

static void
machine_named_cb (GtkWidget *parent, gpointer data)
{
  Adding *adding = data;
  g_autofree char *typed = g_strdup (gtk_editable_get_text (GTK_EDITABLE (adding->answer)));
  g_autofree char *fallback = dw_wording_project (adding->path);

  dw_ui_edit_config (parent, adding->runner,
                     dw_config_edit_new_add_home (
                         adding->path, dw_text_is_blank (typed) ? fallback : g_strstrip (typed)));
}

static void
ask_machine (GtkWidget *parent, Adding *adding)
{
  g_autofree char *name = dw_wording_project (adding->path);
  GtkWidget *entry = g_object_new (GTK_TYPE_ENTRY, "text", name, "activates-default", TRUE, NULL);

  dw_ui_set_name (entry, _ ("Machine Name"));
  ask (parent, adding, _ ("Name This Machine"), entry, machine_named_cb);
}

static void
agent_named_cb (GtkWidget *parent, gpointer data)
{
  Adding *adding = data;
  const DwAgent *agent =
      dw_job_runner_get_context (adding->runner)
          ->agents->pdata[gtk_drop_down_get_selected (GTK_DROP_DOWN (adding->answer))];

  dw_ui_edit_config (parent, adding->runner,
                     dw_config_edit_new_add_root (agent->key, adding->path));
}

static void
ask_agent (GtkWidget *parent, Adding *adding)
{
  GPtrArray *agents = dw_job_runner_get_context (adding->runner)->agents;
  GtkStringList *names = gtk_string_list_new (NULL);
  GtkWidget *drop_down;

  for (guint i = 0; i < agents->len; i++)
    gtk_string_list_append (names, ((const DwAgent *) agents->pdata[i])->name);
  drop_down = gtk_drop_down_new (G_LIST_MODEL (names), NULL);
  dw_ui_set_name (drop_down, _ ("Agent"));
  ask (parent, adding, _ ("Which Agent Wrote These Sessions?"), drop_down, agent_named_cb);
}

static gpointer
inspect_run (DwService *service, gpointer data, GCancellable *cancellable, GError **error)
{
  Adding *adding = data;

  adding->is_home = dw_service_is_home (service, adding->path);
  return NULL;
}

static void
inspect_done (GObject *object, GAsyncResult *task, gpointer parent)
{
  Adding *adding = dw_job_get_data (task);

  if (adding->is_home)
    ask_machine (parent, adding);
  else
    ask_agent (parent, adding);
}

static void
chosen_cb (GtkWidget *parent, const char *path, gpointer data)
{
  static const DwJob job = { DW_LANE_LIST, inspect_run, adding_release };
  Adding *adding = data;

  adding->path = g_strdup (path);
  if (!g_utf8_validate (path, -1, NULL))
    dw_dialog_show_error (parent, _ ("Cannot Add This Folder"),
                          _ ("Its path is not valid UTF-8, so the config file cannot hold it."));
  else if (adding->agent != NULL)
    dw_ui_edit_config (parent, adding->runner, dw_config_edit_new_add_root (adding->agent, path));
  else if (adding->is_home)
    ask_machine (parent, adding);
  else
    dw_job_runner_run_async (adding->runner, &job, g_rc_box_acquire (adding), NULL, inspect_done,
                             parent);
}

static void
choose (GtkWidget *parent, DwJobRunner *runner, const char *title, const char *agent,
        gboolean is_home)
{
  Adding *adding = g_rc_box_new0 (Adding);

  adding->runner = g_object_ref (runner);
  adding->agent = g_intern_string (agent);
  adding->is_home = is_home;
  dw_dialog_choose_folder (parent, title, chosen_cb, adding, adding_release);
}

void
dw_add_home_folder (GtkWidget *parent, DwJobRunner *runner)
{
  choose (parent, runner, _ ("Select Another Machine’s Home Folder"), NULL, TRUE);
}

void
dw_add_agent_folder (GtkWidget *parent, DwJobRunner *runner, const char *agent)
{
  choose (parent, runner, _ ("Select a Folder With Sessions"), agent, FALSE);
}

void
dw_add_any_folder (GtkWidget *parent, DwJobRunner *runner)
{
  dw_add_agent_folder (parent, runner, NULL);
}

GtkWidget *
dw_added_folder_row_new (const char *title, const char *subtitle, const char *action,
                         GVariant *target)
{
  g_autofree char *name = g_strdup_printf (_ ("Stop Reading %s"), title);
  GtkWidget *row = dw_ui_new_row (title, subtitle);
  GtkWidget *button = g_object_new (GTK_TYPE_BUTTON, "icon-name", "list-remove-symbolic",
                                    "has-frame", FALSE, "valign", GTK_ALIGN_CENTER, "tooltip-text",
                                    name, "action-target", target, "action-name", action, NULL);

  dw_ui_set_name (button, name);
  adw_action_row_add_suffix (ADW_ACTION_ROW (row), button);
  return row;
}

static void
folder_clear (gpointer data)
{
  DwFolder *folder = data;

  g_free (folder->label);
  g_free (folder->setting);
}

static void
add_folder (GArray *folders, const char *path, const char *setting)
{
  DwFolder folder = { dw_wording_path (path), g_strdup (setting),
                      g_file_test (path, G_FILE_TEST_IS_DIR) };

  for (guint i = 0; i < folders->len; i++)
    if (g_str_equal (g_array_index (folders, DwFolder, i).label, folder.label))
      g_array_remove_index (folders, i--);
  g_array_append_val (folders, folder);
}

static GArray *
list_folders (const DwAgent *agent, const DwHome *home)
{
  GArray *folders = g_array_new (FALSE, FALSE, sizeof (DwFolder));
  g_auto (GStrv) roots = dw_agent_dup_roots (agent, home, FALSE);

  g_array_set_clear_func (folders, folder_clear);
  for (char **root = roots; *root != NULL; root++)
    add_folder (folders, *root, NULL);
  for (const char *const *setting = agent->spec->extra_roots; *setting != NULL; setting++)
    {
      g_autofree char *path = dw_home_expand (home, *setting);

      add_folder (folders, path != NULL ? path : *setting, *setting);
    }
  return folders;
}

static gpointer
list_run (DwService *service, gpointer data, GCancellable *cancellable, GError **error)
{
  const DwContext *context = dw_service_get_context (service);
  GPtrArray *folders = g_ptr_array_new_with_free_func ((GDestroyNotify) g_array_unref);

  for (guint i = 0; i < context->agents->len; i++)
    g_ptr_array_add (folders, list_folders (context->agents->pdata[i], context->homes->pdata[0]));
  return folders;
}

void
dw_folders_list_async (DwJobRunner *runner, GAsyncReadyCallback callback, gpointer owner)
{
  static const DwJob job = { DW_LANE_LIST, list_run, NULL, (GDestroyNotify) g_ptr_array_unref };

  dw_job_runner_run_async (runner, &job, NULL, NULL, callback, owner);
}

GPtrArray *
dw_folders_list_finish (GAsyncResult *result)
{
  return dw_job_runner_run_finish (result, NULL);
}
