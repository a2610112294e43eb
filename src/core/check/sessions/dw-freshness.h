/* Whether a sample is recent enough to be evidence about the installed build. */
#pragma once

#include "check/dw-verdict.h"
#include "check/versions/dw-installed.h"

G_BEGIN_DECLS

typedef struct
{
  gint64 sample_time;         /* DW_TIME_UNKNOWN with no sample. */
  const char *writer_version; /* The highest in the sample, or NULL. */
  gboolean force_fresh;
  gint64 window; /* How old a sample may be, in milliseconds. */
} DwFreshnessInput;

typedef struct
{
  gint64 sample_time;
  char *writer_version;
  char *program_path; /* NULL if the program was not found. */
  gint64 program_time;
  gint64 window_seconds;
  DwAnswer is_older_than_program;
  DwAnswer is_older_than_window;
  gboolean is_stale; /* Either is so. */
  DwStaleReason reason;
} DwFreshness;

DwFreshness *dw_freshness_new (const DwInstalled *installed, const DwFreshnessInput *input);
void dw_freshness_free (DwFreshness *self);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (DwFreshness, dw_freshness_free)

G_END_DECLS
