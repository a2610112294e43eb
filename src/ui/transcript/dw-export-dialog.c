/* Asks how to export a session, says what masking would find, and writes the file. */
#include "common/dw-dialogs.h"
#include "common/dw-widget-util.h"
#include "transcript/dw-session-view-private.h"

#include <glib/gi18n.h>

typedef struct
{
  DwJobRunner *runner;
  DwSession *session;
  DwExportOptions options;
  char *path;
  DwRedactions redactions;
} Export;

#define DW_TYPE_EXPORT_FORM (dw_export_form_get_type ())
G_DECLARE_FINAL_TYPE (DwExportForm, dw_export_form, DW, EXPORT_FORM, AdwBin)

struct _DwExportForm
{
  AdwBin parent_instance;
  DwJobRunner *runner;
  DwSession *session;
  GCancellable *counting;

  AdwComboRow *format;
  AdwActionRow *redact_row;
  GtkSwitch *redact;
  GtkSwitch *all;
};

G_DEFINE_FINAL_TYPE (DwExportForm, dw_export_form, ADW_TYPE_BIN)

static Export *
export_new (DwExportForm *form)
{
  Export *export = g_rc_box_new0 (Export);

  export->runner = g_object_ref (form->runner);
  export->session = dw_session_ref (form->session);
  export->options.format = adw_combo_row_get_selected (form->format);
  export->options.keep_secrets = !gtk_switch_get_active (form->redact);
  export->options.all = gtk_switch_get_active (form->all);
  return export;
}

static void
export_clear (gpointer data)
{
  Export *export = data;

  g_object_unref (export->runner);
  dw_session_unref (export->session);
  g_free (export->path);
}

static void
export_unref (gpointer export)
{
  g_rc_box_release_full (export, export_clear);
}

static gpointer
export_worker (DwService *service, gpointer data, GCancellable *cancellable, GError **error)
{
  Export *export = data;

  if (export->path != NULL)
    dw_service_export_to_file (service, export->session, &export->options, export->path,
                               &export->redactions, cancellable, error);
  else
    dw_service_export (service, export->session, &export->options, NULL, &export->redactions,
                       cancellable, error);
  return NULL;
}

static void
counted_cb (GObject *object, GAsyncResult *task, gpointer owner)
{
  const Export *export = dw_job_get_data (task);
  g_autofree char *found = dw_redactions_describe (export->redactions);
  g_autoptr (GError) error = NULL;
  g_autofree char *text = NULL;
  g_autofree char *markup = NULL;

  dw_job_runner_run_finish (task, &error);
  text = error != NULL ? g_strdup (error->message) : g_strdup_printf (_ ("Found %s"), found);
  markup = dw_ui_to_markup (text);
  adw_action_row_set_subtitle (DW_EXPORT_FORM (owner)->redact_row, markup);
}

static const DwJob count_job = { DW_LANE_OWN, export_worker, export_unref };

static void
count_cb (DwExportForm *self)
{
  Export *export;

  if (self->session == NULL)
    return;
  export = export_new (self);
  export->options.keep_secrets = FALSE;
  adw_action_row_set_subtitle (self->redact_row, _ ("Looking…"));
  dw_job_runner_run_async (self->runner, &count_job, export, dw_cancellable_renew (&self->counting),
                           counted_cb, self);
}

static void
written_cb (GObject *object, GAsyncResult *task, gpointer parent)
{
  g_autoptr (GError) error = NULL;
  gpointer data = dw_job_get_data (task);
  g_autofree char *name = g_filename_display_basename (((Export *) data)->path);
  g_autofree char *text = g_strdup_printf (_ ("Exported to %s"), name);

  dw_job_runner_run_finish (task, &error);
  if (error != NULL)
    dw_dialog_show_error (parent, _ ("Cannot Export the Session"), error->message);
  else
    dw_ui_toast (parent, text);
}

static const DwJob write_job = { DW_LANE_OWN, export_worker, export_unref };

static void
chosen_cb (GtkWidget *parent, const char *path, gpointer data)
{
  Export *export = data;

  export->path = g_strdup (path);
  dw_job_runner_run_async (export->runner, &write_job, g_rc_box_acquire (export), NULL, written_cb,
                           parent);
}

static gpointer
name_worker (DwService *service, gpointer data, GCancellable *cancellable, GError **error)
{
  const Export *export = data;
  g_autoptr (DwRedactor) redactor =
      dw_service_open_redactor (service, export->session, cancellable, error);

  if (redactor == NULL)
    return NULL;
  return dw_export_suggest_name (export->session, redactor, export->options.format);
}

static void
named_cb (GObject *object, GAsyncResult *task, gpointer parent)
{
  g_autoptr (GError) error = NULL;
  gpointer export = dw_job_get_data (task);
  g_autofree char *name = dw_job_runner_run_finish (task, &error);

  if (name == NULL)
    dw_dialog_show_error (parent, _ ("Cannot Export the Session"), error->message);
  else
    dw_dialog_save_file (parent, _ ("Export Session"), name, chosen_cb, g_rc_box_acquire (export),
                         export_unref);
}

static const DwJob name_job = { DW_LANE_OWN, name_worker, export_unref, g_free };

static void
confirmed_cb (GtkWidget *parent, gpointer form)
{
  Export *export = export_new (form);

  dw_job_runner_run_async (export->runner, &name_job, export, NULL, named_cb, parent);
}

static void
dw_export_form_dispose (GObject *object)
{
  DwExportForm *self = DW_EXPORT_FORM (object);

  dw_cancellable_clear (&self->counting);
  g_clear_object (&self->runner);
  g_clear_pointer (&self->session, dw_session_unref);
  gtk_widget_dispose_template (GTK_WIDGET (self), DW_TYPE_EXPORT_FORM);
  G_OBJECT_CLASS (dw_export_form_parent_class)->dispose (object);
}

static void
dw_export_form_class_init (DwExportFormClass *klass)
{
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS (klass);

  G_OBJECT_CLASS (klass)->dispose = dw_export_form_dispose;
  gtk_widget_class_set_template_from_resource (widget_class,
                                               DW_RESOURCE ("transcript/dw-export-dialog.ui"));
  gtk_widget_class_bind_template_child (widget_class, DwExportForm, format);
  gtk_widget_class_bind_template_child (widget_class, DwExportForm, redact_row);
  gtk_widget_class_bind_template_child (widget_class, DwExportForm, redact);
  gtk_widget_class_bind_template_child (widget_class, DwExportForm, all);
  gtk_widget_class_bind_template_callback (widget_class, count_cb);
}

static void
dw_export_form_init (DwExportForm *self)
{
  gtk_widget_init_template (GTK_WIDGET (self));
}

void
dw_action_export (GtkWidget *parent, DwJobRunner *runner, DwSession *session)
{
  DwExportForm *form = g_object_ref_sink (g_object_new (DW_TYPE_EXPORT_FORM, NULL));
  GtkWidget *dialog = dw_dialog_confirm (
      parent, _ ("Export Session"),
      _ ("Masking goes by patterns and skips images, so read the file before you share it."),
      _ ("_Export…"), ADW_RESPONSE_SUGGESTED, confirmed_cb, form, g_object_unref);

  form->runner = g_object_ref (runner);
  form->session = dw_session_ref (session);
  adw_message_dialog_set_extra_child (ADW_MESSAGE_DIALOG (dialog), GTK_WIDGET (form));
  count_cb (form);
}
