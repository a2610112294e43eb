/* A session's star, name, tags and kept copy. */
#include "common/dw-dialogs.h"
#include "common/dw-widget-util.h"
#include "transcript/dw-session-view-private.h"

#include <glib/gi18n.h>

#define DW_TYPE_TAG_FORM (dw_tag_form_get_type ())
G_DECLARE_FINAL_TYPE (DwTagForm, dw_tag_form, DW, TAG_FORM, GtkBox)

/* A stored tag may contain anything, commas included, so each has a row. Only what is typed into
 * the entry is split. */
struct _DwTagForm
{
  GtkBox parent_instance;
  GtkStringList *tags;
  GtkWidget *scroller;
  GtkListBox *list;
  GtkEditable *entry;
};

G_DEFINE_FINAL_TYPE (DwTagForm, dw_tag_form, GTK_TYPE_BOX)

typedef struct Change Change;

typedef struct
{
  gboolean (*apply) (DwService *service, const Change *change, GError **error);
  const char *failure; /* Both are untranslated. */
  const char *success; /* NULL where the result is plain to see. */
  gboolean is_slow;    /* It may wait for a refresh, or copy many files. */
} ChangeKind;

struct Change
{
  const ChangeKind *kind;
  DwJobRunner *runner;
  DwSession *session;
  GtkWidget *form; /* Where a dialog asks for @name or @tags. */
  char *name;
  GStrv tags;
};

static void
remove_tag_cb (DwTagForm *self, GtkWidget *button)
{
  GtkWidget *row = gtk_widget_get_ancestor (button, GTK_TYPE_LIST_BOX_ROW);

  gtk_widget_grab_focus (GTK_WIDGET (self->entry));
  gtk_string_list_remove (self->tags, (guint) gtk_list_box_row_get_index (GTK_LIST_BOX_ROW (row)));
}

static GtkWidget *
tag_row_new (gpointer item, gpointer form)
{
  const char *tag = gtk_string_object_get_string (item);
  /* Translators: a button that takes this tag off a session. */
  g_autofree char *name = g_strdup_printf (_ ("Remove “%s”"), tag);
  GtkWidget *row = dw_ui_new_row (tag, NULL);
  GtkWidget *button =
      g_object_new (GTK_TYPE_BUTTON, "icon-name", "window-close-symbolic", "tooltip-text", name,
                    "has-frame", FALSE, "valign", GTK_ALIGN_CENTER, NULL);

  dw_ui_set_name (button, name);
  dw_ui_connect (button, "clicked", remove_tag_cb, form);
  adw_action_row_set_title_lines (ADW_ACTION_ROW (row), 1);
  adw_action_row_add_suffix (ADW_ACTION_ROW (row), button);
  return row;
}

static void
tags_changed_cb (DwTagForm *self)
{
  gtk_widget_set_visible (self->scroller, gtk_string_list_get_string (self->tags, 0) != NULL);
}

static GStrv
dup_tags (DwTagForm *self)
{
  g_autoptr (GStrvBuilder) tags = g_strv_builder_new ();
  g_auto (GStrv) typed = g_strsplit (gtk_editable_get_text (self->entry), ",", -1);

  for (guint i = 0; i < g_list_model_get_n_items (G_LIST_MODEL (self->tags)); i++)
    g_strv_builder_add (tags, gtk_string_list_get_string (self->tags, i));
  for (char **tag = typed; *tag != NULL; tag++)
    if (!dw_text_is_blank (g_strstrip (*tag)))
      g_strv_builder_add (tags, *tag);
  return g_strv_builder_end (tags);
}

static void
dw_tag_form_dispose (GObject *object)
{
  DwTagForm *self = DW_TAG_FORM (object);

  gtk_widget_dispose_template (GTK_WIDGET (self), DW_TYPE_TAG_FORM);
  G_OBJECT_CLASS (dw_tag_form_parent_class)->dispose (object);
}

static void
dw_tag_form_class_init (DwTagFormClass *klass)
{
  GObjectClass *object_class = G_OBJECT_CLASS (klass);
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS (klass);

  object_class->dispose = dw_tag_form_dispose;

  gtk_widget_class_set_template_from_resource (widget_class,
                                               DW_RESOURCE ("transcript/dw-tag-form.ui"));
  gtk_widget_class_bind_template_child (widget_class, DwTagForm, tags);
  gtk_widget_class_bind_template_child (widget_class, DwTagForm, scroller);
  gtk_widget_class_bind_template_child (widget_class, DwTagForm, list);
  gtk_widget_class_bind_template_child (widget_class, DwTagForm, entry);
  gtk_widget_class_bind_template_callback (widget_class, tags_changed_cb);
}

static void
dw_tag_form_init (DwTagForm *self)
{
  gtk_widget_init_template (GTK_WIDGET (self));
  gtk_list_box_bind_model (self->list, G_LIST_MODEL (self->tags), tag_row_new, self, NULL);
}

static Change *
change_new (const ChangeKind *kind, DwJobRunner *runner, DwSession *session)
{
  Change *change = g_rc_box_new0 (Change);

  change->kind = kind;
  change->runner = g_object_ref (runner);
  change->session = dw_session_ref (session);
  return change;
}

static void
change_clear (gpointer data)
{
  Change *change = data;

  g_object_unref (change->runner);
  dw_session_unref (change->session);
  g_clear_object (&change->form);
  g_free (change->name);
  g_strfreev (change->tags);
}

static void
change_unref (gpointer change)
{
  g_rc_box_release_full (change, change_clear);
}

static gpointer
change_worker (DwService *service, gpointer data, GCancellable *cancellable, GError **error)
{
  ((Change *) data)->kind->apply (service, data, error);
  return NULL;
}

static void
changed_cb (GObject *object, GAsyncResult *task, gpointer parent)
{
  g_autoptr (GError) error = NULL;
  Change *change = dw_job_get_data (task);

  dw_job_runner_run_finish (task, &error);
  if (error != NULL)
    dw_dialog_show_error (parent, _ (change->kind->failure), error->message);
  else if (change->kind->success != NULL)
    dw_ui_toast (parent, _ (change->kind->success));
  dw_job_runner_emit_changed (change->runner);
}

static const DwJob quick_job = { DW_LANE_EDIT, change_worker, change_unref };
static const DwJob slow_job = { DW_LANE_OWN, change_worker, change_unref };

static void
run (GtkWidget *parent, Change *change)
{
  dw_job_runner_run_async (change->runner, change->kind->is_slow ? &slow_job : &quick_job, change,
                           NULL, changed_cb, parent);
}

static void
confirmed_cb (GtkWidget *parent, gpointer change)
{
  run (parent, g_rc_box_acquire (change));
}

/* Takes @change. */
static void
ask (GtkWidget *parent, Change *change, const char *heading, const char *body, GtkWidget *form,
     DwConfirmFunc save)
{
  GtkWidget *dialog = dw_dialog_confirm (parent, heading, body, _ ("_Save"), ADW_RESPONSE_SUGGESTED,
                                         save, change, change_unref);

  change->form = g_object_ref_sink (form);
  adw_message_dialog_set_extra_child (ADW_MESSAGE_DIALOG (dialog), form);
}

static gboolean
apply_star (DwService *service, const Change *change, GError **error)
{
  return dw_service_star (service, change->session, !change->session->starred, NULL, error);
}

void
dw_action_star (GtkWidget *parent, DwJobRunner *runner, DwSession *session)
{
  static const ChangeKind kind = { apply_star, N_ ("Cannot Change the Star") };

  run (parent, change_new (&kind, runner, session));
}

static gboolean
apply_name (DwService *service, const Change *change, GError **error)
{
  return dw_service_rename (service, change->session, change->name, NULL, error);
}

/* Saving the agent's title unchanged must not store it as the user's own. */
static void
save_name_cb (GtkWidget *parent, gpointer data)
{
  Change *change = data;

  change->name = g_strdup (gtk_editable_get_text (GTK_EDITABLE (change->form)));
  if (g_strcmp0 (change->name, change->session->title) != 0)
    confirmed_cb (parent, change);
}

void
dw_action_rename (GtkWidget *parent, DwJobRunner *runner, DwSession *session)
{
  static const ChangeKind kind = { apply_name, N_ ("Cannot Rename the Session") };
  GtkWidget *entry =
      g_object_new (GTK_TYPE_ENTRY, "text", session->title != NULL ? session->title : "",
                    "activates-default", TRUE, NULL);

  dw_ui_set_name (entry, _ ("Name"));
  ask (parent, change_new (&kind, runner, session), _ ("Rename Session"),
       _ ("The name is Driftwood’s own. Leave it empty for the agent’s title."), entry,
       save_name_cb);
  gtk_widget_grab_focus (entry);
}

static gboolean
apply_tags (DwService *service, const Change *change, GError **error)
{
  return dw_service_set_tags (service, change->session, (const char *const *) change->tags, NULL,
                              error);
}

static void
save_tags_cb (GtkWidget *parent, gpointer data)
{
  Change *change = data;

  change->tags = dup_tags (DW_TAG_FORM (change->form));
  confirmed_cb (parent, change);
}

void
dw_action_edit_tags (GtkWidget *parent, DwJobRunner *runner, DwSession *session)
{
  static const ChangeKind kind = { apply_tags, N_ ("Cannot Change the Tags") };
  DwTagForm *form = g_object_new (DW_TYPE_TAG_FORM, NULL);

  gtk_string_list_splice (form->tags, 0, 0, (const char *const *) session->tags);
  ask (parent, change_new (&kind, runner, session), _ ("Edit Tags"),
       _ ("Put commas between tags. Search for one with tag:NAME."), GTK_WIDGET (form),
       save_tags_cb);
  gtk_widget_grab_focus (GTK_WIDGET (form->entry));
}

static gboolean
apply_keep (DwService *service, const Change *change, GError **error)
{
  return dw_service_keep (service, change->session, NULL, NULL, NULL, error);
}

void
dw_action_keep (GtkWidget *parent, DwJobRunner *runner, DwSession *session)
{
  static const ChangeKind kind = { apply_keep, N_ ("Cannot Keep a Copy"), N_ ("A copy is kept"),
                                   TRUE };

  run (parent, change_new (&kind, runner, session));
}

static gboolean
apply_restore (DwService *service, const Change *change, GError **error)
{
  return dw_service_restore (service, change->session, NULL, NULL, NULL, error);
}

void
dw_action_restore (GtkWidget *parent, DwJobRunner *runner, DwSession *session)
{
  static const ChangeKind kind = { apply_restore, N_ ("Cannot Restore the Session"),
                                   N_ ("Session restored"), TRUE };

  run (parent, change_new (&kind, runner, session));
}

static gboolean
apply_forget (DwService *service, const Change *change, GError **error)
{
  return dw_service_forget (service, change->session, NULL, NULL, error);
}

void
dw_action_forget (GtkWidget *parent, DwJobRunner *runner, DwSession *session)
{
  static const ChangeKind kind = { apply_forget, N_ ("Cannot Forget the Session"),
                                   N_ ("Session forgotten"), TRUE };

  dw_dialog_confirm (parent, _ ("Forget This Session?"),
                     session->missing
                         ? _ ("The agent no longer has it, so this erases the only copy for good.")
                         : _ ("This erases its kept copy, star, name and tags. The agent’s own "
                              "history is not touched."),
                     _ ("_Forget"), ADW_RESPONSE_DESTRUCTIVE, confirmed_cb,
                     change_new (&kind, runner, session), change_unref);
}
