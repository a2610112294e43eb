/* The files of a task. It is read from what the extension displayed, which has times and exact
 * usage. What it sent to the model is the fallback where that file is lost. */
#include "readers/cline/dw-cline-private.h"

static DwRecordIter *
open_document (DwPass *pass, const char *id, const char *name, const char *stream)
{
  g_autofree char *path = g_strconcat ("tasks/", id, "/", name, NULL);
  const DwFile *file = dw_unit_find_file (dw_pass_get_unit (pass), stream);

  return dw_pass_open_path (pass, file != NULL ? file->path : path, stream, DW_FORMAT_DOCUMENT,
                            DW_OPEN_DEFAULT);
}

static DwJson *
load_history_entry (DwPass *pass, const char *id)
{
  g_autoptr (DwRecordIter) iter =
      dw_pass_open_path (pass, "state/taskHistory.json", "task_history", DW_FORMAT_DOCUMENT,
                         DW_OPEN_QUIET | DW_OPEN_SHARED | DW_OPEN_UNWATCHED);

  DW_JSON_FOREACH (entry, dw_record_iter_next (iter))
    if (dw_json_equals (entry, "id", id))
      return dw_json_copy (entry);
  return NULL;
}

static void
describe (DwSession *session, const DwJson *entry, const DwJson *metadata)
{
  dw_text_update (&session->cwd, dw_json_string (entry, "cwdOnTaskInitialization"));
  dw_text_fill (&session->cwd, dw_json_string (entry, "shadowGitConfigWorkTree"));
  dw_text_update (&session->model, dw_json_string (entry, "modelId"));
  DW_JSON_FOREACH (usage, dw_json_member (metadata, "model_usage"))
    dw_text_update (&session->model, dw_json_string (usage, "model_id"));
  DW_JSON_FOREACH (environment, dw_json_member (metadata, "environment_history"))
    dw_text_update (&session->writer_version, dw_json_string (environment, "cline_version"));
}

static const DwTokenPaths total_paths = {
  .input = "tokensIn",
  .output = "tokensOut",
  .cache_read = "cacheReads",
  .cache_write = "cacheWrites",
  .cost = "totalCost",
  .is_total = TRUE,
};

static void
read_conversation (DwPass *pass, const char *id, const DwJson *entry)
{
  g_autoptr (DwRecordIter) iter =
      open_document (pass, id, "api_conversation_history.json", "task_conversation");
  gboolean has_totals = dw_json_int (entry, "tokensOut") > 0;

  dw_cline_add_conversation (pass, dw_record_iter_next (iter), NULL, !has_totals);
  if (has_totals && dw_pass_get_next_event (pass) > 0)
    dw_pass_add_usage_from (pass, NULL, entry, &total_paths);
}

gboolean
dw_cline_read_task (DwPass *pass, const char *id)
{
  g_autoptr (DwJson) entry = load_history_entry (pass, id);
  g_autoptr (DwJson) metadata =
      dw_record_iter_take_first (open_document (pass, id, "task_metadata.json", "task_metadata"));
  g_autoptr (DwRecordIter) display = open_document (pass, id, "ui_messages.json", "task_display");

  describe (dw_pass_get_session (pass), entry, metadata);
  dw_cline_add_display (pass, dw_record_iter_next (display),
                        dw_json_member (metadata, "model_usage"));
  if (dw_pass_get_next_event (pass) == 0)
    read_conversation (pass, id, entry);
  return dw_pass_get_next_event (pass) > 0;
}
