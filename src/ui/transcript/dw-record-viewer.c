#include "transcript/dw-record-viewer.h"

#include "common/dw-dialogs.h"
#include "common/dw-widget-util.h"
#include "common/dw-wording.h"
#include "transcript/dw-entry-load.h"
#include "transcript/dw-highlight.h"
#include "transcript/dw-record-mark-private.h"

#include <glib/gi18n.h>

/* A text view lays out a line whole, and an image's data is one line. */
#define MAX_STRING_LENGTH ((gsize) 8 * 1024)
#define MAX_SHOWN_LENGTH ((gsize) 2 * 1024 * 1024)
#define MAX_INDENT 40

typedef struct
{
  DwRowModel *model;
  DwEventRef *ref;
  char *path; /* With @line, takes the place of the event. */
  guint line;
  char *bucket; /* With @key, what to mark; may be NULL. */
  char *key;

  char *file; /* As it is shown. */
  char *record;
  char *shown;
  gboolean is_cut;
  int marked_line; /* In @shown, or -1. */
} Request;

#define DW_TYPE_RECORD_VIEWER (dw_record_viewer_get_type ())
G_DECLARE_FINAL_TYPE (DwRecordViewer, dw_record_viewer, DW, RECORD_VIEWER, GtkBox)

struct _DwRecordViewer
{
  GtkBox parent_instance;
  char *record; /* Whole, and as it is stored. */
  GtkSourceBuffer *buffer;
  GtkSourceSearchContext *search;
  GtkTextView *view;
  GtkWidget *entry;
  GtkLabel *n_matches;
  GtkLabel *place;
  GtkLabel *caption;
};

G_DEFINE_FINAL_TYPE (DwRecordViewer, dw_record_viewer, GTK_TYPE_BOX)

static void
request_free (gpointer data)
{
  g_autofree Request *request = data;

  g_object_unref (request->model);
  dw_event_ref_free (request->ref);
  g_free (request->path);
  g_free (request->bucket);
  g_free (request->key);
  g_free (request->file);
  g_free (request->record);
  g_free (request->shown);
}

static const char *
append_string (GString *out, const char *start, gboolean *is_cut)
{
  const char *end = start + 1;
  const char *cut = NULL;

  for (; *end != '\0' && *end != '"'; end += *end == '\\' && end[1] != '\0' ? 2 : 1)
    if (cut == NULL && (gsize) (end - start) > MAX_STRING_LENGTH && ((guchar) *end & 0xc0) != 0x80)
      cut = end;

  g_string_append_len (out, start, (cut != NULL ? cut : end) - start);
  g_string_append_printf (out, "%s%s", cut != NULL ? "…" : "", *end == '"' ? "\"" : "");
  *is_cut |= cut != NULL;
  return end + (*end == '"');
}

static void
break_line (GString *out, int depth)
{
  g_string_append_printf (out, "\n%*s", 2 * CLAMP (depth, 0, MAX_INDENT), "");
}

/* It changes only white space, so keys keep their order and numbers their spelling. A damaged
 * record is indented as far as it goes. */
static char *
indent (const char *json, gboolean *is_cut)
{
  g_autoptr (GString) out = g_string_new (NULL);
  const char *at = json;
  int depth = 0;

  while (*at != '\0' && out->len < MAX_SHOWN_LENGTH)
    {
      if (*at == '"')
        {
          at = append_string (out, at, is_cut);
          continue;
        }
      if (strncmp (at, "{}", 2) == 0 || strncmp (at, "[]", 2) == 0)
        g_string_append_len (out, at++, 2);
      else if (!g_ascii_isspace (*at))
        {
          if (*at == '}' || *at == ']')
            break_line (out, --depth);
          g_string_append_c (out, *at);
          if (*at == '{' || *at == '[' || *at == ',')
            break_line (out, depth += *at != ',');
          else if (*at == ':')
            g_string_append_c (out, ' ');
        }
      at++;
    }
  *is_cut |= *at != '\0';
  return g_utf8_make_valid (out->str, -1);
}

static char *
load_line (DwService *service, Request *request, GError **error)
{
  const DwSession *session = request->ref->session;
  g_autoptr (DwTranscript) transcript =
      dw_service_open_transcript (service, session->agent, session->id, NULL, error);

  if (transcript == NULL)
    return NULL;
  request->file = dw_wording_path (request->path);
  request->ref->id = dw_transcript_find_line (transcript, request->path, request->line);
  return dw_transcript_load_line (transcript, request->path, request->line, error);
}

static char *
load_event (DwService *service, Request *request, GError **error)
{
  g_autoptr (DwEventRef) open = dw_event_ref_open (request->ref, service, error);

  if (open == NULL)
    return NULL;
  request->file = dw_wording_path (dw_transcript_get_path (open->transcript, open->event));
  request->line = open->event->place.line;
  return dw_transcript_load_record (open->transcript, open->event, error);
}

static gpointer
load_worker (DwService *service, gpointer data, GCancellable *cancellable, GError **error)
{
  Request *request = data;
  g_autofree char *record = request->path != NULL ? load_line (service, request, error)
                                                  : load_event (service, request, error);

  if (record == NULL)
    return NULL;

  request->record = g_utf8_make_valid (record, -1);
  if (*record == '{' || *record == '[')
    request->shown = indent (request->record, &request->is_cut);
  else
    {
      request->shown = g_utf8_make_valid (record, (gssize) strnlen (record, MAX_STRING_LENGTH));
      request->is_cut = strlen (record) > MAX_STRING_LENGTH;
    }
  if (request->bucket != NULL)
    request->marked_line = dw_record_find_mark (request->shown, request->bucket, request->key);
  return NULL;
}

static void
scroll_to_cursor (DwRecordViewer *self)
{
  gtk_text_view_scroll_to_mark (
      self->view, gtk_text_buffer_get_insert (GTK_TEXT_BUFFER (self->buffer)), 0, TRUE, 0, 0.3);
}

/* A @direction of 0 stays on the selected match if it still is one. */
static void
find (DwRecordViewer *self, int direction)
{
  GtkTextBuffer *buffer = GTK_TEXT_BUFFER (self->buffer);
  GtkTextIter from;
  GtkTextIter to;
  GtkTextIter start;
  GtkTextIter end;
  gboolean is_found;

  gtk_text_buffer_get_selection_bounds (buffer, &from, &to);
  is_found = direction < 0
                 ? gtk_source_search_context_backward (self->search, &from, &start, &end, NULL)
                 : gtk_source_search_context_forward (self->search, direction > 0 ? &to : &from,
                                                      &start, &end, NULL);
  gtk_text_buffer_select_range (buffer, is_found ? &start : &from, is_found ? &end : &from);
  if (is_found)
    scroll_to_cursor (self);
}

static void
search_changed_cb (DwRecordViewer *self)
{
  gtk_source_search_settings_set_search_text (gtk_source_search_context_get_settings (self->search),
                                              gtk_editable_get_text (GTK_EDITABLE (self->entry)));
  find (self, 0);
}

static void
update_n_matches (DwRecordViewer *self)
{
  int count = gtk_source_search_context_get_occurrences_count (self->search);
  gboolean is_searching = *gtk_editable_get_text (GTK_EDITABLE (self->entry)) != '\0';
  g_autofree char *text = g_strdup_printf (ngettext ("%d match", "%d matches", count), count);

  dw_ui_set_label (self->n_matches, is_searching && count >= 0 ? text : NULL);
}

static void
next_cb (DwRecordViewer *self)
{
  find (self, 1);
}

static void
previous_cb (DwRecordViewer *self)
{
  find (self, -1);
}

/* The entry would swallow the Escape that closes the window. */
static void
stop_search_cb (DwRecordViewer *self)
{
  gtk_widget_activate_action (GTK_WIDGET (self), "window.close", NULL);
}

static void
focus_find_cb (GtkWidget *widget, const char *name, GVariant *parameter)
{
  gtk_widget_grab_focus (DW_RECORD_VIEWER (widget)->entry);
}

static void
mark_line (DwRecordViewer *self, int line)
{
  GtkTextBuffer *buffer = GTK_TEXT_BUFFER (self->buffer);
  const GdkRGBA tint = { 0.96F, 0.76F, 0.07F, 0.3F };
  GtkTextIter start;
  GtkTextIter end;

  gtk_text_buffer_get_iter_at_line (buffer, &start, line);
  end = start;
  gtk_text_iter_forward_to_line_end (&end);
  gtk_text_buffer_apply_tag (buffer,
                             gtk_text_buffer_create_tag (buffer, "mark",
                                                         "paragraph-background-rgba", &tint,
                                                         "weight", PANGO_WEIGHT_BOLD, NULL),
                             &start, &end);
  gtk_text_buffer_place_cursor (buffer, &start);
  scroll_to_cursor (self);
}

static void
copy_cb (GtkWidget *widget, const char *name, GVariant *parameter)
{
  dw_ui_copy (widget, DW_RECORD_VIEWER (widget)->record, _ ("Record copied"));
}

static void
dw_record_viewer_dispose (GObject *object)
{
  DwRecordViewer *self = DW_RECORD_VIEWER (object);

  g_clear_object (&self->search);
  gtk_widget_dispose_template (GTK_WIDGET (self), DW_TYPE_RECORD_VIEWER);
  G_OBJECT_CLASS (dw_record_viewer_parent_class)->dispose (object);
}

static void
dw_record_viewer_finalize (GObject *object)
{
  DwRecordViewer *self = DW_RECORD_VIEWER (object);

  g_free (self->record);
  G_OBJECT_CLASS (dw_record_viewer_parent_class)->finalize (object);
}

static void
dw_record_viewer_class_init (DwRecordViewerClass *klass)
{
  GObjectClass *object_class = G_OBJECT_CLASS (klass);
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS (klass);

  object_class->dispose = dw_record_viewer_dispose;
  object_class->finalize = dw_record_viewer_finalize;
  gtk_widget_class_install_action (widget_class, "record.copy", NULL, copy_cb);
  gtk_widget_class_install_action (widget_class, "record.find", NULL, focus_find_cb);
  gtk_widget_class_add_binding_action (
      widget_class, GDK_KEY_f, DW_ON_MACOS ? GDK_META_MASK : GDK_CONTROL_MASK, "record.find", NULL);

  g_type_ensure (GTK_SOURCE_TYPE_BUFFER);
  g_type_ensure (GTK_SOURCE_TYPE_VIEW);
  gtk_widget_class_set_template_from_resource (widget_class,
                                               DW_RESOURCE ("transcript/dw-record-viewer.ui"));
  gtk_widget_class_bind_template_child (widget_class, DwRecordViewer, buffer);
  gtk_widget_class_bind_template_child (widget_class, DwRecordViewer, caption);
  gtk_widget_class_bind_template_child (widget_class, DwRecordViewer, view);
  gtk_widget_class_bind_template_child (widget_class, DwRecordViewer, entry);
  gtk_widget_class_bind_template_child (widget_class, DwRecordViewer, n_matches);
  gtk_widget_class_bind_template_child (widget_class, DwRecordViewer, place);
  gtk_widget_class_bind_template_callback (widget_class, search_changed_cb);
  gtk_widget_class_bind_template_callback (widget_class, next_cb);
  gtk_widget_class_bind_template_callback (widget_class, previous_cb);
  gtk_widget_class_bind_template_callback (widget_class, stop_search_cb);
}

static void
dw_record_viewer_init (DwRecordViewer *self)
{
  gtk_widget_init_template (GTK_WIDGET (self));
  self->search = gtk_source_search_context_new (self->buffer, NULL);
  gtk_source_search_settings_set_wrap_around (gtk_source_search_context_get_settings (self->search),
                                              TRUE);
  dw_ui_connect (self->search, "notify::occurrences-count", update_n_matches, self);
}

static GtkWidget *
viewer_new (Request *request)
{
  DwRecordViewer *self = g_object_new (DW_TYPE_RECORD_VIEWER, NULL);
  g_autofree char *size = g_format_size (strlen (request->record));
  g_autofree char *text =
      request->is_cut
          ? g_strdup_printf (_ ("Line %u · %s. Long values are cut here, but not in a copy."),
                             request->line, size)
          : g_strdup_printf (_ ("Line %u · %s"), request->line, size);
  GtkTextIter start;

  self->record = g_steal_pointer (&request->record);
  g_object_set (self->buffer, "language", dw_highlight_find_language ("json"), "style-scheme",
                dw_highlight_get_scheme (), "text", request->shown, NULL);
  gtk_label_set_text (self->caption, text);
  gtk_label_set_text (self->place, request->file);
  gtk_widget_set_tooltip_text (GTK_WIDGET (self->place), request->file);
  gtk_text_buffer_get_start_iter (GTK_TEXT_BUFFER (self->buffer), &start);
  gtk_text_buffer_place_cursor (GTK_TEXT_BUFFER (self->buffer), &start);
  if (request->marked_line >= 0)
    mark_line (self, request->marked_line);
  return GTK_WIDGET (self);
}

static void
loaded_cb (GObject *object, GAsyncResult *task, gpointer parent)
{
  g_autoptr (GError) error = NULL;
  Request *request = dw_job_get_data (task);

  dw_job_runner_run_finish (task, &error);
  if (request->path != NULL)
    dw_row_model_reveal (request->model, request->ref->id, NULL, DW_FIELD_NONE, 0);
  if (error != NULL)
    dw_dialog_show_error (parent, _ ("Cannot Show the Record"), error->message);
  else
    dw_dialog_show_page (parent, _ ("Raw Record"), viewer_new (request), 760, 600);
}

static const DwJob load_job = { DW_LANE_OWN, load_worker, request_free };

static void
show (GtkWidget *parent, DwRowModel *model, DwEventId event, const DwTarget *target)
{
  Request *request = g_new0 (Request, 1);

  request->model = g_object_ref (model);
  request->ref = dw_event_ref_new (dw_row_model_get_session (model), event);
  request->path = g_strdup (target->path);
  request->line = target->line;
  request->bucket = g_strdup (target->bucket);
  request->key = g_strdup (target->key);
  request->marked_line = -1;
  dw_job_runner_run_async (dw_row_model_get_runner (model), &load_job, request, NULL, loaded_cb,
                           parent);
}

void
dw_record_viewer_show (GtkWidget *parent, DwRowModel *model, DwEventId event)
{
  show (parent, model, event, &(DwTarget){ DW_TARGET_EVENT });
}

void
dw_record_viewer_show_line (GtkWidget *parent, DwRowModel *model, const DwTarget *target)
{
  show (parent, model, DW_EVENT_NONE, target);
}
