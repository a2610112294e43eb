/* What the gates need to know of one session, from observing a pass over it. */
#pragma once

#include "pass/dw-pass.h"
#include "session-bench/dw-traits-private.h"

G_BEGIN_DECLS

/* dw-session-size.c measures a session as it is stored: its bytes, its content and its largest
 * bookkeeping record. */

typedef struct
{
  gint64 bytes;
  char *kind; /* NULL if there was no such record. */
} DwLargest;

typedef struct
{
  gint64 total_bytes;
  gint64 content_bytes;
  DwLargest bookkeeping;
  DwLargest unknown; /* Of a kind that no baseline has. */
  char *binary;      /* A file or column that is not text, or NULL. */
  gboolean is_compressed;
} DwSessionSize;

void dw_session_size_clear (DwSessionSize *self);

/* The bytes of every string under one of Session-Bench's content keys. */
gint64 dw_count_content (const DwJson *value);

typedef struct DwSizeMeter DwSizeMeter;

/* With @only_bytes, it fills in just the two sums. */
DwSizeMeter *dw_size_meter_new (const DwUnit *unit, const DwTraits *traits, gboolean only_bytes,
                                DwSessionSize *stored);
void dw_size_meter_free (DwSizeMeter *self);
DwObserver dw_size_meter_observe (DwSizeMeter *self);

/* After the pass. Rows are measured here, since records leave out columns and lose their sizes. */
gboolean dw_size_meter_finish (DwSizeMeter *self, const DwReading *reading, GError **error);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (DwSizeMeter, dw_size_meter_free)
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (DwSessionSize, dw_session_size_clear)

/* dw-naive-reader.c reads it the obvious way, and compares the messages with the real reader's. */

typedef struct
{
  gboolean is_judged; /* FALSE if no obvious way is declared. */
  guint n_repeated;
  guint n_abandoned;
  guint n_missed;
} DwNaiveResult;

/* Where a pass found one event, and its text. */
typedef struct
{
  DwPlace place;
  guint64 text; /* See dw_naive_reader_hash(). */
} DwTrace;

typedef struct DwNaiveReader DwNaiveReader;

DwNaiveReader *dw_naive_reader_new (const DwTraits *traits);
void dw_naive_reader_free (DwNaiveReader *self);
void dw_naive_reader_read (DwNaiveReader *self, const DwRecord *record);

/* @traces has a DwTrace for each DwOutlineItem of @outline. */
DwNaiveResult dw_naive_reader_compare (const DwNaiveReader *self, const GArray *outline,
                                       const GArray *traces);

/* Ignores white space at both ends. */
guint64 dw_naive_reader_hash (const char *text, gsize length);

/* Tells a record from every other of its pass. */
guint64 dw_place_get_key (DwPlace place);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (DwNaiveReader, dw_naive_reader_free)

/* dw-session-stats.c collects both, with the counts for the other gates. */

typedef struct
{
  guint count;
  guint total;
} DwRatio;

/* What cannot be read from a session's main file alone. */
typedef enum
{
  DW_LACKS_TITLE = 1 << 0,
  DW_LACKS_FOLDER = 1 << 1,
  DW_LACKS_MODEL = 1 << 2,
} DwLacks;

typedef struct
{
  DwSession *session; /* As the pass gave it. */
  const DwTraits *traits;
  DwSessionSize stored;
  gboolean has_reply;   /* In words, or by a call. */
  gboolean has_records; /* FALSE for a subagent within its parent's file. */

  DwRatio timed;      /* Of the prompts, replies and calls. */
  DwRatio attributed; /* Of the replies. */
  DwRatio answered;   /* Of the calls. */
  DwRatio readable;   /* Of the reasoning. */
  gboolean has_reasoning_tokens;
  gboolean has_cost;
  gboolean has_thread;
  gboolean is_split; /* Its conversation is in more than one file. */
  char *format_version;
  DwNaiveResult naive;
  DwLacks lacks;
} DwSessionStats;

/* Both block, and fail as dw_pass_run() does. @traits must outlive the result. */
DwSessionStats *dw_session_stats_new (DwUnit *unit, const DwTraits *traits,
                                      GCancellable *cancellable, GError **error);

/* Fills in only the sums of bytes, which is much quicker. */
gboolean dw_session_size_measure (DwUnit *unit, const DwTraits *traits, DwSessionSize *stored,
                                  GCancellable *cancellable, GError **error);

void dw_session_stats_free (DwSessionStats *self);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (DwSessionStats, dw_session_stats_free)

G_END_DECLS
