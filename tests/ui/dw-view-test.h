/* A session view in a window of its own, on the test's home. */
#pragma once

#include "support/dw-test-chat.h"
#include "transcript/dw-session-view.h"
#include "ui/dw-ui-test.h"

G_BEGIN_DECLS

typedef struct
{
  DwService *service;
  DwSessionView *view;
  GtkWindow *window;
} DwViewTest;

/* Indexes the home, and opens the session @name, as "agent:id". @target may be NULL. */
DwViewTest *dw_view_test_new (const char *name, int width, const DwTarget *target);

/* Fails unless the view and the service go with the window. */
void dw_view_test_free (DwViewTest *self);

/* Waits until no job runs and the screen is complete. */
void dw_view_test_settle (DwViewTest *self);

/* Each of these also settles. */
void dw_view_test_click (DwViewTest *self, const char *name);
void dw_view_test_act (DwViewTest *self, const char *action);
void dw_view_test_refresh (DwViewTest *self);

/* The transcript's label with @text in it, if that is within the visible part of the list. */
GtkWidget *dw_view_test_see (DwViewTest *self, const char *text);

GtkAdjustment *dw_view_test_get_scrolling (DwViewTest *self);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (DwViewTest, dw_view_test_free)

G_END_DECLS
