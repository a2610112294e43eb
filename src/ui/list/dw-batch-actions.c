#include "list/dw-batch-actions.h"

#include "common/dw-dialogs.h"
#include "common/dw-widget-util.h"

#include <glib/gi18n.h>

typedef enum
{
  BATCH_STAR,
  BATCH_TAG,
  BATCH_KEEP,
} BatchKind;

typedef struct
{
  BatchKind kind;
  DwJobRunner *runner;
  GPtrArray *sessions;
  gboolean on;
  GStrv tags;
  GtkWidget *entry; /* This and the next are in the dialog that asks for tags. */
  GtkWidget *remove;
  guint n_failed;
} Batch;

static Batch *
batch_new (BatchKind kind, DwJobRunner *runner, GPtrArray *sessions, gboolean on)
{
  Batch *batch = g_rc_box_new0 (Batch);

  *batch = (Batch){ kind, g_object_ref (runner), g_ptr_array_ref (sessions), on };
  return batch;
}

static void
batch_clear (gpointer data)
{
  Batch *batch = data;

  g_object_unref (batch->runner);
  g_ptr_array_unref (batch->sessions);
  g_strfreev (batch->tags);
  g_clear_object (&batch->entry);
  g_clear_object (&batch->remove);
}

static void
batch_unref (gpointer batch)
{
  g_rc_box_release_full (batch, batch_clear);
}

static gboolean
apply (DwService *service, const Batch *batch, const DwSession *session, GError **error)
{
  if (batch->kind == BATCH_STAR)
    return dw_service_star (service, session, batch->on, NULL, error);
  if (batch->kind == BATCH_TAG)
    return dw_service_tag (service, session, (const char *const *) batch->tags, batch->on, NULL,
                           error);
  return dw_service_keep (service, session, NULL, NULL, NULL, error);
}

/* Reports the first failure. */
static gpointer
batch_run (DwService *service, gpointer data, GCancellable *cancellable, GError **error)
{
  Batch *batch = data;

  for (guint i = 0; i < batch->sessions->len; i++)
    if (!apply (service, batch, batch->sessions->pdata[i], batch->n_failed == 0 ? error : NULL))
      batch->n_failed++;
  return NULL;
}

static void
done_cb (GObject *object, GAsyncResult *task, gpointer parent)
{
  const Batch *batch = dw_job_get_data (task);
  guint count = batch->sessions->len;
  g_autoptr (GError) error = NULL;
  g_autofree char *text = NULL;

  dw_job_runner_run_finish (task, &error);
  dw_job_runner_emit_changed (batch->runner);
  if (error != NULL)
    {
      text = g_strdup_printf (
          ngettext ("Failed for %u of %u Session", "Failed for %u of %u Sessions", count),
          batch->n_failed, count);
      dw_dialog_show_error (parent, text, error->message);
    }
  else if (batch->kind == BATCH_KEEP)
    {
      text = g_strdup_printf (ngettext ("%u session kept", "%u sessions kept", count), count);
      dw_ui_toast (parent, text);
    }
}

/* Takes @batch. Stars and tags are changed in the order in which they were asked for. */
static void
run (GtkWidget *parent, Batch *batch)
{
  static const DwJob quick_job = { DW_LANE_EDIT, batch_run, batch_unref };
  static const DwJob slow_job = { DW_LANE_OWN, batch_run, batch_unref };

  dw_job_runner_run_async (batch->runner, batch->kind == BATCH_KEEP ? &slow_job : &quick_job, batch,
                           NULL, done_cb, parent);
}

void
dw_batch_star (GtkWidget *parent, DwJobRunner *runner, GPtrArray *sessions, gboolean starred)
{
  run (parent, batch_new (BATCH_STAR, runner, sessions, starred));
}

void
dw_batch_keep (GtkWidget *parent, DwJobRunner *runner, GPtrArray *sessions)
{
  run (parent, batch_new (BATCH_KEEP, runner, sessions, TRUE));
}

static void
tags_confirmed_cb (GtkWidget *parent, gpointer data)
{
  Batch *batch = data;
  g_auto (GStrv) typed = g_strsplit (gtk_editable_get_text (GTK_EDITABLE (batch->entry)), ",", -1);
  g_autoptr (GStrvBuilder) tags = g_strv_builder_new ();

  for (char **tag = typed; *tag != NULL; tag++)
    if (!dw_text_is_blank (g_strstrip (*tag)))
      g_strv_builder_add (tags, *tag);
  batch->tags = g_strv_builder_end (tags);
  batch->on = !gtk_check_button_get_active (GTK_CHECK_BUTTON (batch->remove));
  if (batch->tags[0] != NULL)
    run (parent, g_rc_box_acquire (batch));
}

void
dw_batch_tag (GtkWidget *parent, DwJobRunner *runner, GPtrArray *sessions)
{
  Batch *batch = batch_new (BATCH_TAG, runner, sessions, TRUE);
  g_autofree char *heading = g_strdup_printf (
      ngettext ("Tag %u Session", "Tag %u Sessions", sessions->len), sessions->len);
  GtkWidget *form = gtk_box_new (GTK_ORIENTATION_VERTICAL, 12);
  GtkWidget *dialog = dw_dialog_confirm (
      parent, heading, _ ("Put commas between tags. Other tags stay as they are."), _ ("_Apply"),
      ADW_RESPONSE_SUGGESTED, tags_confirmed_cb, batch, batch_unref);

  batch->entry = g_object_ref_sink (g_object_new (GTK_TYPE_ENTRY, "activates-default", TRUE, NULL));
  batch->remove =
      g_object_ref_sink (gtk_check_button_new_with_mnemonic (_ ("_Remove these tags instead")));
  dw_ui_set_name (batch->entry, _ ("Tags"));
  gtk_box_append (GTK_BOX (form), batch->entry);
  gtk_box_append (GTK_BOX (form), batch->remove);
  adw_message_dialog_set_extra_child (ADW_MESSAGE_DIALOG (dialog), form);
  gtk_widget_grab_focus (batch->entry);
}
