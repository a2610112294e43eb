/* Cursor has a session in up to three stores: the CLI's store.db, the IDE's rows, and a transcript
 * that lacks times, models and tool output. The descriptor's priorities choose among them. */
#pragma once

#include "pass/dw-reader.h"
#include "readers/cursor/dw-cursor-schema.h"

G_BEGIN_DECLS

void dw_cursor_read_store (DwPass *pass, const DwFile *file);
void dw_cursor_read_composer (DwPass *pass, const DwFile *file);
void dw_cursor_read_transcript (DwPass *pass, const DwFile *file);

/* Submits metadata without the keys that it can hold. */
const DwJson *dw_cursor_submit_metadata (DwPass *pass, const char *stream, const DwJson *metadata);

/* Fills in the parent if @metadata is a subagent's. */
void dw_cursor_read_parent (DwSession *session, const DwJson *metadata);

/* The model at @path, or NULL if it is only the name of the automatic choice. */
const char *dw_cursor_get_model (const DwJson *value, const char *path);

/* Returns what was typed in a user's message, which may be blank, and adds the rest as context. */
char *dw_cursor_take_prompt (DwPass *pass, const char *text);

/* A store.db is a graph of blobs that name each other by their SHA-256. A @reference is a string of
 * base64. If it names no blob, it is the blob itself; if it is NULL, so is the result. */

GBytes *dw_cursor_blob_load (DwPass *pass, const DwJson *reference);
char *dw_cursor_blob_dup_text (DwPass *pass, const DwJson *reference);

/* Submits the blob as a record of @stream, and returns a copy. */
DwJson *dw_cursor_blob_decode (DwPass *pass, const DwJson *reference, const char *stream,
                               const DwProtoField *fields);

/* A chat's turns are what its interface shows. They have what the model's messages lack: times,
 * failures, images and the user's own commands. */

typedef struct DwCursorTurns DwCursorTurns;

typedef struct
{
  gint64 time;
  gboolean has_failed;
  char *diff;
  char *child;
} DwCursorCall;

DwCursorTurns *dw_cursor_turns_load (DwPass *pass, const DwJson *references);
void dw_cursor_turns_free (DwCursorTurns *self);

/* Adds a prompt with the time and images of the next turn that has its text, after the commands
 * that came before that. Only with @may_skip can other prompts lie between. TRUE if it added
 * images. */
gboolean dw_cursor_turns_add_prompt (DwCursorTurns *self, const char *text, gboolean may_skip);

/* The time of the next reply to that prompt. */
gint64 dw_cursor_turns_take_reply_time (DwCursorTurns *self);

/* Never NULL: of an unknown call, nothing is known. */
const DwCursorCall *dw_cursor_turns_find_call (DwCursorTurns *self, const char *id);

/* Adds the commands that are left and, if there were no messages, the other turns too. */
void dw_cursor_turns_add_rest (DwCursorTurns *self, gboolean had_messages);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (DwCursorTurns, dw_cursor_turns_free)

G_END_DECLS
