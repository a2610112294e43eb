#include "transcript/dw-record-viewer.h"

#include "common/dw-dialogs.h"
#include "common/dw-widget-util.h"
#include "transcript/dw-entry-load.h"
#include "transcript/dw-highlight.h"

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

  char *record;
  char *shown;
  gboolean is_cut;
} Request;

#define DW_TYPE_RECORD_VIEWER (dw_record_viewer_get_type ())
G_DECLARE_FINAL_TYPE (DwRecordViewer, dw_record_viewer, DW, RECORD_VIEWER, GtkBox)

struct _DwRecordViewer
{
  GtkBox parent_instance;
  char *record; /* Whole, and as it is stored. */
  GtkSourceBuffer *buffer;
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
  request->ref->id = dw_transcript_find_line (transcript, request->path, request->line);
  return dw_transcript_load_line (transcript, request->path, request->line, error);
}

static char *
load_event (DwService *service, Request *request, GError **error)
{
  g_autoptr (DwEventRef) open = dw_event_ref_open (request->ref, service, error);

  if (open == NULL)
    return NULL;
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
  return NULL;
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

  g_type_ensure (GTK_SOURCE_TYPE_BUFFER);
  g_type_ensure (GTK_SOURCE_TYPE_VIEW);
  gtk_widget_class_set_template_from_resource (widget_class,
                                               DW_RESOURCE ("transcript/dw-record-viewer.ui"));
  gtk_widget_class_bind_template_child (widget_class, DwRecordViewer, buffer);
  gtk_widget_class_bind_template_child (widget_class, DwRecordViewer, caption);
}

static void
dw_record_viewer_init (DwRecordViewer *self)
{
  gtk_widget_init_template (GTK_WIDGET (self));
}

static GtkWidget *
viewer_new (Request *request)
{
  DwRecordViewer *self = g_object_new (DW_TYPE_RECORD_VIEWER, NULL);
  g_autofree char *size = g_format_size (strlen (request->record));
  g_autofree char *text =
      request->is_cut
          ? g_strdup_printf (_ ("Record %u · %s. Long values are cut here, but not in a copy."),
                             request->line, size)
          : g_strdup_printf (_ ("Record %u · %s"), request->line, size);

  self->record = g_steal_pointer (&request->record);
  g_object_set (self->buffer, "language", dw_highlight_find_language ("json"), "style-scheme",
                dw_highlight_get_scheme (), "text", request->shown, NULL);
  gtk_label_set_text (self->caption, text);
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
show (GtkWidget *parent, DwRowModel *model, DwEventId event, const char *path, guint line)
{
  Request *request = g_new0 (Request, 1);

  request->model = g_object_ref (model);
  request->ref = dw_event_ref_new (dw_row_model_get_session (model), event);
  request->path = g_strdup (path);
  request->line = line;
  dw_job_runner_run_async (dw_row_model_get_runner (model), &load_job, request, NULL, loaded_cb,
                           parent);
}

void
dw_record_viewer_show (GtkWidget *parent, DwRowModel *model, DwEventId event)
{
  show (parent, model, event, NULL, 0);
}

void
dw_record_viewer_show_line (GtkWidget *parent, DwRowModel *model, const char *path, guint line)
{
  show (parent, model, DW_EVENT_NONE, path, line);
}
