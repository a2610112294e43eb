#include "transcript/dw-selection-copy.h"

#include "common/dw-widget-util.h"
#include "transcript/dw-entry-load.h"

#include <glib/gi18n.h>

typedef struct
{
  DwSelection selection;
  DwCopyKind kind;
  DwSession *session;
  char *agent_name;
  GArray *specs;
} Copy;

static void
copy_free (gpointer data)
{
  g_autofree Copy *copy = data;

  dw_session_unref (copy->session);
  g_free (copy->agent_name);
  g_array_unref (copy->specs);
}

static gpointer
copy_worker (DwService *service, gpointer data, GCancellable *cancellable, GError **error)
{
  Copy *copy = data;
  g_autoptr (DwTranscript) transcript =
      dw_service_open_transcript (service, copy->session->agent, copy->session->id, NULL, error);
  g_autofree char *text = NULL;
  DwSelectionWriter *writer;
  guint n_written = 0;

  if (transcript == NULL)
    return NULL;

  writer = dw_selection_writer_new (&copy->selection, copy->kind == DW_COPY_MARKDOWN,
                                    dw_session_get_prompter (copy->session), copy->agent_name);
  for (; n_written < copy->specs->len && !g_cancellable_is_cancelled (cancellable); n_written++)
    {
      const DwEntrySpec *spec = &g_array_index (copy->specs, DwEntrySpec, n_written);
      g_autoptr (DwEntry) entry = NULL;

      if (spec->event < dw_transcript_get_outline (transcript)->len)
        entry = dw_entry_load (transcript, spec);
      if (entry == NULL)
        break;
      dw_selection_writer_add (writer, entry);
    }
  text = dw_selection_writer_finish (writer);
  if (n_written == copy->specs->len)
    return g_steal_pointer (&text);
  g_set_error_literal (error, G_IO_ERROR, G_IO_ERROR_WRONG_ETAG,
                       _ ("The session changed meanwhile, so nothing was copied"));
  return NULL;
}

static void
copied_cb (GObject *object, GAsyncResult *task, gpointer widget)
{
  const Copy *copy = dw_job_get_data (task);
  DwCopyKind kind = copy->kind;
  g_autoptr (GError) error = NULL;
  g_autofree char *text = dw_job_runner_run_finish (task, &error);

  if (kind == DW_COPY_PRIMARY && text != NULL)
    gdk_clipboard_set_text (gtk_widget_get_primary_clipboard (widget), text);
  else if (text != NULL)
    dw_ui_copy (widget, text, _ ("Copied"));
  else if (kind != DW_COPY_PRIMARY)
    dw_ui_toast (widget, error->message);
}

/* An event that is selected from its first row to its last is not cut to its preview. */
static GArray *
list_specs (const DwSelection *selection, const DwFoldState *folds)
{
  GArray *specs = g_array_new (FALSE, FALSE, sizeof (DwEntrySpec));
  const DwTextPoint *start = dw_selection_get_start (selection);
  const DwTextPoint *end = dw_selection_get_end (selection);

  for (DwEventId event = dw_fold_state_step (folds, start->event - 1, 1);
       event != DW_EVENT_NONE && event <= end->event; event = dw_fold_state_step (folds, event, 1))
    {
      DwEntrySpec spec = dw_fold_state_get_spec (folds, event);

      if (dw_text_point_compare (start, &(DwTextPoint){ event }) <= 0 &&
          (event < end->event || end->row == G_MAXUINT))
        spec.display |= DW_DISPLAY_WHOLE;
      g_array_append_val (specs, spec);
    }
  return specs;
}

void
dw_selection_copy (const DwSelection *selection, DwRowModel *model, DwCopyKind kind,
                   GtkWidget *widget, GCancellable *cancellable)
{
  static const DwJob job = { DW_LANE_OWN, copy_worker, copy_free, g_free };
  Copy *copy = g_new0 (Copy, 1);

  copy->selection = *selection;
  copy->kind = kind;
  copy->session = dw_session_ref (dw_row_model_get_session (model));
  copy->agent_name = g_strdup (dw_row_model_get_agent_name (model));
  copy->specs = list_specs (selection, dw_row_model_get_fold_state (model));
  dw_job_runner_run_async (dw_row_model_get_runner (model), &job, copy, cancellable, copied_cb,
                           widget);
}
