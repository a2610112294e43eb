/* Aider: one Markdown file in each project, in which every run is a session. */
#include "base/dw-version.h"
#include "os/dw-system.h"
#include "readers/aider/dw-aider-markdown.h"
#include "readers/common/dw-decode.h"
#include "readers/common/dw-reader-util.h"

#include <string.h>

#define NAME_SHAPE "20240821-160718"
#define MIN_HANDOFF 40
#define THINKING_TAG "thinking-content-7bbeb8e1441453ad999a0bbba8a46d4b>"

typedef struct
{
  DwPass *pass;
  gboolean has_request; /* The user asked the model something, or Aider did, as for /lint. */
  char *question;       /* Asked with a command, which logs it a second time without. */
  DwEventId command;    /* The one that @output belongs to, if any. */
  GString *output;      /* Aider's messages since the last event. */
  GHashTable *edited;   /* The paths that the last reply changed. */
  GString *reply;       /* The last one, without white space. */
  char *editor_model;
} Reader;

static void
flush_output (Reader *self)
{
  if (self->command != DW_EVENT_NONE && self->output->len > 0)
    dw_pass_update (self->pass, self->command, DW_FIELD_OUTPUT, self->output->str);
  else
    dw_pass_add (self->pass, DW_EVENT_NOTICE, self->output->str);

  g_string_truncate (self->output, 0);
  self->command = DW_EVENT_NONE;
}

static void
append_squeezed (GString *out, const char *text)
{
  for (; *text != '\0'; text++)
    if (!g_ascii_isspace (*text))
      g_string_append_c (out, *text);
}

/* In architect mode the reply is logged again as input, for the editor model to carry out. The
 * two copies differ in white space. */
static gboolean
read_handoff (Reader *self, const char *text)
{
  const char *model = dw_pass_get_session (self->pass)->model;
  g_autoptr (GString) input = g_string_new (NULL);
  gboolean is_handoff;

  append_squeezed (input, text);

  /* Only a run that starts in that mode names the editor. A person may repeat a few words. */
  is_handoff = g_string_equal (input, self->reply) &&
               (self->editor_model != NULL || input->len >= MIN_HANDOFF);
  dw_pass_set_model (self->pass,
                     is_handoff && self->editor_model != NULL ? self->editor_model : model);
  g_string_truncate (self->reply, 0);
  return is_handoff;
}

/* A reply that was interrupted may end inside its reasoning. */
static void
read_reply (Reader *self, const char *text)
{
  if (g_str_has_prefix (text, "<" THINKING_TAG))
    {
      const char *start = text + strlen ("<" THINKING_TAG);
      const char *close = strstr (start, "</" THINKING_TAG);
      g_autofree char *reasoning =
          close != NULL ? g_strndup (start, (gsize) (close - start)) : g_strdup (start);

      dw_pass_add (self->pass, DW_EVENT_REASONING, g_strstrip (reasoning));
      text = close != NULL ? close + strlen ("</" THINKING_TAG) : "";
    }
  dw_reader_add_reply (self->pass, text + strspn (text, "\n"));
  append_squeezed (g_string_truncate (self->reply, 0), text);
  g_hash_table_remove_all (self->edited);
  g_clear_pointer (&self->question, g_free);
}

static void
read_prompt (Reader *self, const char *text, gboolean is_question)
{
  if (g_strcmp0 (text, self->question) != 0)
    dw_pass_add_typed (self->pass, text);

  g_free (self->question);
  self->question = is_question ? g_strdup (text) : NULL;
  self->has_request = TRUE;
}

static void
read_edit (Reader *self, const DwJson *record)
{
  const char *path = dw_json_string (record, "input.path");

  if (path == NULL || !g_hash_table_add (self->edited, g_strdup (path)))
    return;

  dw_pass_answer_event (self->pass,
                        dw_pass_add_call (self->pass, NULL, "edit", dw_json_get (record, "input")),
                        dw_json_string (record, "text"), FALSE);
  dw_pass_add_edited_file (self->pass, path);
}

static const DwTokenPaths token_paths = {
  .input = "sent",
  .output = "received",
  .cache_read = "cache_hit",
  .cache_write = "cache_write",
};

/* Aider adds the cache writes to LiteLLM's prompt count. From 0.86.2 on, that has them already.
 * The counts are rounded, so the difference can be below zero. */
static void
read_usage (Reader *self, const DwJson *record)
{
  const char *version = dw_pass_get_session (self->pass)->writer_version;
  const DwJson *cost = dw_json_get (record, "cost");
  DwTokens tokens = dw_token_paths_read (&token_paths, record);
  int repeats = dw_version_is_newer (version, "0.86.1") ? 2 : 1;

  tokens.input = MAX (tokens.input - tokens.cache_read - repeats * tokens.cache_write, 0);
  if (dw_tokens_get_total (&tokens) > 0 || dw_json_double (cost, NULL) > 0)
    dw_pass_add_usage (self->pass, NULL, &tokens,
                       cost != NULL ? dw_json_double (cost, NULL) : DW_COST_UNKNOWN);
  self->has_request = TRUE;
}

static void
read_model (Reader *self, const DwJson *record)
{
  const char *model = dw_json_string (record, "model");

  if (model != NULL)
    dw_pass_set_model (self->pass, model);
  dw_text_update (&dw_pass_get_session (self->pass)->model, model);
  dw_text_update (&self->editor_model, dw_json_string (record, "editor_model"));
}

static void
read_record (Reader *self, const DwJson *record)
{
  static const char *const inputs[] = { "prompt", "question", "command", NULL };
  const char *type = dw_json_string (record, "type");
  const char *text = dw_json_string (record, "text");

  if (type == NULL || text == NULL)
    return;

  if (g_str_equal (type, "output") || g_str_equal (type, "model"))
    {
      read_model (self, record);
      dw_reader_join (self->output, DW_READER_OWN_LINE, text);
      return;
    }

  flush_output (self);
  if (g_strv_contains (inputs, type) && read_handoff (self, text))
    return;

  if (g_str_equal (type, "prompt") || g_str_equal (type, "question"))
    read_prompt (self, text, g_str_equal (type, "question"));
  else if (g_str_equal (type, "command"))
    self->command = dw_pass_add (self->pass, DW_EVENT_COMMAND, text);
  else if (g_str_equal (type, "reply"))
    read_reply (self, text);
  else if (g_str_equal (type, "usage"))
    read_usage (self, record);
  else if (g_str_equal (type, "error"))
    dw_pass_add_error (self->pass, text);
  else if (g_str_equal (type, "edit"))
    read_edit (self, record);
  else if (g_str_equal (type, "shell"))
    dw_pass_add_call (self->pass, NULL, "shell", dw_json_get (record, "input"));
  else if (!g_str_equal (text, "<blank>"))
    dw_pass_add (self->pass, DW_EVENT_CONTEXT, text);
}

/* Returns the number of blocks that it has. With two processes in one project, a reply can follow.
 */
static guint
read_banner (Reader *self, const GArray *blocks)
{
  g_autofree char *text = NULL;
  const DwJson *banner;
  guint length = 0;

  while (length < blocks->len &&
         g_array_index (blocks, DwAiderBlock, length).kind == DW_AIDER_OUTPUT)
    length++;

  text = dw_aider_describe_banner ((const DwAiderBlock *) blocks->data, length);
  banner = dw_pass_submit (self->pass, "line", text, -1);
  read_model (self, banner);
  dw_text_update (&dw_pass_get_session (self->pass)->writer_version,
                  dw_json_string (banner, "version"));
  return length;
}

static void
read_run (DwPass *pass, const char *text)
{
  g_autoptr (GArray) blocks = dw_aider_split_blocks (text);
  g_autoptr (GString) output = g_string_new (NULL);
  g_autoptr (GHashTable) edited = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL);
  g_autoptr (GString) reply = g_string_new (NULL);
  Reader self = {
    .pass = pass, .command = DW_EVENT_NONE, .output = output, .edited = edited, .reply = reply
  };

  for (guint i = read_banner (&self, blocks); i < blocks->len; i++)
    {
      g_autofree char *record = dw_aider_describe (&g_array_index (blocks, DwAiderBlock, i));

      read_record (&self, dw_pass_submit (pass, "line", record, -1));
    }

  flush_output (&self);
  g_free (self.question);
  g_free (self.editor_model);
  if (!self.has_request)
    dw_pass_discard (pass);
}

/* The header's time, and a number if an earlier run has the same. */
static char *
name_run (GHashTable *uses, const DwAiderRun *run)
{
  GString *name = g_string_new (*run->started != '\0' ? run->started : "undated");
  guint use = GPOINTER_TO_UINT (g_hash_table_lookup (uses, run->started)) + 1;

  g_hash_table_insert (uses, (gpointer) run->started, GUINT_TO_POINTER (use));
  g_string_replace (name, "-", "", 0);
  g_string_replace (name, ":", "", 0);
  g_string_replace (name, " ", "-", 0);
  if (use > 1)
    g_string_append_printf (name, "-%u", use);
  return g_string_free (name, FALSE);
}

static gint64
get_start (const char *name)
{
  g_autofree char *text = g_strdelimit (g_strndup (name, strlen (NAME_SHAPE)), "-", 'T');
  g_autoptr (GTimeZone) zone = g_time_zone_new_local ();
  g_autoptr (GDateTime) start = g_date_time_new_from_iso8601 (text, zone);

  return start != NULL ? MAX (g_date_time_to_unix (start), 0) * 1000 : DW_TIME_UNKNOWN;
}

static void
read_member (DwPass *pass, const char *text, gsize length)
{
  const DwUnit *unit = dw_pass_get_unit (pass);
  DwSession *session = dw_pass_get_session (pass);
  g_autofree char *path = g_canonicalize_filename (dw_unit_get_main (unit)->path, unit->root);
  g_autofree char *folder = g_path_get_dirname (path);
  g_autofree char *run = dw_decode_text (text, length);
  int stem = (int) strnlen (unit->member, strlen (NAME_SHAPE));

  /* The number comes last, so that the runs of one second sort in their order. */
  session->id = g_strdup_printf ("%.*s-%08x%s", stem, unit->member,
                                 (guint32) dw_hash (path, strlen (path), 0), unit->member + stem);
  session->cwd = g_utf8_make_valid (folder, -1);
  session->started_at = session->updated_at = get_start (unit->member);
  read_run (pass, run);
}

static void
read_if_member (DwPass *pass, const DwAiderRun *run, const char *name)
{
  if (g_strcmp0 (name, dw_pass_get_unit (pass)->member) == 0)
    read_member (pass, run->text, run->length);
}

/* A member's content is a history of its own, in which the run has the same name. So each earlier
 * run of the same second leaves its header. */
static void
list_member (DwPass *pass, const DwAiderRun *run, const char *name)
{
  const char *header = run->text - run->header_length;
  g_autoptr (GString) content = NULL;

  if (dw_memory_find (run->text, run->length, "#### ") == NULL &&
      dw_memory_find (run->text, run->length, "> Tokens: ") == NULL)
    return;

  content = g_string_new (NULL);
  if (strlen (name) > strlen (NAME_SHAPE))
    for (guint64 use = g_ascii_strtoull (name + sizeof NAME_SHAPE, NULL, 10); use > 1; use--)
      g_string_append_c (g_string_append_len (content, header, (gssize) run->header_length), '\n');
  g_string_append_len (content, header, (gssize) (run->header_length + run->length));
  dw_pass_add_member_content (pass, name, content->str, content->len, get_start (name));
}

static void
visit_runs (DwPass *pass, void (*visit) (DwPass *pass, const DwAiderRun *run, const char *name))
{
  const DwFile *file = dw_unit_get_main (dw_pass_get_unit (pass));
  GBytes *content = dw_pass_get_member_content (pass);
  g_autoptr (GBytes) history =
      content != NULL ? g_bytes_ref (content) : dw_pass_load (pass, file->path, DW_OPEN_DEFAULT);
  g_autoptr (GHashTable) uses = g_hash_table_new (g_str_hash, g_str_equal);
  g_autoptr (GArray) runs = NULL;

  if (history == NULL || g_bytes_get_size (history) == 0)
    return;

  runs = dw_aider_split_runs (g_bytes_get_data (history, NULL), g_bytes_get_size (history));
  for (guint i = 0; i < runs->len; i++)
    {
      g_autofree char *name = name_run (uses, &g_array_index (runs, DwAiderRun, i));

      visit (pass, &g_array_index (runs, DwAiderRun, i), name);
    }
}

static void
read_history (DwPass *pass)
{
  visit_runs (pass, read_if_member);
}

static void
list_history (DwPass *pass)
{
  visit_runs (pass, list_member);
}

const DwReader dw_aider_reader = { .version = 2, .read = read_history, .list = list_history };
