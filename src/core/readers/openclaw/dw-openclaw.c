/* OpenClaw: a database for each configured agent. Before 2026.7.2 it had a file for each session,
 * and an index that maps session keys to them. */
#include "readers/common/dw-openai.h"
#include "readers/openclaw/dw-openclaw-transcript.h"

#include <string.h>

typedef struct
{
  DwPass *pass;
  const DwFile *file;
} Files;

/* An index has tens of kilobytes for each session, so it is loaded only to link subagents. */
static DwJson *
load_index (Files *self, const char *folder)
{
  g_autofree char *path = g_build_filename (folder, "sessions.json", NULL);
  DwPlace place = dw_pass_get_place (self->pass);
  DwJson *index = NULL;

  dw_pass_restart (self->pass);
  index = dw_record_iter_take_first (dw_pass_open_path (
      self->pass, path, "index", DW_FORMAT_DOCUMENT, DW_OPEN_QUIET | DW_OPEN_UNWATCHED));
  dw_pass_set_place (self->pass, place);
  return index;
}

/* A key is "agent:AGENT:...", and each agent has its own index. */
static char *
dup_id_cb (gpointer data, const char *key)
{
  g_auto (GStrv) parts = g_strsplit (key, ":", 3);
  g_autofree char *folder = NULL;
  g_autoptr (DwJson) index = NULL;

  if (g_strv_length (parts) < 3)
    return NULL;

  folder = g_build_filename ("agents", parts[1], "sessions", NULL);
  index = load_index (data, folder);
  return g_strdup (dw_json_string (dw_json_member (index, key), "sessionId"));
}

static char *
dup_parent_id_cb (gpointer data)
{
  Files *self = data;
  const char *id = dw_pass_get_session (self->pass)->id;
  g_autofree char *folder = g_path_get_dirname (self->file->path);
  g_autoptr (DwJson) index = id != NULL ? load_index (self, folder) : NULL;

  DW_JSON_FOREACH (entry, index)
    {
      const char *key = dw_chat_pick_string (entry, "spawnedBy", "parentSessionKey", NULL);

      if (key != NULL && dw_json_equals (entry, "sessionId", id))
        return dup_id_cb (self, key);
    }
  return NULL;
}

static void
read_lines (DwPass *pass, const DwFile *file)
{
  Files self = { pass, file };
  g_autoptr (DwRecordIter) iter = dw_pass_open (pass, file, DW_OPEN_DEFAULT);
  g_autofree char *name = g_filename_display_basename (file->path);
  DwOpenclawTranscript transcript;
  const DwJson *entry = NULL;

  dw_openclaw_transcript_init (&transcript, pass,
                               (DwOpenclawKeys){ dup_id_cb, dup_parent_id_cb, &self });
  while ((entry = dw_record_iter_next (iter)) != NULL)
    dw_openclaw_transcript_add (&transcript, entry);

  name[strcspn (name, ".")] = '\0';
  dw_text_fill (&dw_pass_get_session (pass)->id, name);
  dw_openclaw_transcript_finish (&transcript);
}

static void
read_labels (DwPass *pass, const DwFile *file)
{
  g_autoptr (DwRecordIter) iter = dw_pass_open (pass, file, DW_OPEN_QUIET);

  DW_JSON_FOREACH (entry, dw_record_iter_next (iter))
    {
      const char *title = dw_chat_pick_string (entry, "label", "displayName", NULL);

      if (title != NULL)
        dw_pass_add_label (pass, dw_pass_get_unit (pass)->agent->key,
                           dw_json_string (entry, "sessionId"), title, NULL);
    }
}

static void
read_session (DwPass *pass)
{
  const DwFile *file = dw_unit_get_main (dw_pass_get_unit (pass));

  if (file->layout->role == DW_ROLE_LABELS)
    read_labels (pass, file);
  else if (file->layout->format == DW_FORMAT_SQLITE)
    dw_openclaw_read_rows (pass, file);
  else
    read_lines (pass, file);
}

const DwReader dw_openclaw_reader = { .version = 1, .read = read_session };
