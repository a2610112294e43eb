/* A session view in a window of its own, on the test's home. */
#pragma once

#include "support/dw-test-chat.h"
#include "transcript/dw-session-view.h"
#include "ui/support/dw-ui-test.h"

G_BEGIN_DECLS

#define DW_TEST_MARKDOWN                                                                           \
  "## Result\n\nIt is **rounded** & <b>safe</b>: [docs](https://example.org/?a&b), "               \
  "[this](file:///etc/passwd), ![chart](https://example.org/c.png).\n\n"                           \
  "1. one\n2. two\n   - inner\n\n> quoted\n\n| Item | Price |\n|---|--:|\n| tea | 1.20 |\n\n"      \
  "```python\ndef total():\n    return 1\n```"

typedef struct
{
  DwJobRunner *runner;
  DwSessionView *view;
  GtkWindow *window;
} DwViewTest;

/* The session "pi:one", with its first prompt. The second adds a reply and a prompt for each turn.
 */
DwTestChat *dw_view_test_begin_chat (void);
DwTestChat *dw_view_test_write_turns (guint count);

/* "line 1;" and so on. */
char *dw_view_test_make_lines (guint count);

/* Indexes the home, and opens the session @name, as "agent:id". @target may be NULL. */
DwViewTest *dw_view_test_new (const char *name, int width, const DwTarget *target);

/* Fails unless the view and the job runner go with the window. */
void dw_view_test_free (DwViewTest *self);

/* Waits until no job runs and the screen is complete. */
void dw_view_test_settle (DwViewTest *self);

/* Each of these also settles. */
void dw_view_test_click (DwViewTest *self, const char *name);
void dw_view_test_act (DwViewTest *self, const char *action);
void dw_view_test_refresh (DwViewTest *self);

/* The transcript's label with @text in it, if that is within the visible part of the list. */
GtkWidget *dw_view_test_see (DwViewTest *self, const char *text);

#define dw_assert_sees(test, text) g_assert_nonnull (dw_view_test_see (test, text))
#define dw_assert_hides(test, text) g_assert_null (dw_view_test_see (test, text))

/* The attribute that styles the first @part of a label's text, or NULL. */
const PangoAttribute *dw_view_test_get_style (GtkWidget *label, const char *part,
                                              PangoAttrType type);

GtkAdjustment *dw_view_test_get_scrolling (DwViewTest *self);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (DwViewTest, dw_view_test_free)

G_END_DECLS
