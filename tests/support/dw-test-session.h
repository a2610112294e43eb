/* Sessions in the current format of Claude Code, Codex, Pi and OpenCode, to plant changes in.
 *
 * A session is text with a record on each line, and single quotes for double ones. OpenCode's
 * lines start with the name of their table.
 */
#pragma once

#include "support/dw-test-quoted.h"
#include "support/dw-test.h"

G_BEGIN_DECLS

/* Ends in NULL. */
extern const char *const dw_test_session_agents[];

/* The verified one, which the sessions name as their writer. */
const char *dw_test_session_version (const char *agent);

/* Each turn has a prompt, a tool call with its result, and a reply. */
GString *dw_test_session_new (const char *agent, guint n_turns);

/* Replaces every occurrence, and fails if there is none. */
void dw_test_session_edit (GString *session, const char *from, const char *to);

/* Puts it in the store as session @number, last changed @age seconds ago. Gives its file's path in
 * the home. */
const char *dw_test_session_save (const char *agent, const GString *session, guint number,
                                  gint64 age);

/* A session that is not thin, edited unless @from is NULL, and saved. */
const char *dw_test_session_plant (const char *agent, guint number, gint64 age, const char *from,
                                   const char *to);

/* A program of the agent's name that prints @version, installed a year ago. */
void dw_test_session_install (const char *agent, const char *version);

/* The agent's member of "results" in an offline weekly check. */
DwJson *dw_test_check (const char *agent);

/* One @list of such a result's diff, as "KIND BUCKET KEY OBSERVED IMPACT; ...". */
char *dw_test_list_findings (const DwJson *result, const char *list);

/* Checks the agent, and fails unless its store is in place and has just these findings. */
void dw_test_assert_findings (const char *agent, const char *expected);

G_END_DECLS
