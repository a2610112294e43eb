#include "transcript/dw-record-viewer.h"

#include "common/dw-dialogs.h"
#include "common/dw-widget-util.h"
#include "transcript/dw-event-ref.h"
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
 * record gets as far as it can. */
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

static GtkWidget *
new_source_view (const char *json)
{
  g_autoptr (GtkSourceBuffer) buffer = g_object_new (
      GTK_SOURCE_TYPE_BUFFER, "language", dw_highlight_find_language ("json"), "style-scheme",
      dw_highlight_get_scheme (), "text", json, "highlight-matching-brackets", FALSE, NULL);
  GtkWidget *view =
      g_object_new (GTK_SOURCE_TYPE_VIEW, "buffer", buffer, "editable", FALSE, "cursor-visible",
                    FALSE, "monospace", TRUE, "wrap-mode", GTK_WRAP_WORD_CHAR, "left-margin", 12,
                    "right-margin", 12, "top-margin", 12, "bottom-margin", 12, NULL);

  gtk_widget_add_css_class (view, "record");
  dw_ui_set_name (view, _ ("Raw Record"));
  return g_object_new (GTK_TYPE_SCROLLED_WINDOW, "child", view, "vexpand", TRUE, NULL);
}

static void
copy_cb (GtkWidget *button, const char *record)
{
  dw_ui_copy (button, record, _ ("Record copied"));
}

static void
free_record (gpointer record, GClosure *closure)
{
  g_free (record);
}

static GtkWidget *
new_footer (Request *request)
{
  GtkWidget *box = gtk_box_new (GTK_ORIENTATION_HORIZONTAL, 12);
  GtkWidget *button = gtk_button_new_with_mnemonic (_ ("_Copy Record"));
  g_autofree char *size = g_format_size (strlen (request->record));
  g_autofree char *text =
      request->is_cut
          ? g_strdup_printf (_ ("Record %u · %s. Long values are cut here, but not in a copy."),
                             request->line, size)
          : g_strdup_printf (_ ("Record %u · %s"), request->line, size);
  GtkWidget *label = dw_ui_new_paragraph (text, "dim-label");

  gtk_widget_set_hexpand (label, TRUE);
  gtk_widget_set_valign (button, GTK_ALIGN_CENTER);
  g_signal_connect_data (button, "clicked", G_CALLBACK (copy_cb),
                         g_steal_pointer (&request->record), free_record, 0);
  gtk_widget_add_css_class (box, "record-footer");
  gtk_box_append (GTK_BOX (box), label);
  gtk_box_append (GTK_BOX (box), button);
  return box;
}

static void
loaded_cb (GObject *object, GAsyncResult *task, gpointer parent)
{
  g_autoptr (GError) error = NULL;
  Request *request = dw_job_get_data (task);
  GtkWidget *box;

  dw_job_runner_run_finish (task, &error);
  if (request->path != NULL)
    dw_row_model_reveal (request->model, request->ref->id, NULL, DW_FIELD_NONE, 0);
  if (error != NULL)
    {
      dw_dialog_show_error (parent, _ ("Cannot Show the Record"), error->message);
      return;
    }

  box = gtk_box_new (GTK_ORIENTATION_VERTICAL, 0);
  gtk_box_append (GTK_BOX (box), new_source_view (request->shown));
  gtk_box_append (GTK_BOX (box), new_footer (request));
  dw_dialog_show_page (parent, _ ("Raw Record"), box, 760, 600);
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
