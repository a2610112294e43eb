/* Cline's task store, which version 3 of the editor extension wrote. A task has two accounts of
 * itself: what the extension displayed, and the conversation that it sent to the model. */
#pragma once

#include "pass/dw-reader.h"

G_BEGIN_DECLS

/* Adds the task with this id and describes the session. FALSE if the task has no events. */
gboolean dw_cline_read_task (DwPass *pass, const char *id);

/* Adds the rows of "ui_messages.json". @models is the "model_usage" of the task's metadata. */
void dw_cline_add_display (DwPass *pass, const DwJson *rows, const DwJson *models);

/* Adds the messages of a conversation that come before @end, which may be NULL. */
void dw_cline_add_conversation (DwPass *pass, const DwJson *messages, const DwJson *end,
                                gboolean counts_usage);

/* The calls that wait for their results. These come as text in the next request, each under a
 * heading such as "[read_file for 'a.txt'] Result:". */
typedef struct DwClineCalls DwClineCalls;

DwClineCalls *dw_cline_calls_new (DwPass *pass);
void dw_cline_calls_free (DwClineCalls *self);

/* @tools has the names that its heading may have, joined by "|". With DW_EVENT_NONE for @call the
 * result is passed over, as for a question. */
void dw_cline_calls_expect (DwClineCalls *self, DwEventId call, const char *tools);

/* The latest call has its output already, so its result can only tell that it failed. */
void dw_cline_calls_keep_output (DwClineCalls *self);

/* Answers the waiting calls from the text of a request, and forgets those that it leaves out. */
void dw_cline_calls_answer (DwClineCalls *self, const char *request);

/* Whether @text opens with the heading of a result. */
gboolean dw_cline_is_result (const char *text);

/* Answers one call. @result may have its heading still. */
void dw_cline_answer_call (DwPass *pass, DwEventId call, const char *result, gboolean is_error);

/* Adds a call of a tool that edits @path. @change is the new content, a patch, or blocks of SEARCH
 * and REPLACE. */
DwEventId dw_cline_add_edit (DwPass *pass, const char *name, const char *path, const char *change);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (DwClineCalls, dw_cline_calls_free)

G_END_DECLS
