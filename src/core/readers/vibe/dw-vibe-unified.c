/* Mistral Vibe's unified store. CURRENT names a generation, whose manifest names a snapshot of what
 * Vibe displays, the chunks that hold the snapshot's entries, and a journal of later changes. */
#include "pass/dw-id-list.h"
#include "readers/common/dw-reader-util.h"
#include "readers/vibe/dw-vibe-private.h"

#include <string.h>

#define FILE_TOOLS "file_system."

/* The journal may still change this many of the last entries, and any that is in progress. */
#define N_OPEN_ENTRIES 16

typedef struct
{
  DwJson *value;
  DwPlace place;
} Entry;

typedef struct
{
  DwPass *pass;
  char *folder;
  gboolean has_generation; /* Its snapshot has been applied. */
  GArray *entries;         /* Those that have not become events yet. */
  GHashTable *added;       /* The hashes of the others' ids. */
  DwJson *summary;         /* The latest title and tokens. */
} Store;

static const DwTokenPaths token_paths = {
  .usage = "tokenUsage",
  .input = "inputTokens",
  .output = "outputTokens",
  .cache_read = "cachedInputTokens",
  .input_has_cache = TRUE,
  .is_total = TRUE,
};

/* Replaying */

static void
clear_entry (gpointer data)
{
  g_free (((Entry *) data)->value);
}

static void
insert_entry (Store *self, guint position, const DwJson *value)
{
  if (dw_json_is (value, DW_JSON_OBJECT))
    {
      Entry entry = { dw_json_copy (value), dw_pass_get_place (self->pass) };

      g_array_insert_val (self->entries, position, entry);
    }
}

static void
append_entries (Store *self, const DwJson *values)
{
  DW_JSON_FOREACH (value, values)
    insert_entry (self, self->entries->len, value);
}

/* Returns where the entry was, or the end. */
static guint
remove_entry (Store *self, const char *id)
{
  for (guint i = self->entries->len; id != NULL && i-- > 0;)
    if (dw_json_equals (g_array_index (self->entries, Entry, i).value, "id", id))
      {
        g_array_remove_index (self->entries, i);
        return i;
      }

  if (id != NULL && g_hash_table_contains (self->added, GSIZE_TO_POINTER (dw_id_hash (id))))
    dw_pass_restart (self->pass);
  return self->entries->len;
}

static void
set_entries (Store *self, const DwJson *values)
{
  if (g_hash_table_size (self->added) > 0)
    dw_pass_restart (self->pass);
  g_array_set_size (self->entries, 0);
  append_entries (self, values);
}

static void
set_summary (Store *self, const DwJson *state)
{
  const DwJson *summary = dw_json_member (state, "session");

  if (summary == NULL)
    return;
  g_free (self->summary);
  self->summary = dw_json_copy (summary);
}

static void
apply_snapshot (Store *self, const DwJson *snapshot)
{
  if (snapshot == NULL)
    return;
  set_summary (self, snapshot);
  set_entries (self, dw_json_get (snapshot, "history.entries"));
}

/* A change with an "id" removes that entry, and one with an "entry" inserts it. One with both
 * replaces. */
static void
apply_change (Store *self, const DwJson *change)
{
  if (dw_json_equals (change, "op", "set_envelope"))
    set_summary (self, dw_json_member (change, "state"));
  else if (dw_json_equals (change, "op", "set_history_entries"))
    set_entries (self, dw_json_member (change, "entries"));
  else
    insert_entry (self, remove_entry (self, dw_json_string (change, "id")),
                  dw_json_member (change, "entry"));
}

/* Opens a document of the session. One that the store names but lacks is reported. */
static DwRecordIter *
open_part (Store *self, const char *folder, const char *name, const char *stream)
{
  g_autofree char *path = g_build_filename (self->folder, folder, name, NULL);
  DwRecordIter *iter = name != NULL ? dw_pass_open_path (self->pass, path, stream,
                                                         DW_FORMAT_DOCUMENT, DW_OPEN_DEFAULT)
                                    : NULL;

  if (iter == NULL && name != NULL)
    {
      g_autofree char *message = g_strdup_printf ("%s cannot be opened", path);

      dw_pass_report (self->pass, stream, message);
    }
  return iter;
}

static DwJson *
load_part (Store *self, const char *folder, const char *name, const char *stream)
{
  return dw_record_iter_take_first (open_part (self, folder, name, stream));
}

static void
apply_generation (Store *self, const char *generation, const DwJson *manifest)
{
  g_autoptr (DwJson) state =
      load_part (self, generation, dw_json_string (manifest, "projection_state.path"), "snapshot");

  apply_snapshot (self, dw_json_member (state, "snapshot"));
  DW_JSON_FOREACH (digest, dw_json_get (manifest, "projection_state.chunks"))
    {
      g_autofree char *name = g_strconcat ("chunks/", dw_json_string (digest, NULL), ".json", NULL);
      g_autoptr (DwRecordIter) chunk = open_part (self, "", name, "chunk");

      append_entries (self, dw_record_iter_next (chunk));
    }
  self->has_generation = TRUE;
}

static void
apply_journal (Store *self, DwRecordIter *journal)
{
  const DwJson *record;

  while ((record = dw_record_iter_next (journal)) != NULL)
    if (dw_json_equals (record, "type", "projection_advanced"))
      apply_snapshot (self, dw_json_get (record, "payload.snapshot"));
    else if (dw_json_equals (record, "type", "projection_delta"))
      DW_JSON_FOREACH (change, dw_json_get (record, "payload.delta"))
        apply_change (self, change);
}

static void
keep_entry (DwState *state, gpointer address)
{
  Entry *entry = address;

  dw_state_json (state, &entry->value);
  DW_STATE_VALUE (state, entry->place);
}

static void
keep_state (DwState *state, gpointer data)
{
  Store *self = data;

  DW_STATE_VALUE (state, self->has_generation);
  dw_state_array (state, self->entries, keep_entry);
  dw_state_set (state, self->added, NULL);
  dw_state_json (state, &self->summary);
}

static DwRecordIter *
open_journal (Store *self, const DwJson *manifest)
{
  const GPtrArray *files = dw_pass_get_unit (self->pass)->files;
  const char *name = dw_json_string (manifest, "recovery_journal_segment.path");
  g_autofree char *path = name != NULL ? g_build_filename (self->folder, name, NULL) : NULL;

  for (guint i = 0; i < files->len; i++)
    if (g_strcmp0 (((const DwFile *) files->pdata[i])->path, path) == 0)
      return dw_pass_open_log (self->pass, files->pdata[i], DW_OPEN_EDITS, keep_state, self);

  /* It is watched for until it is there. */
  return dw_pass_open_path (self->pass, path, "journal", DW_FORMAT_LINES, DW_OPEN_DEFAULT);
}

/* Entries */

static void
read_message (DwPass *pass, const DwJson *entry)
{
  const DwJson *content = dw_json_member (entry, "content");
  g_autofree char *text = dw_reader_dup_text (content);
  DwEventKind kind = DW_EVENT_NOTICE;

  if (dw_json_equals (entry, "role", "user"))
    kind = DW_EVENT_USER;
  else if (dw_json_equals (entry, "role", "assistant"))
    kind = DW_EVENT_ASSISTANT;

  dw_pass_add (pass, kind, text);
  DW_JSON_FOREACH (part, content)
    if (dw_json_equals (part, "type", "image"))
      dw_pass_add_image (
          pass, dw_reader_pick_string (part, "attachment.mimeType", "mimeType", NULL), NULL, NULL);
}

static char *
dup_output (const DwJson *state)
{
  const DwJson *result = dw_json_get (state, "output.structured_content");
  const char *text = dw_json_string (state, "outputText");

  if (!dw_text_is_blank (text))
    return g_strdup (text);
  if (dw_json_is (result, DW_JSON_OBJECT))
    return dw_reader_dup_fields (result);
  if (result != NULL)
    return dw_reader_dup_output (result);
  return g_strdup (dw_reader_pick_string (state, "error.message", "reason", NULL));
}

/* An effect is a call with its result. */
static void
read_effect (DwPass *pass, const DwJson *entry)
{
  const DwJson *state = dw_json_member (entry, "state");
  const char *name = dw_json_string (entry, "detail.toolName");
  g_autofree char *output = dup_output (state);
  DwEventFlags cause = 0;
  DwEventId call;

  if (dw_json_equals (entry, "detail.kind", "subagent"))
    name = "subagent";
  else if (name != NULL && g_str_has_prefix (name, FILE_TOOLS))
    name += strlen (FILE_TOOLS);
  call = dw_pass_add_call (pass, NULL, name, dw_json_get (entry, "detail.input"));
  dw_pass_update (pass, call, DW_FIELD_SUBAGENT, dw_json_string (entry, "detail.childSessionId"));
  if (dw_json_equals (entry, "generationStatus", "in_progress"))
    return;

  if (dw_json_equals (state, "status", "skipped"))
    cause = DW_EVENT_DECLINED;
  else if (dw_json_equals (state, "status", "cancelled"))
    cause = DW_EVENT_STOPPED;
  dw_pass_answer_event (pass, call, output,
                        cause != 0 || dw_json_equals (state, "status", "failed") ||
                            dw_json_int (state, "output.structured_content.returncode") != 0);
  dw_pass_mark (pass, call, call + 1, cause, TRUE);
}

static void
read_entry (DwPass *pass, const DwJson *entry)
{
  DwEventId first = dw_pass_get_next_event (pass);
  const char *message = dw_json_string (entry, "message");

  dw_pass_set_time (pass, dw_json_time (entry, "createdAt"));
  if (dw_json_equals (entry, "type", "message"))
    read_message (pass, entry);
  else if (dw_json_equals (entry, "type", "effect"))
    read_effect (pass, entry);
  else if (dw_json_equals (entry, "type", "reasoning"))
    {
      g_autofree char *summary = dw_reader_dup_text (dw_json_member (entry, "summary"));

      dw_pass_add (pass, DW_EVENT_REASONING, summary);
      if (!dw_json_equals (entry, "text", "[redacted]"))
        dw_pass_add (pass, DW_EVENT_REASONING, dw_json_string (entry, "text"));
    }
  else if (dw_json_get (entry, "details.summaryLength") != NULL)
    dw_pass_add (pass, DW_EVENT_COMPACTION, NULL);
  else if (dw_json_equals (entry, "type", "checkpoint") || dw_json_equals (entry, "type", "notice"))
    dw_pass_add (pass, DW_EVENT_NOTICE, message);
  else if (!dw_json_equals (entry, "type", "callback")) /* A request for approval or an answer. */
    dw_pass_offer_unread (pass, entry, "entry");

  if (dw_json_equals (entry, "outcome.type", "discarded"))
    dw_pass_mark (pass, first, dw_pass_get_next_event (pass), DW_EVENT_ABANDONED, TRUE);
}

static guint
count_settled (const GArray *entries)
{
  guint count = 0;

  while (count + N_OPEN_ENTRIES < entries->len &&
         !dw_json_equals (g_array_index (entries, Entry, count).value, "generationStatus",
                          "in_progress"))
    count++;
  return count;
}

/* Turns the first @count into events. */
static void
add_entries (Store *self, guint count)
{
  for (guint i = 0; i < count; i++)
    {
      const Entry *entry = &g_array_index (self->entries, Entry, i);

      dw_pass_set_place (self->pass, entry->place);
      read_entry (self->pass, entry->value);
      g_hash_table_add (self->added,
                        GSIZE_TO_POINTER (dw_id_hash (dw_json_string (entry->value, "id"))));
    }
  g_array_remove_range (self->entries, 0, count);
}

static void
describe (Store *self, const DwJson *runtime)
{
  g_autoptr (DwJson) meta = dw_reader_load_sidecar (self->pass, "listing");
  DwSession *session = dw_pass_get_session (self->pass);
  gboolean is_subagent = dw_json_equals (runtime, "identity.kind", "subagent");

  session->id = dw_reader_dup_name (self->folder, -1);
  dw_vibe_describe (session, meta);
  session->updated_at = DW_TIME_UNKNOWN; /* The journal may be newer. */
  dw_text_update (&session->title, dw_json_string (self->summary, "title"));
  dw_text_update (&session->cwd, dw_json_string (runtime, "session_metadata.cwd"));
  dw_text_update (&session->model, dw_json_string (runtime, "session_metadata.active_model"));
  dw_text_update (is_subagent ? &session->parent_id : &session->forked_from,
                  dw_json_string (runtime, "session_metadata.parent_session_id"));
}

void
dw_vibe_read_unified (DwPass *pass)
{
  const DwFile *file = dw_unit_get_main (dw_pass_get_unit (pass));
  g_autoptr (DwJson) current =
      dw_record_iter_take_first (dw_pass_open (pass, file, DW_OPEN_DEFAULT));
  g_autofree char *folder = g_path_get_dirname (file->path);
  g_autofree char *generation =
      g_strconcat ("generations/", dw_json_string (current, "generation"), NULL);
  g_autoptr (GArray) entries = g_array_new (FALSE, FALSE, sizeof (Entry));
  g_autoptr (GHashTable) added = g_hash_table_new (NULL, NULL);
  g_autoptr (DwRecordIter) journal = NULL;
  Store self = { pass, folder, .entries = entries, .added = added };
  g_autoptr (DwJson) manifest = load_part (&self, generation, "manifest.json", "manifest");
  g_autoptr (DwJson) runtime =
      load_part (&self, generation, dw_json_string (manifest, "runtime_state.path"), "runtime");

  g_array_set_clear_func (entries, clear_entry);
  journal = open_journal (&self, manifest);
  if (!self.has_generation)
    apply_generation (&self, generation, manifest);
  apply_journal (&self, journal);
  add_entries (&self, count_settled (entries));
  dw_record_iter_end_log (journal);

  describe (&self, runtime);
  add_entries (&self, entries->len);
  dw_pass_add_usage_from (pass, NULL, self.summary, &token_paths);
  g_free (self.summary);
}
