#include "readers/antigravity/dw-antigravity-private.h"

#include "base/dw-glob.h"
#include "readers/common/dw-decode.h"
#include "json/dw-json-writer.h"

#include <string.h>

/* How far a prompt's time in the shell history may be from its time in the conversation. */
#define HISTORY_SLACK 10000

void
dw_antigravity_add_prompt (DwAntigravity *self, const char *text, gint64 time)
{
  if (dw_pass_add (self->pass, DW_EVENT_USER, text) == DW_EVENT_NONE || self->first_prompt != NULL)
    return;

  self->first_prompt = g_strdup (text);
  self->first_prompt_at = time;
}

static char *
find_heading (const char *text)
{
  for (const char *line = text; line != NULL; line = strchr (line, '\n'))
    {
      gsize level = strspn (line += *line == '\n', "#");

      if (level > 0 && line[level] == ' ')
        return g_strstrip (g_strndup (line + level, strcspn (line + level, "\n")));
    }
  return NULL;
}

/* The plans and notes are all that is readable of a session whose own store is encrypted. */
static void
read_document (DwPass *pass, const DwFile *file)
{
  DwSession *session = dw_pass_get_session (pass);
  g_autofree char *path = g_strconcat (file->path, ".metadata.json", NULL);
  g_autoptr (DwJson) metadata = dw_record_iter_take_first (
      dw_pass_open_path (pass, path, "document_meta", DW_FORMAT_DOCUMENT, DW_OPEN_DEFAULT));
  g_autofree char *text = dw_decode_text_file (pass, file->path);
  g_autoptr (GString) record = g_string_new ("{\"text\":");

  dw_json_append_string (record, text, -1);
  dw_pass_submit (pass, "document", g_string_append_c (record, '}')->str, -1);
  dw_pass_set_time (pass, dw_json_time (metadata, "updatedAt"));
  dw_pass_add (pass, DW_EVENT_ASSISTANT, text);
  if (session->title == NULL)
    session->title = find_heading (text);
}

static DwRecordIter *
open_shared (DwPass *pass, const char *path, DwFormat format)
{
  return dw_pass_open_path (pass, path, "shared", format,
                            DW_OPEN_QUIET | DW_OPEN_SHARED | DW_OPEN_UNWATCHED);
}

/* The entry for a conversation's first prompt has no id yet. */
static gboolean
is_own_entry (const DwAntigravity *self, const DwJson *entry)
{
  if (dw_json_string (entry, "conversationId") != NULL)
    return dw_json_equals (entry, "conversationId", dw_pass_get_session (self->pass)->id);
  return dw_json_equals (entry, "display", self->first_prompt) &&
         ABS (dw_json_time (entry, "timestamp") - self->first_prompt_at) <= HISTORY_SLACK;
}

static void
find_cwd (const DwAntigravity *self)
{
  DwSession *session = dw_pass_get_session (self->pass);
  const DwFile *sidecar = dw_unit_find_file (dw_pass_get_unit (self->pass), "meta");
  g_autoptr (DwJson) meta =
      dw_record_iter_take_first (dw_pass_open (self->pass, sidecar, DW_OPEN_DEFAULT));
  g_autoptr (DwRecordIter) history = NULL;
  g_autoptr (DwJson) latest = NULL;
  const DwJson *entry;

  dw_text_fill (&session->cwd, dw_json_string (meta, "cwd"));

  if (session->cwd == NULL)
    history = open_shared (self->pass, "history.jsonl", DW_FORMAT_LINES);
  while (session->cwd == NULL && (entry = dw_record_iter_next (history)) != NULL)
    if (is_own_entry (self, entry))
      dw_text_fill (&session->cwd, dw_json_string (entry, "workspace"));

  if (session->cwd == NULL)
    latest = dw_record_iter_take_first (
        open_shared (self->pass, "cache/last_conversations.json", DW_FORMAT_DOCUMENT));
  DW_JSON_FOREACH (member, latest)
    if (dw_json_equals (member, NULL, session->id))
      dw_text_fill (&session->cwd, member->key);

  /* Where the agent works when it has no project. */
  if (session->cwd != NULL && dw_glob_match ("**/antigravity*/scratch", session->cwd, NULL))
    g_clear_pointer (&session->cwd, g_free);
}

static void
read_conversation (DwPass *pass)
{
  const DwUnit *unit = dw_pass_get_unit (pass);
  DwAntigravity self = { .pass = pass };
  gboolean has_steps;

  dw_pass_get_session (pass)->id = g_utf8_make_valid (unit->key, -1);
  dw_antigravity_read_transcript (&self, dw_unit_find_file (unit, "full_transcript"));
  if (self.next_step == 0)
    dw_antigravity_read_transcript (&self, dw_unit_find_file (unit, "transcript"));
  dw_antigravity_read_database (&self, dw_unit_find_file (unit, "database"));

  has_steps = dw_pass_get_next_event (pass) > 0;
  for (guint i = 0; i < unit->files->len && !has_steps; i++)
    {
      const DwFile *file = unit->files->pdata[i];

      if (g_str_equal (file->layout->name, "document"))
        read_document (pass, file);
    }

  find_cwd (&self);
  g_free (self.first_prompt);
}

const DwReader dw_antigravity_reader = { .version = 2, .read = read_conversation };
