/* Grok: a folder a session, with a summary, a timed log, and the model's current view. */
#include "readers/grok/dw-grok.h"

#include "readers/common/dw-decode.h"
#include "readers/common/dw-reader-util.h"

/* A folder's name is the percent-encoded cwd, unless that is too long. */
static char *
find_cwd (DwPass *pass, const char *group)
{
  g_autofree char *path = g_build_filename ("sessions", group, ".cwd", NULL);
  g_autofree char *decoded = g_uri_unescape_string (group, NULL);
  char *cwd = NULL;

  if (decoded != NULL && *decoded == '/')
    return g_utf8_make_valid (decoded, -1);

  cwd = dw_decode_text_file (pass, path);
  return cwd != NULL ? g_strstrip (cwd) : NULL;
}

/* A subagent that starts afresh does not name its parent; the parent's folder names it. */
static void
find_parent (DwPass *pass, const char *group)
{
  DwSession *session = dw_pass_get_session (pass);
  g_autofree char *glob =
      g_strdup_printf ("sessions/%s/*/subagents/%s/meta.json", group, session->id);
  g_auto (GStrv) paths = dw_pass_find (pass, glob);
  g_autoptr (DwJson) link = NULL;

  if (paths[0] == NULL)
    return;

  link = dw_record_iter_take_first (dw_pass_open_path (
      pass, paths[0], "subagent", DW_FORMAT_DOCUMENT, DW_OPEN_QUIET | DW_OPEN_UNWATCHED));
  dw_text_update (&session->parent_id, dw_json_string (link, "parent_session_id"));
}

static void
read_summary (DwPass *pass, const DwJson *summary, const char *group)
{
  DwSession *session = dw_pass_get_session (pass);
  const char *kind = dw_json_string (summary, "session_kind");
  gboolean is_subagent = kind != NULL && g_str_has_prefix (kind, "subagent");

  dw_text_update (&session->title, dw_json_string (summary, "session_summary"));
  dw_text_update (&session->title, dw_json_string (summary, "generated_title"));
  dw_text_update (&session->cwd, dw_json_string (summary, "info.cwd"));
  dw_text_update (&session->branch, dw_json_string (summary, "head_branch"));
  dw_text_update (&session->model, dw_json_string (summary, "current_model_id"));
  dw_text_update (is_subagent ? &session->parent_id : &session->forked_from,
                  dw_json_string (summary, "parent_session_id"));
  session->started_at = dw_json_time (summary, "created_at");
  session->updated_at =
      MAX (dw_json_time (summary, "updated_at"), dw_json_time (summary, "last_active_at"));

  if (session->cwd == NULL)
    session->cwd = find_cwd (pass, group);
  if (is_subagent && session->parent_id == NULL)
    find_parent (pass, group);
  if (is_subagent && session->parent_id == NULL)
    find_parent (pass, "*");
}

static DwRecordIter *
open_layout (DwPass *pass, const char *name)
{
  return dw_pass_open (pass, dw_unit_find_file (dw_pass_get_unit (pass), name), DW_OPEN_DEFAULT);
}

static void
read_session (DwPass *pass)
{
  const char *path = dw_unit_get_main (dw_pass_get_unit (pass))->path;
  g_autofree char *group = dw_extract_name (path, -3);
  g_autoptr (DwJson) summary = dw_record_iter_take_first (open_layout (pass, "summary"));
  g_autoptr (DwRecordIter) updates = NULL;
  g_autoptr (DwRecordIter) history = NULL;

  dw_pass_get_session (pass)->id = dw_extract_name (path, -2);
  read_summary (pass, summary, group);

  updates = open_layout (pass, "updates");
  dw_grok_read_updates (pass, updates, dw_json_time (summary, "forked_at"));

  history = open_layout (pass, "history");
  if (dw_pass_get_next_event (pass) == 0)
    dw_grok_read_history (pass, history, dw_json_int (summary, "inherited_prefix_len"));

  /* Some sessions have only this file, so its format is watched in all of them. */
  while (dw_record_iter_next (history) != NULL)
    continue;
}

const DwReader dw_grok_reader = { .version = 1, .read = read_session };
