/* A session's star, name, tags and kept copy. */
#include "common/dw-dialogs.h"
#include "common/dw-widget-util.h"
#include "driftwood.h"
#include "transcript/dw-session-actions.h"

#include <glib/gi18n.h>

typedef struct Change Change;

typedef struct
{
  gboolean (*apply) (DwService *service, const Change *change, GError **error);
  const char *failure; /* Neither is translated yet. */
  const char *success; /* NULL where the result is plain to see. */
  gboolean is_slow;    /* It may wait for a refresh, or copy many files. */
} ChangeKind;

struct Change
{
  const ChangeKind *kind;
  DwJobRunner *runner;
  DwSession *session;
  GtkEditable *entry; /* Of the dialog that asks for @text. */
  char *text;
};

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
  g_clear_object (&change->entry);
  g_free (change->text);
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
confirmed_cb (GtkWidget *parent, gpointer data)
{
  Change *change = data;

  if (change->entry != NULL)
    change->text = g_strdup (gtk_editable_get_text (change->entry));
  run (parent, g_rc_box_acquire (change));
}

static void
ask (GtkWidget *parent, Change *change, const char *heading, const char *body, const char *name,
     const char *text)
{
  GtkWidget *entry = g_object_new (GTK_TYPE_ENTRY, "text", text != NULL ? text : "",
                                   "activates-default", TRUE, NULL);
  GtkWidget *dialog = dw_dialog_confirm (parent, heading, body, _ ("_Save"), ADW_RESPONSE_SUGGESTED,
                                         confirmed_cb, change, change_unref);

  change->entry = GTK_EDITABLE (g_object_ref_sink (entry));
  dw_ui_set_name (entry, name);
  adw_message_dialog_set_extra_child (ADW_MESSAGE_DIALOG (dialog), entry);
  gtk_widget_grab_focus (entry);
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

/* Saving the agent's title unchanged must not pin it as the user's own. */
static gboolean
apply_name (DwService *service, const Change *change, GError **error)
{
  return g_strcmp0 (change->text, change->session->title) == 0 ||
         dw_service_rename (service, change->session, change->text, NULL, error);
}

void
dw_action_rename (GtkWidget *parent, DwJobRunner *runner, DwSession *session)
{
  static const ChangeKind kind = { apply_name, N_ ("Cannot Rename the Session") };

  ask (parent, change_new (&kind, runner, session), _ ("Rename Session"),
       _ ("The name is Driftwood’s own. Leave it empty for the agent’s title."), _ ("Name"),
       session->title);
}

static gboolean
apply_tags (DwService *service, const Change *change, GError **error)
{
  g_auto (GStrv) tags = g_strsplit (change->text, ",", -1);
  g_autoptr (GPtrArray) wanted = g_ptr_array_new_null_terminated (1, NULL, TRUE);

  for (char **tag = tags; *tag != NULL; tag++)
    if (*g_strstrip (*tag) != '\0')
      g_ptr_array_add (wanted, *tag);
  return dw_service_set_tags (service, change->session, (const char *const *) wanted->pdata, NULL,
                              error);
}

void
dw_action_edit_tags (GtkWidget *parent, DwJobRunner *runner, DwSession *session)
{
  static const ChangeKind kind = { apply_tags, N_ ("Cannot Change the Tags") };
  g_autofree char *tags = session->tags != NULL ? g_strjoinv (", ", session->tags) : NULL;

  ask (parent, change_new (&kind, runner, session), _ ("Edit Tags"),
       _ ("Put commas between tags. Search for one with tag:NAME."), _ ("Tags"), tags);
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
