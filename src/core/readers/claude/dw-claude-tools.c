/* What a result has beyond its text: an output moved to a file, tags, a patch, a subagent. */
#include "readers/claude/dw-claude-private.h"

#include "readers/common/dw-anthropic.h"
#include "readers/common/dw-reader-util.h"

#include <string.h>

/* The transcript has an absolute path, which no longer holds once a home is copied. A fork's
 * outputs stay with its origin, so the session's folder comes from that path too. */
static char *
dup_moved_path (DwClaude *self, const char *absolute)
{
  g_auto (GStrv) names = g_strsplit_set (absolute, "/\\", -1);
  guint n_names = g_strv_length (names);
  const char *subagents = strstr (self->path, "/subagents/");
  g_autofree char *owner = NULL;
  g_autofree char *project = NULL;

  if (n_names < 3 || !g_str_equal (names[n_names - 2], "tool-results") ||
      !g_uuid_string_is_valid (names[n_names - 3]))
    return NULL;

  owner = subagents != NULL ? g_strndup (self->path, (gsize) (subagents - self->path))
                            : g_strdup (self->path);
  project = g_path_get_dirname (owner);
  return g_build_filename (project, names[n_names - 3], "tool-results", names[n_names - 1], NULL);
}

static char *
dup_moved_output (DwClaude *self, const char *preview, const DwJson *detail)
{
  static const char *const moved[] = { "<persisted-output>", NULL };
  static const char label[] = "saved to: ";
  g_autofree char *absolute = g_strdup (dw_json_string (detail, "persistedOutputPath"));
  g_autofree char *path = NULL;
  g_autoptr (GBytes) bytes = NULL;
  g_autoptr (DwJson) blocks = NULL;
  const char *named = NULL;

  if (absolute == NULL && dw_reader_starts_with (preview, moved))
    named = strstr (preview, label);
  if (named != NULL)
    absolute = g_strndup (named + strlen (label), strcspn (named + strlen (label), "\r\n"));

  path = absolute != NULL ? dup_moved_path (self, absolute) : NULL;
  bytes = path != NULL ? dw_pass_load (self->pass, path, DW_OPEN_QUIET) : NULL;
  if (bytes == NULL || g_bytes_get_size (bytes) == 0)
    return NULL;

  /* A result that had several blocks is saved as their array. */
  if (g_str_has_suffix (path, ".json"))
    blocks =
        dw_json_parse (g_bytes_get_data (bytes, NULL), (gssize) g_bytes_get_size (bytes), NULL);
  if (dw_json_is (blocks, DW_JSON_ARRAY) && dw_json_equals (dw_json_first (blocks), "type", "text"))
    return dw_reader_dup_text (blocks);
  return g_utf8_make_valid (g_bytes_get_data (bytes, NULL), (gssize) g_bytes_get_size (bytes));
}

/* The tools that report on a background task answer with an element for each field. NULL if @text
 * is anything more than that. */
static char *
dup_fields (const char *text)
{
  g_autoptr (GString) fields = g_string_new (NULL);

  while (*(text += strspn (text, "\n")) != '\0')
    {
      g_autofree char *tag = g_strndup (text + 1, strspn (text + 1, G_CSET_a_2_z "_"));
      g_autofree char *value = NULL;
      DwElement field;

      if (*tag == '\0' || !dw_claude_opens_with (text, tag, &field))
        return NULL;

      value = dw_claude_element_dup_raw (&field);
      g_string_append_printf (fields, "%s%s:%c%s", fields->len > 0 ? "\n" : "", tag,
                              strchr (value, '\n') != NULL ? '\n' : ' ', value);
      text = field.end;
    }
  return g_string_free (g_steal_pointer (&fields), FALSE);
}

/* The length of @text without the reminders for the model that were appended to it. */
static gsize
measure_without_reminders (const char *text)
{
  static const char close[] = "</system-reminder>";
  gsize length = strlen (text);

  for (gsize end = length;; length = end)
    {
      const char *open;

      while (end > 0 && text[end - 1] == '\n')
        end--;
      if (end < strlen (close) || strncmp (text + end - strlen (close), close, strlen (close)) != 0)
        return length;

      open = g_strrstr_len (text, (gssize) end, "\n<system-reminder>");
      if (open == NULL)
        return length;
      for (end = (gsize) (open - text); end > 0 && text[end - 1] == '\n';)
        end--;
    }
}

/* A result without the program's tags, or NULL if it has none. */
static char *
dup_bare_output (const char *text)
{
  static const char *const wrappers[] = { "tool_use_error", "persisted-output", "system-reminder" };
  static const char *const reports[] = { "<retrieval_status>", "<status>", NULL };
  gsize length = measure_without_reminders (text);
  g_autofree char *shorter = text[length] != '\0' ? g_strndup (text, length) : NULL;
  char *bare = NULL;
  DwElement element;

  if (shorter != NULL)
    text = shorter;

  for (gsize i = 0; bare == NULL && i < G_N_ELEMENTS (wrappers); i++)
    if (dw_claude_opens_with (text, wrappers[i], &element))
      {
        g_autofree char *inner = dw_claude_element_dup_raw (&element);

        bare = g_strconcat (inner, element.end, NULL);
      }
  if (dw_reader_starts_with (text, reports))
    bare = dup_fields (text);
  return bare != NULL ? bare : g_steal_pointer (&shorter);
}

/* A search for tools answers with nothing but references to them. */
static char *
dup_tool_names (const DwJson *content)
{
  GString *names = g_string_new (NULL);

  DW_JSON_FOREACH (block, content)
    dw_reader_join (names, "\n", dw_json_string (block, "tool_name"));
  return g_string_free (names, FALSE);
}

/* Unlike the call's arguments, the patch has line numbers and the lines around. */
static void
read_patch (DwClaude *self, DwEventId call, const DwJson *detail)
{
  const DwJson *hunks = dw_json_member (detail, "structuredPatch");
  const char *file = dw_json_string (detail, "filePath");
  GString *diff = self->scratch;

  if (file == NULL || dw_json_first (hunks) == NULL)
    return;

  g_string_printf (diff, "--- %s\n+++ %s\n", file, file);
  DW_JSON_FOREACH (hunk, hunks)
    {
      g_string_append_printf (diff, "@@ -%d,%d +%d,%d @@\n", (int) dw_json_int (hunk, "oldStart"),
                              (int) dw_json_int (hunk, "oldLines"),
                              (int) dw_json_int (hunk, "newStart"),
                              (int) dw_json_int (hunk, "newLines"));
      DW_JSON_FOREACH (line, dw_json_member (hunk, "lines"))
        if (line->type == DW_JSON_STRING)
          g_string_append_c (g_string_append (diff, line->string), '\n');
    }
  dw_pass_update (self->pass, call, DW_FIELD_DIFF, diff->str);
}

void
dw_claude_note_call (DwClaude *self, const DwJson *block, DwEventId call)
{
  const char *id = dw_json_string (block, "id");

  if (id == NULL ||
      !(dw_json_equals (block, "name", "Agent") || dw_json_equals (block, "name", "Task")))
    return;

  g_hash_table_insert (self->unlinked, g_strdup (id), GUINT_TO_POINTER (call));
}

void
dw_claude_link_subagent (DwClaude *self, const char *call_id, const char *agent_id)
{
  gpointer call = NULL;

  if (call_id == NULL || agent_id == NULL ||
      !g_hash_table_lookup_extended (self->unlinked, call_id, NULL, &call))
    return;

  dw_pass_update (self->pass, GPOINTER_TO_UINT (call), DW_FIELD_SUBAGENT, agent_id);
  g_hash_table_remove (self->unlinked, call_id);
}

void
dw_claude_read_result (DwClaude *self, const DwJson *block, const DwJson *detail)
{
  const char *agent_id = dw_json_string (detail, "agentId");
  g_autofree char *joined = NULL;
  g_autofree char *fuller = NULL;
  const char *text = dw_reader_get_text (dw_json_member (block, "content"), &joined);
  DwEventId call;

  /* The block has a subagent's report inside instructions for the model; the detail has it bare. */
  fuller = agent_id != NULL ? dw_reader_dup_text (dw_json_member (detail, "content"))
                            : dup_moved_output (self, text, detail);
  if (dw_text_is_blank (fuller))
    {
      g_free (fuller);
      fuller = dw_text_is_blank (text) ? dup_tool_names (dw_json_member (block, "content"))
                                       : dup_bare_output (text);
    }
  call =
      dw_anthropic_add_result (self->pass, block, dw_text_is_blank (fuller) ? text : fuller, FALSE);

  read_patch (self, call, detail);
  dw_claude_link_subagent (self, dw_json_string (block, "tool_use_id"), agent_id);
}

/* A subagent that is still running, or that failed, is named only by its own sidecar. */
void
dw_claude_link_from_sidecars (DwClaude *self)
{
  const char *subagents = strstr (self->path, "/subagents/");
  const char *end = subagents != NULL ? subagents : g_strrstr (self->path, ".jsonl");
  g_autofree char *folder = NULL;
  g_autoptr (GHashTable) agents = NULL;
  GHashTableIter iter;
  gpointer call_id;
  gpointer agent_id;

  if (end == NULL || g_hash_table_size (self->unlinked) == 0)
    return;

  folder = g_strdup_printf ("%.*s/subagents", (int) (end - self->path), self->path);
  agents = dw_reader_find_subagents (self->pass, folder);
  g_hash_table_iter_init (&iter, agents);
  while (g_hash_table_iter_next (&iter, &call_id, &agent_id))
    dw_claude_link_subagent (self, call_id, agent_id);
}
