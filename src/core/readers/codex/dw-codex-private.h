/* Codex: a thread is one "rollout" file of lines, or after rewinds several. Most things are written
 * twice: as an item for the model, and as an event for the screen. */
#pragma once

#include "pass/dw-reader.h"

G_BEGIN_DECLS

#define DW_CODEX_UUID_LENGTH 36

typedef enum
{
  DW_CODEX_NO_TWIN,
  DW_CODEX_ITEM,
  DW_CODEX_EVENT,
} DwCodexTwin;

/* With the open scripts, the reader's checkpoint. It is stored as bytes, so has no pointer. */
typedef struct
{
  gint64 created_at;
  gint64 previous_time;
  gint64 own_ordinal; /* A subagent's lines before this one are its parent's. */
  DwTokens total;     /* The running total that was written last. */
  DwRateTier tier;
  guint64 prompt_hash;
  guint64 error_hash;
  DwEventId prompt;
  DwEventId failed_call; /* An event has said that it failed, and its output may not. */
  char turn_id[DW_CODEX_UUID_LENGTH + 1];
  guint8 prompt_twin; /* The form in which the last prompt came, until the other has too. */
  guint8 has_header;
  guint8 has_copy; /* The file starts with another thread's lines. */
  guint8 is_copying;
  guint8 is_reply_announced;
  guint8 was_reply_held; /* The earlier pass ended on a deferred reply, and added it. */
  guint8 has_usage_records;
  guint8 turn_has_usage_record;
  guint8 turn_has_output;
} DwCodexState;

/* A call of "exec". Only the events between it and its output say what its script did. */
typedef struct
{
  DwEventId call;
  char *source;
  GString *commands;
  GString *output;
  GString *diff;
  gboolean has_failed;
} DwCodexScript;

/* A reply that no event announced may turn out to be the summary of a compaction. */
typedef struct
{
  char *text;
  gboolean is_summary;
  gint64 time;
  DwPlace place;
} DwCodexHeld;

typedef struct
{
  DwPass *pass;
  DwSession *session;
  gint64 time;
  DwCodexState state;
  DwCodexHeld held;
  GPtrArray *scripts; /* DwCodexScript. */
  GArray *prompts;    /* The DwEventId of each prompt that was not rolled back. */
  GString *scratch;
} DwCodex;

typedef void (*DwCodexFunc) (DwCodex *self, const DwJson *payload);

/* dw-codex-files.c */

typedef struct
{
  const DwFile *file; /* NULL for another thread's. */
  char *path;
  gint64 end; /* The ordinal from which its lines are not in the live history. */
} DwCodexRollout;

/* The thread's own DwCodexRollout, oldest first. */
GArray *dw_codex_list_rollouts (DwPass *pass);

/* Those that a fork with this "history_base" inherits, oldest first. */
GArray *dw_codex_list_bases (DwPass *pass, const DwJson *base);
DwRecordIter *dw_codex_open_rollout (DwPass *pass, const DwCodexRollout *rollout,
                                     DwOpenFlags flags);

/* dw-codex-records.c. @envelope is the whole line. */

void dw_codex_read_record (DwCodex *self, const DwJson *envelope);

/* dw-codex-messages.c */

void dw_codex_read_message (DwCodex *self, const DwJson *item, const DwJson *metadata);
void dw_codex_read_prompt_event (DwCodex *self, const DwJson *event);
void dw_codex_read_reasoning (DwCodex *self, const DwJson *item);
void dw_codex_read_letter (DwCodex *self, const DwJson *item);
void dw_codex_read_compaction (DwCodex *self, const DwJson *payload);
void dw_codex_read_rollback (DwCodex *self, const DwJson *event);
void dw_codex_release_held (DwCodex *self);
void dw_codex_add_images (DwCodex *self, const DwJson *content);

/* dw-codex-outcomes.c */

DwCodexScript *dw_codex_open_script (DwCodex *self, DwEventId call, const char *source);
void dw_codex_script_free (DwCodexScript *self);
void dw_codex_close_scripts (DwCodex *self);
DwCodexScript *dw_codex_find_script (DwCodex *self, DwEventId call);
void dw_codex_finish_script (DwCodex *self, DwCodexScript *script, GString *printed,
                             gboolean has_failed);

/* Appends each line of @text after @prefix, and ends the last. */
void dw_codex_append_lines (GString *out, const char *prefix, const char *text);

void dw_codex_read_execution (DwCodex *self, const DwJson *event);
void dw_codex_read_changes (DwCodex *self, const DwJson *event);
void dw_codex_read_outcome (DwCodex *self, const DwJson *event);
void dw_codex_read_image_view (DwCodex *self, const DwJson *event);
void dw_codex_read_spawn (DwCodex *self, const DwJson *event);

/* dw-codex-tools.c */

void dw_codex_set_summary (DwCodex *self, DwEventId call, const char *text);
void dw_codex_read_call (DwCodex *self, const DwJson *item);
void dw_codex_read_output (DwCodex *self, const DwJson *item);
void dw_codex_read_service_call (DwCodex *self, const DwJson *item);

/* Appends what a tool printed, less its wrapping. TRUE if the text says that it failed. */
gboolean dw_codex_unwrap_output (const DwJson *output, gboolean is_script, GString *out);

G_END_DECLS
