/* Copilot Chat in VS Code. A chat is a list of requests, each with its prompt and response. */
#pragma once

#include "pass/dw-reader.h"

G_BEGIN_DECLS

/* The chat that a log of edits leaves. Its requests are taken out one by one, so that a checkpoint
 * need hold only the last. */
typedef struct DwVscodeLog DwVscodeLog;

DwVscodeLog *dw_vscode_log_new (DwPass *pass);
void dw_vscode_log_free (DwVscodeLog *self);
void dw_vscode_log_keep (DwState *state, DwVscodeLog *self);

/* Restarts the pass if an entry changes a request that has been taken. */
void dw_vscode_log_replay (DwVscodeLog *self, DwRecordIter *entries);

/* Submits the next request, as the only one of a record's "requests", and gives a copy of that.
 * NULL when only @n_to_leave remain. */
DwJson *dw_vscode_log_take_request (DwVscodeLog *self, guint n_to_leave);

/* The same for all that has not been taken. NULL for an empty log. */
DwJson *dw_vscode_log_take_chat (DwVscodeLog *self);

/* Adds all that a request was answered with. @ended_at is the time of its last words. */
void dw_vscode_add_response (DwPass *pass, const DwJson *request, gint64 ended_at);

/* The calls of one request. The response has a part for each that the editor ran, with little of
 * its input. Once the request is over, its result has them as the model made them. */
typedef struct DwVscodeCalls DwVscodeCalls;

DwVscodeCalls *dw_vscode_calls_new (DwPass *pass, const DwJson *request);
void dw_vscode_calls_free (DwVscodeCalls *self);

/* Adds the call of a "toolInvocationSerialized" part, after the earlier ones that have no part. */
void dw_vscode_calls_add (DwVscodeCalls *self, const DwJson *part);

/* Adds those that have no part and come after the last that has one. */
void dw_vscode_calls_add_rest (DwVscodeCalls *self);

/* Takes in a part with the edits that were made to a file. */
void dw_vscode_calls_add_edits (DwVscodeCalls *self, const DwJson *part);

/* The edits that follow are not those of the latest call. */
void dw_vscode_calls_end_edit (DwVscodeCalls *self);

/* The text of a string, or of an object with Markdown. */
const char *dw_vscode_get_text (const DwJson *text);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (DwVscodeLog, dw_vscode_log_free)
G_DEFINE_AUTOPTR_CLEANUP_FUNC (DwVscodeCalls, dw_vscode_calls_free)

G_END_DECLS
