#pragma once

#include "index/dw-transcript.h"
#include "index/storage/dw-page.h"
#include "pass/dw-pass.h"

G_BEGIN_DECLS

struct DwTranscript
{
  DwIndex *index;
  DwSession *session;
  GArray *outline;
  char *root;
  GArray *sources; /* DwSource, with only their paths and formats. */
  gboolean is_pinned;
  DwPager pager;
  GQueue chunks; /* The DwChunk that were used last come first. */
};

/* For a page or chunk that is not there: the session was read anew, or else the index is damaged.
 */
void dw_transcript_fail_missing (DwTranscript *self);

G_END_DECLS
