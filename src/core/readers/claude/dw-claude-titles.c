/* Several kinds of record give a session its title. */
#include "readers/claude/dw-claude-private.h"

void
dw_claude_offer_title (DwClaude *self, DwClaudeTitleRank rank, const char *title)
{
  if (rank < self->state.title_rank || dw_text_is_blank (title))
    return;

  self->state.title_rank = (guint8) rank;
  dw_text_update (&self->session->title, title);
}

void
dw_claude_offer_stand_in_title (DwClaude *self, const char *title)
{
  if (!self->state.has_prompt && self->state.title_rank == 0)
    dw_text_fill (&self->session->title, title);
}

/* Builds up to early 2.1 write summaries of a project's earlier sessions into the file of whichever
 * session is running. A summary is this session's only if the record at which it ends is here. */

static gpointer
hash_id (const DwJson *id)
{
  return dw_json_is (id, DW_JSON_STRING) ? GSIZE_TO_POINTER (dw_hash (id->string, id->length, 0))
                                         : NULL;
}

void
dw_claude_note_id (DwClaude *self, const DwJson *record)
{
  gpointer id = hash_id (dw_json_member (record, "uuid"));

  if (id != NULL)
    g_array_append_val (self->ids, id);
}

void
dw_claude_note_summary (DwClaude *self, const DwJson *record)
{
  const char *summary = dw_json_string (record, "summary");
  gpointer leaf = hash_id (dw_json_member (record, "leafUuid"));

  if (leaf == NULL)
    dw_claude_offer_title (self, DW_CLAUDE_TITLE_SUMMARY, summary);
  else if (summary != NULL)
    {
      /* A checkpoint does not have the earlier ids. */
      dw_pass_restart (self->pass);
      g_hash_table_insert (self->summaries, leaf, g_strdup (summary));
    }
}

void
dw_claude_choose_summary (DwClaude *self)
{
  for (guint i = 0; g_hash_table_size (self->summaries) > 0 && i < self->ids->len; i++)
    dw_claude_offer_title (
        self, DW_CLAUDE_TITLE_SUMMARY,
        g_hash_table_lookup (self->summaries, g_array_index (self->ids, gpointer, i)));
}
