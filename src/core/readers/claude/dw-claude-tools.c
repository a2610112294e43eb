/* What a result has beyond its text: an output moved to a file, a patch, a subagent. */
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
  const char *named = NULL;

  if (absolute == NULL && dw_reader_starts_with (preview, moved))
    named = strstr (preview, label);
  if (named != NULL)
    absolute = g_strndup (named + strlen (label), strcspn (named + strlen (label), "\r\n"));

  path = absolute != NULL ? dup_moved_path (self, absolute) : NULL;
  bytes = path != NULL ? dw_pass_load (self->pass, path, DW_OPEN_QUIET) : NULL;
  if (bytes == NULL || g_bytes_get_size (bytes) == 0)
    return NULL;
  return g_utf8_make_valid (g_bytes_get_data (bytes, NULL), (gssize) g_bytes_get_size (bytes));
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
