/* What a reader works with. It pulls records from its unit's sources, and tells the pass what they
 * mean. Events and usage take the place of the record that was read last, and the time, model and
 * inheritance that were set last.
 *
 * Text may be NULL anywhere, and must be valid UTF-8, as all strings from records are.
 */
#pragma once

#include "agents/dw-unit.h"
#include "base/dw-text.h"
#include "base/dw-time.h"
#include "model/dw-event.h"
#include "model/dw-session.h"
#include "pass/dw-state.h"

G_BEGIN_DECLS

/* Sources */

typedef struct DwRecordIter DwRecordIter;

typedef enum
{
  DW_OPEN_DEFAULT = 0,
  DW_OPEN_QUIET = 1 << 0,     /* Hidden from observers: another session's, or only a wrapper. */
  DW_OPEN_UNWATCHED = 1 << 1, /* A change to this file alone does not make the unit stale. */
  DW_OPEN_SHARED = 1 << 2, /* It lists many sessions. A kept copy gets only this one's entries. */

  /* The file or table has another session's records, such as a parent's. A kept copy gets only what
   * the reader claims with dw_pass_claim(), and has to read the same with that. */
  DW_OPEN_BORROWED = 1 << 3,
  DW_OPEN_CLAIMED = 1 << 4, /* Together with that: each record that is read is claimed whole. */

  /* A document that is needed before the log, but changes with it. The reader must wait until the
   * log has ended to put its values into the session, and use dw_state_require() for those on which
   * events depend. */
  DW_OPEN_CHANGING = 1 << 5,

  /* A log whose records edit what earlier ones said. The reader replays them, adds the events that
   * are unlikely to change again, and ends the log itself with dw_record_iter_end_log(). The rest
   * stays in its state. For an edit to what it has added, it calls dw_pass_restart(). */
  DW_OPEN_EDITS = 1 << 6,
} DwOpenFlags;

const DwUnit *dw_pass_get_unit (DwPass *self);

/* Each of these returns NULL for a source that is absent or a @file that is NULL, and reports any
 * other failure itself. A NULL iterator has no records. */
DwRecordIter *dw_pass_open (DwPass *self, const DwFile *file, DwOpenFlags flags);

/* Opens the session's log: the file of lines that grows. A later pass can then resume in it, and
 * gets only the new records. @keep_state lists what the reader carries from one record to the next,
 * or is NULL; see dw-state.h. For a second log, or a file of another format, it is dw_pass_open().
 *
 * - This call puts the session, the events and @data back as they were when the log last ended, in
 *   place of whatever the reader did before it. Sources that were opened before that end must not
 *   have changed, unless they are DW_OPEN_UNWATCHED or DW_OPEN_CHANGING.
 * - What the reader does after the end is done anew each time. That is the place for a sidecar that
 *   changes with the log, for totals, and for text that is still being collected. */
DwRecordIter *dw_pass_open_log (DwPass *self, const DwFile *file, DwOpenFlags flags,
                                DwStateFunc keep_state, gpointer data);

/* For a log that was opened with DW_OPEN_EDITS, once it has no more records. */
void dw_record_iter_end_log (DwRecordIter *self);

/* For a record that the reader's state cannot place. Iterators end, and the unit is read again from
 * its start. Does nothing when it already is. */
void dw_pass_restart (DwPass *self);

/* A file that discovery did not put in the unit. It is watched and kept with the session. @path is
 * relative to the root and cannot leave it. */
DwRecordIter *dw_pass_open_path (DwPass *self, const char *path, const char *stream,
                                 DwFormat format, DwOpenFlags flags);

/* The rows that the layout's "tables" gives this session, with ?1 bound to the unit's member. A
 * missing table is damage unless it is "optional". */
DwRecordIter *dw_pass_open_table (DwPass *self, const DwFile *file, const char *table,
                                  DwOpenFlags flags);

/* Any query over the layout's tables, with ?1 bound to @argument. Its rows are shaped and named
 * after @table. */
DwRecordIter *dw_pass_open_query (DwPass *self, const DwFile *file, const char *table,
                                  const char *sql, const char *argument, DwOpenFlags flags);
gboolean dw_pass_has_column (DwPass *self, const DwFile *file, const char *table,
                             const char *column);

/* The next good record, valid until the next call on this iterator. */
const DwJson *dw_record_iter_next (DwRecordIter *self);
const guint8 *dw_record_iter_get_column (DwRecordIter *self, const char *name, gsize *size);
void dw_record_iter_free (DwRecordIter *self);

/* The first record of an iterator, as a copy. Frees the iterator. */
DwJson *dw_record_iter_take_first (DwRecordIter *self);

/* Claims a part of the current record, or of an earlier one, if that is borrowed. @paths are dotted
 * and set apart by spaces, and a number in one picks an element; NULL means all. For a row they are
 * columns, which must include those that the query goes by. */
void dw_pass_claim (DwPass *self, const char *paths);
void dw_pass_claim_at (DwPass *self, DwPlace place, const char *paths);

/* The same for the current line, if only a part of one of its strings is needed: the copy gets
 * @json in its place. */
void dw_pass_claim_as (DwPass *self, const char *json);

/* dw_record_iter_take_first(), with a claim on that record. */
DwJson *dw_record_iter_claim_first (DwRecordIter *self, const char *paths);

/* A whole file, followed by a NUL that is not counted. If it is borrowed, a kept copy has in its
 * place the JSON that is claimed of the record that is submitted for it. */
GBytes *dw_pass_load (DwPass *self, const char *path, DwOpenFlags flags);

/* Makes a record of what the reader decoded itself. It is valid until the next one. */
const DwJson *dw_pass_submit (DwPass *self, const char *stream, const char *json, gssize length);

/* Sorted paths below the root; see dw-glob.h. */
GStrv dw_pass_find (DwPass *self, const char *glob);

/* Counts and names something in the current source that the reader could not decode. */
void dw_pass_report (DwPass *self, const char *stream, const char *message);

/* Makes an earlier record the current one again, for a reader that sorts or replays. */
DwPlace dw_pass_get_place (DwPass *self);
void dw_pass_set_place (DwPass *self, DwPlace place);

/* The session */

/* The reader fills this in. A unit whose session has no id, or no events, is not listed. */
DwSession *dw_pass_get_session (DwPass *self);

/* Leaves the session out, as for an agent's own warm-up runs. Its usage still counts. */
void dw_pass_discard (DwPass *self);

/* In DwReader.list, which can resume in a log too, and then adds its members after the log's end.
 * @revision is any text that changes with the member. */
void dw_pass_add_member (DwPass *self, const char *member, const char *revision, gint64 changed_at);

/* The same for a container that can only be read whole, which then need not be read again for each
 * session. The revision is a hash of @content. Unless the container is JSON, a kept copy holds
 * @content in its place, so that must read like a container with this one member. */
void dw_pass_add_member_content (DwPass *self, const char *member, const char *content, gsize size,
                                 gint64 changed_at);

/* That content, followed by a NUL that is not counted. NULL if the unit did not come straight from
 * a listing, as for a kept copy: the reader must then find the member itself. */
GBytes *dw_pass_get_member_content (DwPass *self);

/* In DwReader.list: the revision with which the index holds @member, or NULL. */
const char *dw_pass_get_earlier_revision (DwPass *self, const char *member);

/* In a unit of labels: gives a session of any agent a title, an orchestrator or both. */
void dw_pass_add_label (DwPass *self, const char *agent, const char *id, const char *title,
                        const char *orchestrator);

/* Events */

/* Set only what the store says of the events that follow: DW_TIME_UNKNOWN and NULL are answers.
 * A model that is known only for the whole session goes in the session. */
void dw_pass_set_time (DwPass *self, gint64 time);
void dw_pass_set_model (DwPass *self, const char *model);
void dw_pass_set_inherited (DwPass *self, gboolean inherited);

/* Blank text adds nothing and returns DW_EVENT_NONE, except for a compaction. Every function that
 * takes an event ignores that id.
 *
 * With DW_EVENT_USER, whatever has the form of a program's text (see dw-wrapper.h) is added as
 * context or a notice. The result is the prompt that remains, or DW_EVENT_NONE. */
DwEventId dw_pass_add (DwPass *self, DwEventKind kind, const char *text);

/* A prompt of which the store says that the person typed all of it, whatever its form. */
DwEventId dw_pass_add_typed (DwPass *self, const char *text);

/* Makes a prompt offer @text as the session's title in place of its own, as when it has a fixed
 * opening. With NULL it offers nothing. */
void dw_pass_set_prompt_title (DwPass *self, DwEventId event, const char *text);

/* For a value that the reader does not understand, of an agent with no baseline to say so. Its
 * texts become unread events named @label, unless other events show them. */
void dw_pass_offer_unread (DwPass *self, const DwJson *value, const char *label);

/* A notice that something failed. */
void dw_pass_add_error (DwPass *self, const char *text);

/* @data is a string of the current record, in base64 or as a data: URL. It may be NULL, as for an
 * image that is only named. */
DwEventId dw_pass_add_image (DwPass *self, const char *media_type, const DwJson *data,
                             const char *description);

/* An image whose data is in an earlier record. @value is dw_event_hash_image() of that data. */
DwEventId dw_pass_add_image_at (DwPass *self, const char *media_type, DwPlace place, guint32 value,
                                const char *description);

/* The pass derives the summary, and an edit's diff and file, from the arguments. Text that holds a
 * JSON object is taken as that object. */
DwEventId dw_pass_add_call (DwPass *self, const char *call_id, const char *name,
                            const DwJson *input);
DwEventId dw_pass_add_call_text (DwPass *self, const char *call_id, const char *name,
                                 const char *input);

/* Gives a result to the latest call with this id, and returns that call. If there is none, as after
 * a damaged line, a call named "tool" is added, so that the result is not lost. A call with that id
 * that is added soon afterwards takes the result over. */
DwEventId dw_pass_answer_call (DwPass *self, const char *call_id, const char *output,
                               gboolean is_error);

/* The same for an event that the reader already holds: a command, or a call that has no id.
 * DW_EVENT_NONE adds a call too, unless @output is blank. */
void dw_pass_answer_event (DwPass *self, DwEventId event, const char *output, gboolean is_error);

/* The latest call with this id. If there is none, the first returns DW_EVENT_NONE and the second
 * adds one named @name. */
DwEventId dw_pass_find_call (DwPass *self, const char *call_id);
DwEventId dw_pass_ensure_call (DwPass *self, const char *call_id, const char *name);

/* Replaces one field of an earlier event. */
void dw_pass_update (DwPass *self, DwEventId event, DwField field, const char *text);
void dw_pass_add_edited_file (DwPass *self, const char *path);

/* A file that @call edits, unless it fails, where its arguments do not tell. */
void dw_pass_add_call_file (DwPass *self, DwEventId call, const char *path);

/* The id that the next event will have. */
DwEventId dw_pass_get_next_event (DwPass *self);

/* Sets or clears flags on the events from @first up to, but not including, @end. */
void dw_pass_mark (DwPass *self, DwEventId first, DwEventId end, DwEventFlags flags, gboolean on);

/* Usage */

/* Counts one response, unless it is inherited. Responses are deduplicated by @key: the one with
 * more output counts, or the later if they tie. A NULL key is always a new response. */
void dw_pass_add_usage (DwPass *self, const char *key, const DwTokens *tokens, double cost);

/* The same, for a key that no other response anywhere has. If copies of the session repeat it, it
 * counts in only one of them. */
void dw_pass_add_global_usage (DwPass *self, const char *key, const DwTokens *tokens, double cost);

/* The same, for a format whose forks copy the keys. An inherited response is counted too, so that
 * the index has it if the fork's source is gone. */
void dw_pass_add_forkable_usage (DwPass *self, const char *key, const DwTokens *tokens,
                                 double cost);

/* Counts a call that the agent made for itself, such as for a title, and that it leaves out of the
 * session's own figures. Reports of usage have it, and the session's tokens do not. */
void dw_pass_add_overhead_usage (DwPass *self, const char *key, const DwTokens *tokens);

/* Counts a total that the store has in place of each response's usage. The pass spreads it evenly
 * over the replies after @since and up to @until, whenever those are added; DW_TIME_UNKNOWN is no
 * bound. With no such reply it lies at the current time. @key is global, or NULL. */
void dw_pass_add_total_usage (DwPass *self, const char *key, const DwTokens *tokens, double cost,
                              gint64 since, gint64 until);

/* For the usage that follows. */
void dw_pass_set_tier (DwPass *self, DwRateTier tier);

/* Notes the share of a subscription's limit that was used at the current time, unless the record is
 * inherited. @scope is the part of the plan that the limit covers, or NULL for all of it. */
void dw_pass_add_limit (DwPass *self, const char *scope, gint64 window_minutes, double used_percent,
                        gint64 resets_at);

/* Where a record has its token counts. Each path is dotted, may list alternatives as "a|b", and
 * may be NULL. */
typedef struct
{
  const char *usage; /* The object that holds all but the cost; NULL for the record itself. */
  const char *input;
  const char *output;
  const char *reasoning; /* Only if @output leaves it out. */
  const char *cache_read;
  const char *cache_write;
  const char *cache_write_1h; /* A part of @cache_write. */
  const char *tier;           /* This and the next hold a name for dw_rate_tier_from_name(). */
  const char *region;
  const char *cost; /* In dollars; a path from the record. */
  gboolean
      input_has_cache; /* The cache counts are subtracted from @input, if it is large enough. */
  gboolean has_global_keys; /* See dw_pass_add_global_usage(). */
  gboolean is_total;        /* Of the whole session; see dw_pass_add_total_usage(). */
} DwTokenPaths;

/* Counts the response in @record, unless it has neither tokens nor a cost, as when it failed at
 * once. Returns whether it had any. */
gboolean dw_pass_add_usage_from (DwPass *self, const char *key, const DwJson *record,
                                 const DwTokenPaths *paths);

/* For a reader that corrects or compares counts before it adds them. They are bounded, so that
 * sums cannot overflow. */
DwTokens dw_token_paths_read (const DwTokenPaths *self, const DwJson *record);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (DwRecordIter, dw_record_iter_free)

G_END_DECLS
