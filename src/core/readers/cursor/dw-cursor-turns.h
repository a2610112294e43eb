/* A chat's turns are what its interface shows. They have what the model's messages lack: times,
 * failures, images and the user's own commands. */
#pragma once

#include "pass/dw-reader.h"

G_BEGIN_DECLS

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
