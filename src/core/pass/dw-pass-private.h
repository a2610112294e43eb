/* Shared by the files that make up a pass. */
#pragma once

#include "pass/dw-id-list.h"
#include "pass/dw-pass.h"

G_BEGIN_DECLS

/* Where a log ended. */
typedef struct
{
  gint64 offset;
  gint64 stored_offset; /* Differs in a compressed file, where it is -1 unless a frame ends here. */
  guint32 newlines;
} DwLogEnd;

/* The file of lines in which a pass can resume. */
typedef struct
{
  gboolean is_open;
  guint32 source;
  DwLogEnd end;       /* The checkpoint's, until it ends again. */
  gint64 hashed_size; /* How much of the stored file is in @hash_of_blocks. */
  guint64 hash_of_blocks;
  DwStateFunc keep_state;
  gpointer data;

  DwState loading; /* What is still to be loaded of the checkpoint. */
  guint n_earlier_sources;
  GString *snapshot; /* The start of the next checkpoint, or NULL. */

  /* Hashes of what the sink got after the end, in this pass and in the checkpoint's. */
  GHashTable *sent;
  GHashTable *sent_earlier;

  /* The number of events at those two ends. Any later ones are provisional. */
  DwEventId n_settled;
  DwEventId n_settled_earlier;
} DwLog;

typedef struct
{
  DwEventId event;
  char *line;
} DwPromptTitle;

typedef struct
{
  guint32 source;
  const char *stream; /* Interned. */
} DwChangingSource;

typedef struct DwUnreadTexts DwUnreadTexts;

/* The replies that a total stands for: those after @since, up to and including @until. */
typedef struct
{
  gint64 since;
  gint64 until;
} DwSpan;

struct DwPass
{
  DwUnit *unit;
  DwPassOptions options;
  GCancellable *cancellable;
  DwReading *reading;
  GError *failure; /* Once set, iterators end and the pass fails. */
  gboolean is_discarded;
  GPtrArray *members;
  GHashTable *earlier_revisions; /* Not owned; may be NULL. */

  GHashTable *source_positions; /* By path. */
  GHashTable *databases;        /* By path; NULL for one that failed. */
  DwLog log;
  GArray *changing;      /* DwChangingSource. */
  gboolean is_cut_short; /* A source failed, so no checkpoint is saved. */
  DwPlace place;
  gint64 n_unplaced; /* Records with no offset. */
  DwJsonParser *submitted_parser;
  GArray *submitted_values; /* That record, mapped. */
  GPtrArray *mappings;
  DwObserver fingerprinter;
  DwUnreadTexts *unread;

  gint64 time;
  const char *model;
  gboolean is_inherited;
  gint64 first_time;
  gint64 last_time;
  const char *last_model;
  GArray *prompt_titles;
  char *unread_title; /* For a session in which no prompt could be read. */
  DwIdList *calls;    /* Event ids by call id. */
  GPtrArray *stand_ins;
  GHashTable *tools;
  GHashTable *edited_files; /* "EVENT PATH": a call, or DW_EVENT_NONE, and a file that it edits. */
  DwJsonParser *input_parser;

  DwIdList *usage_positions; /* By key. */
  guint64 n_unkeyed;
  DwRateTier tier;
  GHashTable *spans;   /* DwSpan, by the key of a total. */
  GArray *reply_times; /* gint64. */
};

/* dw_pass_run() for a unit that has fragments. It holds their events in memory. */
DwReading *dw_pass_join (const DwUnit *unit, const DwPassOptions *options,
                         GCancellable *cancellable, GError **error);

/* Sets the session's numbers of events of each kind, and its ending, from the outline. */
void dw_reading_count_events (DwReading *self);

/* Takes the place of the reader for a unit that has only events. */
void dw_pass_read_stored_events (DwPass *self);

/* Runs DwReader.list. @earlier may be NULL. It fails like dw_pass_run() if it cannot resume. */
GPtrArray *dw_pass_list (DwUnit *container, DwEarlierListing *earlier, GError **error);

/* The position of @path among the reading's sources, where it is added if it is new. */
guint32 dw_pass_use_source (DwPass *self, const char *path, DwFormat format, DwOpenFlags flags);
void dw_pass_keep_problem (DwPass *self, const char *path, guint line, const char *message);

/* Shows the fingerprint the DW_OPEN_CHANGING sources, which a checkpoint must not include. */
void dw_pass_finish_sources (DwPass *self);

/* The two halves of dw_pass_add(): text as it is, and text in the user's role. */
DwEventId dw_pass_add_verbatim (DwPass *self, DwEventKind kind, const char *text);
DwEventId dw_pass_add_input (DwPass *self, const char *text);

/* Settles the session's title: the store's own, else one that a prompt offers. */
void dw_pass_choose_title (DwPass *self);

/* The event that is being added is part of a reply. */
void dw_pass_note_reply (DwPass *self);

/* Fills in what the events and usage say of the session. */
void dw_pass_sum_events (DwPass *self);
void dw_pass_sum_usage (DwPass *self);

/* Adds to the fingerprint what the reader yielded. */
void dw_pass_sum_yield (DwPass *self);

DwUnreadTexts *dw_unread_texts_new (void);
void dw_unread_texts_free (DwUnreadTexts *self);
void dw_unread_texts_keep (DwState *state, DwUnreadTexts *self);

/* Takes note of the unknown text in a record that the fingerprint has just seen. */
void dw_pass_collect_unread (DwPass *self, const DwRecord *record);

/* Adds the unread events that come before the record's string @text, which may be NULL. */
void dw_pass_add_unread_before (DwPass *self, const char *text);

/* Takes note of text that an event has, so that it is not added again as unread. */
void dw_pass_note_shown (DwPass *self, const char *text, gsize length);

/* FALSE if the next records may still add or retract one, which rules out a checkpoint. */
gboolean dw_pass_settle_unread (DwPass *self);

/* Adds the rest. */
void dw_pass_finish_unread (DwPass *self);

DwEventId dw_pass_add_unread (DwPass *self, DwEventKind kind, const char *text, const char *label,
                              DwPlace place, gint64 time);
void dw_pass_retract (DwPass *self, DwEventId event);

/* dw-excerpts.c */

/* A borrowed source was opened, or could not be read. For a database, @stream is the table. */
void dw_pass_note_borrowed_source (DwPass *self, guint32 source, const char *stream,
                                   gboolean has_failed);

/* One of its records was read, and can now be claimed. @row is NULL for a file's. */
void dw_pass_note_borrowed_record (DwPass *self, const DwRecord *read, sqlite3_stmt *row,
                                   gboolean is_claimed);

/* dw-pass-stand-ins.c */

GPtrArray *dw_stand_ins_new (void);
void dw_pass_note_stand_in (DwPass *self, const char *call_id, DwEventId event);

/* Keeps a copy for the call to come. FALSE unless @event is a stand-in that waits. */
gboolean dw_pass_note_stand_in_field (DwPass *self, DwEventId event, DwField field,
                                      const char *text);
void dw_pass_replace_stand_in (DwPass *self, const char *call_id, DwEventId call);

/* Undoes that when @call gets a result of its own: the earlier one only had the same id. */
void dw_pass_restore_stand_in (DwPass *self, DwEventId call, const char *output);

/* FALSE if records to come could still change one, so that there can be no checkpoint. */
gboolean dw_pass_settle_stand_ins (DwPass *self);
void dw_pass_finish_stand_ins (DwPass *self);

/* dw-pass-sink.c */

/* Also adds the event to the outline. */
void dw_pass_send_event (DwPass *self, DwOutlineItem item, gint64 time, DwPlace place,
                         guint32 image_value);
void dw_pass_send_field (DwPass *self, DwEventId event, DwEventKind kind, DwField field,
                         const char *text, gsize length);
void dw_pass_resume_sending (DwPass *self);
void dw_pass_finish_sending (DwPass *self);

/* dw-pass-checkpoint.c */

/* FALSE if the sources have changed in a way that needs a full read. */
gboolean dw_pass_check_checkpoint (DwPass *self);

/* Whether the pass resumes, and the reader is still doing what the checkpoint will replace. */
gboolean dw_pass_is_before_log (const DwPass *self);

/* Loads the checkpoint, if there is one. FALSE if the pass has failed. */
gboolean dw_pass_begin_log (DwPass *self, guint32 source, DwStateFunc keep_state, gpointer data);
void dw_pass_end_log (DwPass *self, DwLogEnd end);
GBytes *dw_pass_save_checkpoint (DwPass *self);

G_END_DECLS
