/* Claude Code: a file of lines for each session or subagent, in which records name their parent. */
#pragma once

#include "pass/dw-reader.h"

G_BEGIN_DECLS

/* The last line of a response that had no request id. Text is kept as hashes. */
typedef struct
{
  guint64 key;
  guint64 id;
  guint64 uuid;
  gint64 prompt_size;
  gboolean has_stopped;
  gboolean has_ended_turn;
} DwClaudeResponse;

/* With the tables below, the reader's checkpoint. It is stored as bytes, so has no pointer. */
typedef struct
{
  DwClaudeResponse response;
  gint64 opened_at;     /* When a prompt was queued, if that came before the chain. */
  gint64 latest;        /* The time of any message. */
  DwEventId command;    /* Waits for its output. */
  DwEventId compaction; /* Waits for its summary. */
  guint8 title_rank;
  guint8 is_linked;  /* Some record has named a parent. */
  guint8 is_copying; /* The last reply was another session's. */
  guint8 has_copy;
  guint8 has_chain;
  guint8 has_prompt;
} DwClaudeState;

typedef struct
{
  guint64 parent; /* The hash of the prompt's parent. */
  guint64 first_event;
} DwClaudeTurn;

typedef struct
{
  DwPass *pass;
  DwSession *session;
  const char *path;
  gboolean is_subagent;
  DwClaudeState state;
  gint64 latest_earlier;
  GByteArray *seen_earlier; /* A Bloom filter of the messages of earlier passes; may be empty. */
  GArray *earlier_turns;
  GHashTable *seen;     /* Hashes of the messages in this pass. */
  GHashTable *turns;    /* From the hash of a prompt's parent to the turn's first event. */
  GHashTable *unlinked; /* From the id of a call to its event, until its subagent is known. */
  GString *scratch;
} DwClaude;

/* dw-claude-chain.c: the order and the origin of records. */

gboolean dw_claude_is_repeat (DwClaude *self, const DwJson *record, gint64 time);
void dw_claude_trace_origin (DwClaude *self, const DwJson *record, gboolean is_reply, gint64 time);
void dw_claude_begin_turn (DwClaude *self, const DwJson *record, DwEventId first);
void dw_claude_extend_chain (DwClaude *self, const DwJson *record);

void dw_claude_save_state (DwClaude *self);
void dw_claude_restore_state (DwClaude *self);

/* dw-claude-prompts.c: records with the user's role. */

/* TRUE if @content was a prompt or a command. @about has the keys that say where it came from. */
gboolean dw_claude_read_input (DwClaude *self, const DwJson *content, const DwJson *about);

/* dw-claude-tools.c */

void dw_claude_note_call (DwClaude *self, const DwJson *block, DwEventId call);
void dw_claude_read_result (DwClaude *self, const DwJson *block, const DwJson *detail);
void dw_claude_link_subagent (DwClaude *self, const char *call_id, const char *agent_id);
void dw_claude_link_from_sidecars (DwClaude *self);

/* dw-claude-usage.c */

void dw_claude_count_usage (DwClaude *self, const DwJson *record);

G_END_DECLS
