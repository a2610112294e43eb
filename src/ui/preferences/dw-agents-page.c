/* Each agent of the registry, with its switch and its folders. */
#include "preferences/dw-agents-page.h"

#include "common/dw-config-edit.h"
#include "common/dw-widget-util.h"
#include "preferences/dw-folders.h"

#include <glib/gi18n.h>

typedef struct
{
  const char *key;
  AdwExpanderRow *row;
  GtkSwitch *toggle;
  GPtrArray *folder_rows;
} Entry;

struct _DwAgentsPage
{
  AdwPreferencesPage parent_instance;
  DwJobRunner *runner;
  GArray *entries; /* In the order of the registry. */
  gboolean is_loading;
};

G_DEFINE_FINAL_TYPE (DwAgentsPage, dw_agents_page, ADW_TYPE_PREFERENCES_PAGE)

static void
entry_clear (gpointer entry)
{
  g_ptr_array_unref (((Entry *) entry)->folder_rows);
}

static void
add_folder_row (Entry *entry, GtkWidget *row)
{
  g_ptr_array_add (entry->folder_rows, row);
  adw_expander_row_add_row (entry->row, row);
}

static void
fill_folders (Entry *entry, GArray *folders)
{
  GtkWidget *add = dw_ui_new_row (_ ("Add Folder…"), NULL);

  for (guint i = 0; i < entry->folder_rows->len; i++)
    adw_expander_row_remove (entry->row, entry->folder_rows->pdata[i]);
  g_ptr_array_set_size (entry->folder_rows, 0);

  for (guint i = 0; i < folders->len; i++)
    {
      const DwFolder *folder = &g_array_index (folders, DwFolder, i);
      const char *state = folder->exists ? NULL : _ ("Not found");

      add_folder_row (entry, folder->setting == NULL
                                 ? dw_ui_new_row (folder->label, state)
                                 : dw_added_folder_row_new (
                                       folder->label, state, "agents.remove-folder",
                                       g_variant_new ("(ss)", entry->key, folder->setting)));
    }

  adw_action_row_add_prefix (ADW_ACTION_ROW (add),
                             gtk_image_new_from_icon_name ("list-add-symbolic"));
  gtk_list_box_row_set_activatable (GTK_LIST_BOX_ROW (add), TRUE);
  gtk_actionable_set_action_target (GTK_ACTIONABLE (add), "s", entry->key);
  gtk_actionable_set_action_name (GTK_ACTIONABLE (add), "agents.add-folder");
  add_folder_row (entry, add);
}

static void
places_done (GObject *object, GAsyncResult *task, gpointer owner)
{
  g_autoptr (DwPlaces) places = dw_job_runner_run_finish (task, NULL);
  DwAgentsPage *self = owner;

  for (guint i = 0; places != NULL && i < self->entries->len; i++)
    fill_folders (&g_array_index (self->entries, Entry, i), places->folders->pdata[i]);
}

static void
load (DwAgentsPage *self)
{
  static const DwJob job = { DW_LANE_LIST, dw_places_run, NULL, (GDestroyNotify) dw_places_free };
  GPtrArray *agents = dw_job_runner_get_context (self->runner)->agents;

  self->is_loading = TRUE;
  for (guint i = 0; i < self->entries->len; i++)
    gtk_switch_set_active (g_array_index (self->entries, Entry, i).toggle,
                           ((const DwAgent *) agents->pdata[i])->enabled);
  self->is_loading = FALSE;
  dw_job_runner_run_async (self->runner, &job, NULL, NULL, places_done, self);
}

static void
switched_cb (DwAgentsPage *self, GParamSpec *pspec, GtkSwitch *toggle)
{
  for (guint i = 0; !self->is_loading && i < self->entries->len; i++)
    {
      const Entry *entry = &g_array_index (self->entries, Entry, i);

      if (entry->toggle == toggle)
        dw_ui_edit_config (
            GTK_WIDGET (self), self->runner,
            dw_config_edit_new_switch (entry->key, "enabled", gtk_switch_get_active (toggle)));
    }
}

static const char *
describe_evidence (const DwAgent *agent)
{
  if (agent->spec->evidence == DW_EVIDENCE_RECORDED)
    return _ ("Tested on sessions that the agent wrote");
  if (agent->spec->evidence == DW_EVIDENCE_PUBLIC_SAMPLE)
    return _ ("Tested on public samples only");
  return _ ("Tested on constructed samples only");
}

static GtkWidget *
add_entry (DwAgentsPage *self, const DwAgent *agent)
{
  g_autofree char *title = dw_ui_to_markup (agent->name);
  /* Translators: the switch that says whether to read this agent's sessions. */
  g_autofree char *name = g_strdup_printf (_ ("Read %s"), agent->name);
  Entry entry = {
    .key = agent->key,
    .row = g_object_new (ADW_TYPE_EXPANDER_ROW, "title", title, "subtitle",
                         describe_evidence (agent), NULL),
    .toggle = g_object_new (GTK_TYPE_SWITCH, "valign", GTK_ALIGN_CENTER, NULL),
    .folder_rows = g_ptr_array_new (),
  };

  dw_ui_set_name (GTK_WIDGET (entry.toggle), name);
  dw_ui_connect (entry.toggle, "notify::active", switched_cb, self);
  adw_expander_row_add_prefix (entry.row, dw_ui_new_agent_dot (agent->key));
  adw_expander_row_add_action (entry.row, GTK_WIDGET (entry.toggle));
  g_array_append_val (self->entries, entry);
  return GTK_WIDGET (entry.row);
}

static void
add_folder_action (GtkWidget *widget, const char *name, GVariant *agent)
{
  dw_add_agent_folder (widget, DW_AGENTS_PAGE (widget)->runner, g_variant_get_string (agent, NULL));
}

static void
remove_folder_action (GtkWidget *widget, const char *name, GVariant *parameter)
{
  const char *agent;
  const char *path;

  g_variant_get (parameter, "(&s&s)", &agent, &path);
  dw_ui_edit_config (widget, DW_AGENTS_PAGE (widget)->runner,
                     dw_config_edit_new_remove_root (agent, path));
}

static void
dw_agents_page_dispose (GObject *object)
{
  DwAgentsPage *self = DW_AGENTS_PAGE (object);

  g_clear_pointer (&self->entries, g_array_unref);
  g_clear_object (&self->runner);
  G_OBJECT_CLASS (dw_agents_page_parent_class)->dispose (object);
}

static void
dw_agents_page_class_init (DwAgentsPageClass *klass)
{
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS (klass);

  G_OBJECT_CLASS (klass)->dispose = dw_agents_page_dispose;
  gtk_widget_class_install_action (widget_class, "agents.add-folder", "s", add_folder_action);
  gtk_widget_class_install_action (widget_class, "agents.remove-folder", "(ss)",
                                   remove_folder_action);
}

static void
dw_agents_page_init (DwAgentsPage *self)
{
  self->entries = g_array_new (FALSE, FALSE, sizeof (Entry));
  g_array_set_clear_func (self->entries, entry_clear);
}

GtkWidget *
dw_agents_page_new (DwJobRunner *runner)
{
  DwAgentsPage *self = g_object_new (DW_TYPE_AGENTS_PAGE, NULL);
  GPtrArray *agents = dw_job_runner_get_context (runner)->agents;
  AdwPreferencesGroup *group = g_object_new (ADW_TYPE_PREFERENCES_GROUP, "description",
                                             _ ("Driftwood only reads these folders. An agent that "
                                                "is turned off is neither listed nor checked."),
                                             NULL);

  self->runner = g_object_ref (runner);
  for (guint i = 0; i < agents->len; i++)
    adw_preferences_group_add (group, add_entry (self, agents->pdata[i]));
  adw_preferences_page_add (ADW_PREFERENCES_PAGE (self), group);
  load (self);
  dw_ui_connect (runner, "context-changed", load, self);
  return GTK_WIDGET (self);
}
