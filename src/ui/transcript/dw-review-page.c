#include "transcript/dw-overview-pane-private.h"

#include "common/dw-dialogs.h"
#include "common/dw-widget-util.h"
#include "common/dw-wording.h"

#include <glib/gi18n.h>

/* A text view lays out a whole line at once. The copy has all of it. */
#define LINE_MAX_BYTES 2000

struct _DwReviewPage
{
  GtkBox parent_instance;
  DwJobRunner *runner;
  DwSession *session;
  GPtrArray *paths; /* Of the files that have a diff. */
  guint position;
  GCancellable *loading;
  DwOverview *overview;
  const DwOverviewFile *file; /* In the overview; NULL until it is loaded. */
  GArray *first_lines;        /* For each edit, the line of its heading, as an int. */

  GtkLabel *path;
  GtkLabel *summary;
  GtkTextView *view;
};

static guint jump_signal;

G_DEFINE_FINAL_TYPE (DwReviewPage, dw_review_page, GTK_TYPE_BOX)

static void
append_text (DwReviewPage *self, const char *text, const char *tag)
{
  GtkTextBuffer *buffer = gtk_text_view_get_buffer (self->view);
  GtkTextIter end;

  gtk_text_buffer_get_end_iter (buffer, &end);
  gtk_text_buffer_insert_with_tags_by_name (buffer, &end, text, -1, tag, NULL);
}

static const char *
get_tag (char sign)
{
  if (sign == DW_DIFF_ADDED || sign == DW_DIFF_REMOVED)
    return sign == DW_DIFF_ADDED ? "added" : "removed";
  return sign == DW_DIFF_HEADER ? "hunk" : "kept";
}

static void
append_hunks (DwReviewPage *self, const char *hunks)
{
  /* The edit's heading takes the place of a first line that has no numbers. */
  const char *line = g_str_has_prefix (hunks, "@@\n") ? hunks + strlen ("@@\n") : hunks;

  for (gsize length; *line != '\0'; line += length + 1)
    {
      g_autofree char *valid = NULL;
      g_autofree char *plain = NULL;
      g_autofree char *text = NULL;

      length = strcspn (line, "\n");
      valid = g_utf8_make_valid (line, (gssize) MIN (length, LINE_MAX_BYTES));
      plain = dw_text_strip_controls (valid);
      text = g_strconcat (g_str_equal (plain, "@@") ? "⋯" : plain,
                          length > LINE_MAX_BYTES ? "…\n" : "\n", NULL);
      append_text (self, text, get_tag (*line));
    }
}

static void
append_edit (DwReviewPage *self, guint position)
{
  const DwOverviewEdit *edit = &g_array_index (self->file->edits, DwOverviewEdit, position);
  int line = gtk_text_buffer_get_line_count (gtk_text_view_get_buffer (self->view)) - 1;
  g_autofree char *time = edit->time != DW_TIME_UNKNOWN ? dw_wording_moment (edit->time) : NULL;
  g_autoptr (GString) heading = g_string_new (NULL);

  g_string_printf (heading, _ ("Edit %u of %u"), position + 1, self->file->edits->len);
  if (time != NULL)
    g_string_append_printf (heading, " · %s", time);
  g_array_append_val (self->first_lines, line);
  append_text (self, g_string_append_c (heading, '\n')->str, "edit");

  if (edit->hunks != NULL)
    append_hunks (self, edit->hunks);
  else
    {
      append_text (self, _ ("The session does not record the lines."), "hunk");
      append_text (self, "\n", "hunk");
    }
}

static void
show_file (DwReviewPage *self)
{
  GtkTextBuffer *buffer = gtk_text_view_get_buffer (self->view);
  g_autofree char *path =
      dw_wording_path (dw_overview_shorten_path (self->overview, self->file->path));
  g_autofree char *place =
      g_strdup_printf (_ ("File %u of %u"), self->position + 1, self->paths->len);
  g_autofree char *summary = g_strdup_printf ("%s · +%" G_GUINT64_FORMAT " −%" G_GUINT64_FORMAT,
                                              place, self->file->added, self->file->removed);
  GtkTextIter start;

  gtk_label_set_label (self->path, path);
  gtk_label_set_label (self->summary, summary);
  for (guint i = 0; i < self->file->edits->len; i++)
    append_edit (self, i);
  gtk_text_buffer_get_start_iter (buffer, &start);
  gtk_text_buffer_place_cursor (buffer, &start);
}

static void
loaded_cb (GObject *source, GAsyncResult *result, gpointer data)
{
  DwReviewPage *self = data;
  const char *path = self->paths->pdata[self->position];
  g_autoptr (GError) error = NULL;

  self->file = NULL;
  g_clear_pointer (&self->overview, dw_overview_free);
  self->overview = dw_job_runner_run_finish (result, &error);
  for (guint i = 0; self->overview != NULL && i < self->overview->files->len; i++)
    if (g_str_equal (((const DwOverviewFile *) self->overview->files->pdata[i])->path, path))
      self->file = self->overview->files->pdata[i];

  g_array_set_size (self->first_lines, 0);
  gtk_text_buffer_set_text (gtk_text_view_get_buffer (self->view), "", 0);
  if (self->file != NULL)
    show_file (self);
  else
    {
      gtk_label_set_label (self->path, path);
      gtk_label_set_label (self->summary,
                           error != NULL ? error->message : _ ("The session has changed"));
    }
}

static void
go_to_file (DwReviewPage *self, guint position)
{
  DwOverviewOptions options = { .with_diffs = TRUE, .diff_path = self->paths->pdata[position] };

  for (DwTopic topic = 0; topic < DW_N_TOPICS; topic++)
    options.limits[topic] = 1;
  self->position = position;
  gtk_widget_grab_focus (GTK_WIDGET (self->view));
  gtk_widget_action_set_enabled (GTK_WIDGET (self), "review.previous", position > 0);
  gtk_widget_action_set_enabled (GTK_WIDGET (self), "review.next", position + 1 < self->paths->len);
  dw_overview_load_async (self->runner, self->session, &options,
                          dw_cancellable_renew (&self->loading), loaded_cb, self);
}

static void
step_cb (GtkWidget *widget, const char *name, GVariant *parameter)
{
  DwReviewPage *self = DW_REVIEW_PAGE (widget);

  go_to_file (self, g_str_equal (name, "review.next") ? self->position + 1 : self->position - 1);
}

static void
copy_cb (GtkWidget *widget, const char *name, GVariant *parameter)
{
  DwReviewPage *self = DW_REVIEW_PAGE (widget);
  g_autofree char *diff = self->file != NULL ? dw_overview_file_dup_diff (self->file) : NULL;

  if (diff != NULL)
    dw_ui_copy (widget, diff, _ ("Diff copied"));
}

/* Goes to the edit that has the cursor. */
static void
jump_cb (GtkWidget *widget, const char *name, GVariant *parameter)
{
  DwReviewPage *self = DW_REVIEW_PAGE (widget);
  GtkTextBuffer *buffer = gtk_text_view_get_buffer (self->view);
  guint position = self->first_lines->len;
  GtkTextIter cursor;

  if (position == 0)
    return;

  gtk_text_buffer_get_iter_at_mark (buffer, &cursor, gtk_text_buffer_get_insert (buffer));
  while (--position > 0 &&
         g_array_index (self->first_lines, int, position) > gtk_text_iter_get_line (&cursor))
    ;
  g_signal_emit (self, jump_signal, 0,
                 g_array_index (self->file->edits, DwOverviewEdit, position).event);
  gtk_window_close (GTK_WINDOW (gtk_widget_get_root (widget)));
}

static void
dw_review_page_dispose (GObject *object)
{
  DwReviewPage *self = DW_REVIEW_PAGE (object);

  dw_cancellable_clear (&self->loading);
  gtk_widget_dispose_template (GTK_WIDGET (self), DW_TYPE_REVIEW_PAGE);
  g_clear_object (&self->runner);
  g_clear_pointer (&self->session, dw_session_unref);
  g_clear_pointer (&self->paths, g_ptr_array_unref);
  g_clear_pointer (&self->overview, dw_overview_free);
  g_clear_pointer (&self->first_lines, g_array_unref);
  G_OBJECT_CLASS (dw_review_page_parent_class)->dispose (object);
}

static void
dw_review_page_class_init (DwReviewPageClass *klass)
{
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS (klass);

  G_OBJECT_CLASS (klass)->dispose = dw_review_page_dispose;
  jump_signal = g_signal_new ("jump", DW_TYPE_REVIEW_PAGE, G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL,
                              G_TYPE_NONE, 1, G_TYPE_UINT);
  gtk_widget_class_install_action (widget_class, "review.previous", NULL, step_cb);
  gtk_widget_class_install_action (widget_class, "review.next", NULL, step_cb);
  gtk_widget_class_install_action (widget_class, "review.copy", NULL, copy_cb);
  gtk_widget_class_install_action (widget_class, "review.jump", NULL, jump_cb);

  gtk_widget_class_set_template_from_resource (widget_class,
                                               DW_RESOURCE ("transcript/dw-review-page.ui"));
  gtk_widget_class_bind_template_child (widget_class, DwReviewPage, path);
  gtk_widget_class_bind_template_child (widget_class, DwReviewPage, summary);
  gtk_widget_class_bind_template_child (widget_class, DwReviewPage, view);
}

/* The colours are translucent or grey, so that they suit the light and the dark style. */
static void
dw_review_page_init (DwReviewPage *self)
{
  GtkTextBuffer *buffer;

  self->paths = g_ptr_array_new_with_free_func (g_free);
  self->first_lines = g_array_new (FALSE, FALSE, sizeof (int));
  gtk_widget_init_template (GTK_WIDGET (self));

  buffer = gtk_text_view_get_buffer (self->view);
  gtk_text_buffer_set_enable_undo (buffer, FALSE);
  gtk_text_buffer_create_tag (buffer, "kept", NULL);
  gtk_text_buffer_create_tag (buffer, "added", "paragraph-background", "rgba(46,194,126,0.17)",
                              NULL);
  gtk_text_buffer_create_tag (buffer, "removed", "paragraph-background", "rgba(237,51,59,0.15)",
                              NULL);
  gtk_text_buffer_create_tag (buffer, "hunk", "foreground", "#858585", NULL);
  gtk_text_buffer_create_tag (buffer, "edit", "family", "sans", "weight", PANGO_WEIGHT_BOLD,
                              "pixels-above-lines", 16, "pixels-below-lines", 6, NULL);
}

DwReviewPage *
dw_review_page_show (GtkWidget *parent, DwJobRunner *runner, const DwOverview *overview,
                     guint position)
{
  DwReviewPage *self = g_object_new (DW_TYPE_REVIEW_PAGE, NULL);
  guint first = 0;

  self->runner = g_object_ref (runner);
  self->session = dw_session_ref (overview->session);
  for (guint i = 0; i < overview->files->len; i++)
    {
      const DwOverviewFile *file = overview->files->pdata[i];

      if (i == position)
        first = self->paths->len;
      if (file->has_counts || i == position)
        g_ptr_array_add (self->paths, g_strdup (file->path));
    }

  dw_dialog_show_page (parent, _ ("Review Changes"), GTK_WIDGET (self), 900, 700);
  go_to_file (self, first);
  return self;
}
