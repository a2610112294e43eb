/* One pass over a unit: each record is parsed once, for the reader and for every observer. */
#pragma once

#include "fingerprint/dw-fingerprint.h"
#include "pass/dw-excerpts.h"
#include "pass/dw-reader.h"
#include "records/dw-record.h"

G_BEGIN_DECLS

/* Increase it when a change to shared code (pass/, records/, readers/common/) alters the output of
 * many readers: the index then rereads every session. For one agent, see DwReader.version. */
#define DW_PASS_VERSION 7

/* Receives events as they are read. Their kinds and flags are in the reading's outline. */
typedef struct
{
  /* After a checkpoint it may come again for an event, and then drops that and all later ones. */
  void (*append) (gpointer data, DwEventId event, gint64 time, DwPlace place, guint32 image_value);

  /* May come again for the same field, and then replaces it. */
  void (*update) (gpointer data, DwEventId event, DwEventKind kind, DwField field, const char *text,
                  gsize length);
  gpointer data;

  /* May be NULL. For a sink that keeps more of a call than its fields, when a pass resumes: the
   * events from @first on were provisional, and calls were among them. Each field of the calls that
   * are there now comes again, through @update if it has changed and else through @repeat. */
  void (*reopen) (gpointer data, DwEventId first);
  void (*repeat) (gpointer data, DwEventId event, DwEventKind kind, DwField field, const char *text,
                  gsize length);
} DwSink;

typedef struct
{
  char *path; /* Relative to the root; absolute in a joined unit. */
  DwFormat format;
  DwOpenFlags flags;
  DwStamp stamp; /* From before it was read; all zero if it was absent. */
} DwSource;

void dw_source_free (DwSource *self);

typedef struct
{
  char *agent;
  char *id;
  char *title;
  char *orchestrator;
} DwLabel;

/* What a pass found. */
typedef struct
{
  DwSession *session; /* Always there, but listed only if @is_listed. */
  gboolean is_listed;
  gboolean is_overhead;    /* It was discarded, but has used tokens, which count. */
  GArray *outline;         /* DwOutlineItem. */
  GArray *usage;           /* DwUsage. */
  GArray *limits;          /* DwLimit, the latest of each that this pass has read. */
  GPtrArray *sources;      /* DwSource; DwPlace.source counts in this. */
  GPtrArray *problems;     /* The first few DwProblem; the session has their number. */
  DwProblem *source_error; /* The first source that could not be opened or read, else NULL. */
  GPtrArray *labels;       /* DwLabel. */
  GBytes *checkpoint;      /* NULL unless a later pass can resume from here. */
  DwFingerprint *fingerprint;
} DwReading;

typedef struct
{
  const DwSink *sink; /* May be NULL. */
  const DwObserver *observers;
  guint n_observers;
  GBytes *checkpoint;           /* From an earlier reading, or NULL to read from the start. */
  const GPtrArray *mappings;    /* DwMapping to apply after the agent's own, or NULL. */
  gboolean needs_no_checkpoint; /* Making one reads the file a second time. */
  DwExcerpts *excerpts;         /* Only for dw_excerpts_new(). */
} DwPassOptions;

/* Blocks. Damage is no failure: it is in the reading. This fails when cancelled, with
 * G_IO_ERROR_BUSY for a database that stayed locked, and with G_IO_ERROR_WRONG_ETAG when it cannot
 * resume from the checkpoint; the caller must then discard what the sink and the observers got. */
DwReading *dw_pass_run (DwUnit *unit, const DwPassOptions *options, GCancellable *cancellable,
                        GError **error);

void dw_reading_free (DwReading *self);

/* A DwUnit for each session in @container. */
GPtrArray *dw_discover_members (DwUnit *container, GError **error);

/* What a listing of a container leaves for the next. */
typedef struct
{
  GHashTable *revisions; /* By member. */
  GBytes *checkpoint;    /* Owned, or NULL. The listing replaces it with its own. */
  gboolean needs_no_checkpoint;
} DwEarlierListing;

/* The same, for a caller that has listed it before. */
GPtrArray *dw_discover_members_again (DwUnit *container, DwEarlierListing *earlier, GError **error);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (DwReading, dw_reading_free)

G_END_DECLS
