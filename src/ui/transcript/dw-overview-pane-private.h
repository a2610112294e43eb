/* The parts of the overview in the session view. */
#pragma once

#include "jobs/dw-job-runner.h"

#include <adwaita.h>

G_BEGIN_DECLS

/* Lays out its two children, a transcript and its overview: side by side, or where that does not
 * fit, one at a time. Properties: "shows-overview", and "wants-overview", which is whether it shows
 * the overview unasked when it is wide. */
#define DW_TYPE_OVERVIEW_SPLIT (dw_overview_split_get_type ())
G_DECLARE_FINAL_TYPE (DwOverviewSplit, dw_overview_split, DW, OVERVIEW_SPLIT, GtkWidget)

/* Whether the overview is in the transcript's place. If so, the second hides it. */
gboolean dw_overview_split_is_covered (DwOverviewSplit *self);
void dw_overview_split_uncover (DwOverviewSplit *self);

/* What a session did. It loads only while it is on screen.
 * Properties: "runner", "session". Signal: "jump" (guint event). */
#define DW_TYPE_OVERVIEW_PANE (dw_overview_pane_get_type ())
G_DECLARE_FINAL_TYPE (DwOverviewPane, dw_overview_pane, DW, OVERVIEW_PANE, AdwBin)

gboolean dw_overview_pane_is_loading (DwOverviewPane *self);

/* Loads an overview on a worker; @callback finishes with dw_job_runner_run_finish(). */
void dw_overview_load_async (DwJobRunner *runner, DwSession *session,
                             const DwOverviewOptions *options, GCancellable *cancellable,
                             GAsyncReadyCallback callback, gpointer owner);

/* The pane's groups of rows: each DwTopic, and then these. */
enum
{
  DW_GROUP_FILES = DW_N_TOPICS,
  DW_GROUP_TODOS,
  DW_N_GROUPS,
};

/* One row of the pane, as plain text. */
typedef struct
{
  guint group;
  guint position;   /* In its group. */
  DwEventId event;  /* DW_EVENT_NONE if it leads nowhere. */
  gboolean is_more; /* It stands for the rest of its group. */
  char *heading;    /* For the first of a group, with the next. */
  char *count;
  char *text;
  char *detail;
  char *tooltip;
  char *added; /* For a file that has a diff, with the next. */
  char *removed;
  const char *icon;
  const char *icon_label;
  const char *css_class;
} DwOverviewLine;

/* DwOverviewLine. @limits has the most lines for each group. */
GPtrArray *dw_overview_list_lines (const DwOverview *overview, const guint *limits);

/* Equal for lines that look and act the same. */
char *dw_overview_line_dup_key (const DwOverviewLine *line);

/* A file's button activates "overview.review" with its position. */
GtkWidget *dw_overview_line_new_row (const DwOverviewLine *line);
GtkWidget *dw_overview_line_new_heading (const DwOverviewLine *line);

/* Each file's edits as one diff, in a window of its own. Signal: "jump" (guint event). */
#define DW_TYPE_REVIEW_PAGE (dw_review_page_get_type ())
G_DECLARE_FINAL_TYPE (DwReviewPage, dw_review_page, DW, REVIEW_PAGE, GtkBox)

/* Opens it on the file at @position of @overview. */
DwReviewPage *dw_review_page_show (GtkWidget *parent, DwJobRunner *runner,
                                   const DwOverview *overview, guint position);

G_END_DECLS
