/* Drives the whole window, on the test's home. */
#pragma once

#include "ui/support/dw-ui-test.h"
#include "window/dw-window.h"

G_BEGIN_DECLS

/* One at a time. With a @width of 0 it has the size that it remembers. */
DwWindow *dw_window_test_open (int width);
DwWindow *dw_window_test_open_context (DwContext *context, int width);

/* Fails if the window, or anything that holds its job runner, stays alive. */
void dw_window_test_close (void);

/* Waits until all that was asked for is done and drawn. */
void dw_window_test_settle (void);

void dw_window_test_resize (int width);
void dw_window_test_search (const char *text);

/* Runs the window's shortcut for @keys, as gtk_shortcut_trigger_parse_string() takes them. */
void dw_window_test_press (const char *keys);

/* Each gives NULL while that pane is not shown. */
GtkWidget *dw_window_test_get_list (void);
GtkWidget *dw_window_test_get_view (void);
GtkWidget *dw_window_test_get_sidebar (void);

/* Waits until the list has just these sessions, by id, in order and with spaces between. */
void dw_window_test_expect_list (const char *ids);

/* Waits until that session is the one being read. */
void dw_window_test_expect_session (const char *id);

/* A session of Pi in /work/@project below @home, with one prompt from @age_ms ago. Gives its path
 * in the test's home, as an interned string. */
const char *dw_window_test_add_session (const char *home, const char *id, const char *project,
                                        gint64 age_ms, const char *prompt);

/* Appends a prompt to such a session. The records' ids count from 1. */
void dw_window_test_add_prompt (const char *path, guint id, gint64 age_ms, const char *prompt);

/* Waits until config.json has @value, as JSON text, at the dotted @path. */
void dw_window_test_expect_setting (const char *path, const char *value);

G_END_DECLS
