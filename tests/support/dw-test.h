/* What the tests share. */
#pragma once

#include "agents/dw-context.h"
#include "index/dw-index.h"
#include "pass/dw-memory-session.h"

#ifdef G_OS_WIN32
#include "support/dw-test-win32.h"
#endif

G_BEGIN_DECLS

#define DW_TEST_CONFIG ".config/driftwood/config.json"
#define DW_TEST_INDEX ".cache/driftwood/index.sqlite"

/* Ages are in seconds. */
#define DW_TEST_HOUR (G_GINT64_CONSTANT (60) * 60)
#define DW_TEST_DAY (24 * DW_TEST_HOUR)

/* In place of g_test_init(). The process keeps nothing of the user's environment but what a
 * display, a sanitizer or the test runner needs. */
void dw_test_init (int *argc, char ***argv);

/* Each test runs with a new, empty HOME, and a PATH of only that home's "bin" folder and the
 * system's. */
void dw_test_add (const char *path, GTestFunc func);
void dw_test_add_data (const char *path, gconstpointer data, GTestDataFunc func);

/* Any other system reports it as skipped. */
void dw_test_add_on_linux (const char *path, GTestFunc func);

/* On Windows, ends the running test as skipped. Elsewhere it does nothing. */
void dw_test_skip_on_windows (const char *reason);

/* Adds "@prefix/AGENT/CASE" for each fixture, with "AGENT/CASE" as its data. */
void dw_test_add_for_each_fixture (const char *prefix, GTestDataFunc func);

/* The same for those that have a file that fits @glob. */
void dw_test_add_for_fixtures_with (const char *glob, const char *prefix, GTestDataFunc func);

/* An absolute path in the test's home, or in the source tree. Valid until the test ends. */
const char *dw_test_path (const char *relative);
const char *dw_test_source_path (const char *relative);

/* Unpacks fixtures/@name, such as "pi/branches", into the home. */
void dw_test_use_fixture (const char *name);

/* These make folders as needed. A script goes in "bin", with its first line supplied. On Windows, a
 * script skips the test, unless all that it does is echo some words. */
void dw_test_write (const char *relative, const char *text);
void dw_test_append (const char *relative, const char *text);
void dw_test_write_script (const char *name, const char *shell_code);
void dw_test_write_with_mode (const char *relative, const char *text, int mode);
void dw_test_move (const char *from, const char *to);
void dw_test_run_sql (const char *relative, const char *sql);

void dw_test_set_age (const char *relative, gint64 age);

/* NULL if the file is absent. */
char *dw_test_read (const char *relative);

DwContext *dw_test_new_context (void);

/* Opened and refreshed. */
DwIndex *dw_test_new_index (void);

typedef struct
{
  int status;
  char *out;
  char *err;
  DwJson *json; /* Standard output, if that is JSON. */
} DwTestRun;

/* Runs the built `driftwood` in the home, with these arguments. */
DwTestRun *dw_test_run (const char *first, ...) G_GNUC_NULL_TERMINATED;
void dw_test_run_free (DwTestRun *self);

/* Fails, showing the output, unless it exited with @status. Gives @self. */
DwTestRun *dw_test_run_expect (DwTestRun *self, int status);

/* Fails unless @actual has all that the JSON text @expected has. Objects may have more members;
 * arrays must be equally long. */
void dw_test_assert_json (const DwJson *actual, const char *expected);

/* The session, with its "events". */
JsonObject *dw_test_session_to_json (const DwMemorySession *loaded);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (DwTestRun, dw_test_run_free)

G_END_DECLS
