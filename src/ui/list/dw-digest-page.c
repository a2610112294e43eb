#include "list/dw-digest-page.h"

#include "common/dw-dialogs.h"
#include "common/dw-widget-util.h"
#include "common/dw-wording.h"

#include <glib/gi18n.h>

#define DW_TYPE_DIGEST_PAGE (dw_digest_page_get_type ())
G_DECLARE_FINAL_TYPE (DwDigestPage, dw_digest_page, DW, DIGEST_PAGE, AdwBin)

struct _DwDigestPage
{
  AdwBin parent_instance;
  DwJobRunner *runner;
  DwDigest *digest;
  GCancellable *copying;

  AdwPreferencesPage *page;
  GtkLabel *sum;
  GtkWidget *copy;
};

typedef struct
{
  DwFilter *filter;
  DwDay day;
} Request;

G_DEFINE_FINAL_TYPE (DwDigestPage, dw_digest_page, ADW_TYPE_BIN)

static gpointer
markdown_run (DwService *service, gpointer digest, GCancellable *cancellable, GError **error)
{
  return dw_service_export_digest (service, digest, cancellable, error);
}

static void
markdown_cb (GObject *object, GAsyncResult *task, gpointer owner)
{
  g_autoptr (GError) error = NULL;
  g_autofree char *markdown = dw_job_runner_run_finish (task, &error);

  if (markdown != NULL)
    dw_ui_copy (owner, markdown, _ ("Digest copied"));
  else
    dw_ui_toast (owner, error->message);
}

static void
copy_clicked_cb (DwDigestPage *self)
{
  static const DwJob job = { DW_LANE_OWN, markdown_run, (GDestroyNotify) dw_digest_unref, g_free };

  dw_job_runner_run_async (self->runner, &job, dw_digest_ref (self->digest),
                           dw_cancellable_renew (&self->copying), markdown_cb, self);
}

static void
row_activated_cb (GtkWidget *row, const DwSession *session)
{
  GtkWindow *window = GTK_WINDOW (gtk_widget_get_root (row));
  g_autofree char *name = dw_session_dup_name (session);

  gtk_widget_activate_action (GTK_WIDGET (gtk_window_get_transient_for (window)),
                              "win.open-session", "s", name);
  gtk_window_close (window);
}

static GtkWidget *
new_row (DwDigestPage *self, const DwDigestEntry *entry)
{
  const DwSession *session = entry->session;
  g_autofree char *title =
      dw_text_to_line (dw_text_is_blank (session->title) ? _ ("Untitled Session") : session->title,
                       DW_TITLE_MAX_CHARS);
  g_autofree char *details =
      dw_digest_word_entry (self->digest, entry, dw_job_runner_get_context (self->runner));
  GtkWidget *row = dw_ui_new_row (title, details);

  adw_action_row_set_title_lines (ADW_ACTION_ROW (row), 2);
  adw_action_row_add_prefix (ADW_ACTION_ROW (row), dw_ui_new_agent_dot (session->agent));
  adw_action_row_add_suffix (ADW_ACTION_ROW (row),
                             gtk_image_new_from_icon_name ("go-next-symbolic"));
  gtk_list_box_row_set_activatable (GTK_LIST_BOX_ROW (row), TRUE);
  g_signal_connect (row, "activated", G_CALLBACK (row_activated_cb), entry->session);
  return row;
}

static void
add_project (DwDigestPage *self, const DwDigestProject *project)
{
  g_autofree char *name = dw_digest_word_project (project);
  g_autofree char *title = dw_ui_to_markup (name);
  g_autofree char *sum = dw_digest_word_sum (project->entries->len, &project->sum);
  g_autofree char *path = project->path != NULL ? dw_wording_path (project->path) : NULL;
  GtkWidget *label = g_object_new (GTK_TYPE_LABEL, "label", sum, "tooltip-text", path, NULL);
  AdwPreferencesGroup *group =
      g_object_new (ADW_TYPE_PREFERENCES_GROUP, "title", title, "header-suffix", label, NULL);

  gtk_widget_add_css_class (label, "detail");
  for (guint i = 0; i < project->entries->len; i++)
    adw_preferences_group_add (group,
                               new_row (self, &g_array_index (project->entries, DwDigestEntry, i)));
  adw_preferences_page_add (self->page, group);
}

static void
dw_digest_page_dispose (GObject *object)
{
  DwDigestPage *self = DW_DIGEST_PAGE (object);

  dw_cancellable_clear (&self->copying);
  adw_bin_set_child (ADW_BIN (object), NULL);
  gtk_widget_dispose_template (GTK_WIDGET (self), DW_TYPE_DIGEST_PAGE);
  g_clear_pointer (&self->digest, dw_digest_unref);
  g_clear_object (&self->runner);
  G_OBJECT_CLASS (dw_digest_page_parent_class)->dispose (object);
}

static void
dw_digest_page_class_init (DwDigestPageClass *klass)
{
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS (klass);

  G_OBJECT_CLASS (klass)->dispose = dw_digest_page_dispose;
  gtk_widget_class_set_template_from_resource (widget_class,
                                               DW_RESOURCE ("list/dw-digest-page.ui"));
  gtk_widget_class_bind_template_child (widget_class, DwDigestPage, page);
  gtk_widget_class_bind_template_child (widget_class, DwDigestPage, sum);
  gtk_widget_class_bind_template_child (widget_class, DwDigestPage, copy);
  gtk_widget_class_bind_template_callback (widget_class, copy_clicked_cb);
}

static void
dw_digest_page_init (DwDigestPage *self)
{
  gtk_widget_init_template (GTK_WIDGET (self));
}

static void
present (GtkWidget *parent, DwJobRunner *runner, DwDigest *digest)
{
  DwDigestPage *self = g_object_new (DW_TYPE_DIGEST_PAGE, NULL);
  g_autofree char *day = dw_digest_word_day (digest);
  g_autofree char *sum = dw_digest_word_sum (digest->n_sessions, &digest->sum);

  self->runner = g_object_ref (runner);
  self->digest = dw_digest_ref (digest);
  gtk_label_set_text (self->sum, sum);
  for (guint i = 0; i < digest->projects->len; i++)
    add_project (self, &g_array_index (digest->projects, DwDigestProject, i));
  dw_dialog_show_page (parent, day, GTK_WIDGET (self), 640, 620);
  gtk_widget_grab_focus (self->copy);
}

static void
request_free (gpointer data)
{
  dw_filter_free (((Request *) data)->filter);
  g_free (data);
}

static gpointer
digest_run (DwService *service, gpointer data, GCancellable *cancellable, GError **error)
{
  const Request *request = data;

  return dw_service_digest (service, request->filter, request->day, cancellable, error);
}

static void
digest_cb (GObject *runner, GAsyncResult *task, gpointer parent)
{
  const Request *request = dw_job_get_data (task);
  g_autoptr (GError) error = NULL;
  g_autoptr (GHashTable) digests = dw_job_runner_run_finish (task, &error);
  DwDigest *digest =
      digests != NULL ? g_hash_table_lookup (digests, GUINT_TO_POINTER (request->day)) : NULL;

  if (digest != NULL)
    present (parent, DW_JOB_RUNNER (runner), digest);
  else
    dw_ui_toast (parent, error != NULL ? error->message : _ ("That day has no sessions"));
}

void
dw_digest_page_show (GtkWidget *parent, DwJobRunner *runner, const DwFilter *filter, DwDay day)
{
  static const DwJob job = { DW_LANE_LIST, digest_run, request_free,
                             (GDestroyNotify) g_hash_table_unref };
  Request request = { dw_filter_copy (filter), day };

  dw_job_runner_run_async (runner, &job, g_memdup2 (&request, sizeof request), NULL, digest_cb,
                           parent);
}
