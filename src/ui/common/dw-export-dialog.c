#include "common/dw-export-dialog.h"

#include "common/dw-dialogs.h"
#include "common/dw-widget-util.h"

#include <glib/gi18n.h>

typedef struct
{
  DwJobRunner *runner;
  GPtrArray *sessions;
  DwExportOptions options;
  char *path; /* Of the file, or of the folder for several. */
  guint n_failed;
  DwRedactions redactions;
} Export;

#define DW_TYPE_EXPORT_FORM (dw_export_form_get_type ())
G_DECLARE_FINAL_TYPE (DwExportForm, dw_export_form, DW, EXPORT_FORM, AdwBin)

struct _DwExportForm
{
  AdwBin parent_instance;
  DwJobRunner *runner;
  GPtrArray *sessions;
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
  export->sessions = g_ptr_array_ref (form->sessions);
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
  g_ptr_array_unref (export->sessions);
  g_free (export->path);
}

static void
export_unref (gpointer export)
{
  g_rc_box_release_full (export, export_clear);
}

static gpointer
count_worker (DwService *service, gpointer data, GCancellable *cancellable, GError **error)
{
  Export *export = data;

  for (guint i = 0; i < export->sessions->len; i++)
    {
      DwRedactions found = { 0 };

      if (!dw_service_export (service, export->sessions->pdata[i], &export->options, NULL, &found,
                              cancellable, error))
        break;
      export->redactions.n_secrets += found.n_secrets;
      export->redactions.n_paths += found.n_paths;
    }
  return NULL;
}

static char *
suggest_name (DwService *service, const Export *export, const DwSession *session,
              GCancellable *cancellable, GError **error)
{
  g_autoptr (DwRedactor) redactor = dw_service_open_redactor (service, session, cancellable, error);

  return redactor != NULL ? dw_export_suggest_name (session, redactor, export->options.format)
                          : NULL;
}

/* Sessions often share a title, so a name that is taken gets a number. */
static char *
dup_free_path (const char *folder, const char *name)
{
  const char *extension = strrchr (name, '.');
  char *path = g_build_filename (folder, name, NULL);

  for (guint number = 2; g_file_test (path, G_FILE_TEST_EXISTS | G_FILE_TEST_IS_SYMLINK); number++)
    {
      g_autofree char *numbered =
          g_strdup_printf ("%.*s-%u%s", (int) (extension - name), name, number, extension);

      g_free (path);
      path = g_build_filename (folder, numbered, NULL);
    }
  return path;
}

static gboolean
write_session (DwService *service, const Export *export, const DwSession *session,
               GCancellable *cancellable, GError **error)
{
  g_autofree char *name = NULL;
  g_autofree char *path = NULL;

  if (export->sessions->len > 1)
    {
      name = suggest_name (service, export, session, cancellable, error);
      if (name == NULL)
        return FALSE;
      path = dup_free_path (export->path, name);
    }
  return dw_service_export_to_file (service, session, &export->options,
                                    path != NULL ? path : export->path, NULL, cancellable, error);
}

/* One failure does not stop the rest. The first is reported. */
static gpointer
write_worker (DwService *service, gpointer data, GCancellable *cancellable, GError **error)
{
  Export *export = data;

  for (guint i = 0; i < export->sessions->len; i++)
    if (!write_session (service, export, export->sessions->pdata[i], cancellable,
                        export->n_failed == 0 ? error : NULL))
      export->n_failed++;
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

static const DwJob count_job = { DW_LANE_OWN, count_worker, export_unref };

static void
count_cb (DwExportForm *self)
{
  Export *export;

  if (self->sessions == NULL)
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
  const Export *export = dw_job_get_data (task);
  guint count = export->sessions->len;
  g_autofree char *failure = g_strdup_printf (
      ngettext ("Failed for %u of %u Session", "Failed for %u of %u Sessions", count),
      export->n_failed, count);
  g_autofree char *name = g_filename_display_basename (export->path);
  g_autofree char *text = g_strdup_printf (_ ("Exported to %s"), name);

  dw_job_runner_run_finish (task, &error);
  if (error != NULL)
    dw_dialog_show_error (parent, count > 1 ? failure : _ ("Cannot Export the Session"),
                          error->message);
  else
    dw_ui_toast (parent, text);
}

static const DwJob write_job = { DW_LANE_OWN, write_worker, export_unref };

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

  return suggest_name (service, export, export->sessions->pdata[0], cancellable, error);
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

  if (export->sessions->len > 1)
    dw_dialog_choose_folder (parent, _ ("Export to a Folder"), chosen_cb, export, export_unref);
  else
    dw_job_runner_run_async (export->runner, &name_job, export, NULL, named_cb, parent);
}

static void
dw_export_form_dispose (GObject *object)
{
  DwExportForm *self = DW_EXPORT_FORM (object);

  dw_cancellable_clear (&self->counting);
  g_clear_object (&self->runner);
  g_clear_pointer (&self->sessions, g_ptr_array_unref);
  gtk_widget_dispose_template (GTK_WIDGET (self), DW_TYPE_EXPORT_FORM);
  G_OBJECT_CLASS (dw_export_form_parent_class)->dispose (object);
}

static void
dw_export_form_class_init (DwExportFormClass *klass)
{
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS (klass);

  G_OBJECT_CLASS (klass)->dispose = dw_export_form_dispose;
  gtk_widget_class_set_template_from_resource (widget_class,
                                               DW_RESOURCE ("common/dw-export-dialog.ui"));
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
dw_export_dialog_show (GtkWidget *parent, DwJobRunner *runner, GPtrArray *sessions)
{
  g_autofree char *heading = g_strdup_printf (
      ngettext ("Export %u Session", "Export %u Sessions", sessions->len), sessions->len);
  DwExportForm *form = g_object_ref_sink (g_object_new (DW_TYPE_EXPORT_FORM, NULL));
  GtkWidget *dialog = dw_dialog_confirm (
      parent, sessions->len > 1 ? heading : _ ("Export Session"),
      _ ("Masking goes by patterns and skips images, so read the file before you share it."),
      _ ("_Export…"), ADW_RESPONSE_SUGGESTED, confirmed_cb, form, g_object_unref);

  form->runner = g_object_ref (runner);
  form->sessions = g_ptr_array_ref (sessions);
  adw_message_dialog_set_extra_child (ADW_MESSAGE_DIALOG (dialog), GTK_WIDGET (form));
  count_cb (form);
}

void
dw_action_export (GtkWidget *parent, DwJobRunner *runner, DwSession *session)
{
  g_autoptr (GPtrArray) sessions =
      g_ptr_array_new_with_free_func ((GDestroyNotify) dw_session_unref);

  g_ptr_array_add (sessions, dw_session_ref (session));
  dw_export_dialog_show (parent, runner, sessions);
}
