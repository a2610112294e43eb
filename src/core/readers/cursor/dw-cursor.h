/* Cursor has a session in up to three stores: the CLI's store.db, the IDE's rows, and a transcript
 * that lacks times, models and tool output. The descriptor's priorities choose among them. */
#pragma once

#include "pass/dw-reader.h"

G_BEGIN_DECLS

void dw_cursor_read_store (DwPass *pass, const DwFile *file);
void dw_cursor_read_composer (DwPass *pass, const DwFile *file);
void dw_cursor_read_transcript (DwPass *pass, const DwFile *file);

/* The folder of the IDE's session, from whichever index its generation keeps. May give NULL. */
char *dw_cursor_find_workspace (DwPass *pass, const DwFile *file, const DwJson *composer);

/* Submits metadata without the keys that it can hold. */
const DwJson *dw_cursor_submit_metadata (DwPass *pass, const char *stream, const DwJson *metadata);

/* Fills in the parent if @metadata is a subagent's. */
void dw_cursor_read_parent (DwSession *session, const DwJson *metadata);

/* The model at @path, or NULL if it is only the name of the automatic choice. */
const char *dw_cursor_get_model (const DwJson *value, const char *path);

/* Gives what was typed in a user's message, which may be blank, and adds the rest as context. */
char *dw_cursor_take_prompt (DwPass *pass, const char *text);

G_END_DECLS
