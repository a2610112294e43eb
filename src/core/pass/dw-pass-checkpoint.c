/* A checkpoint: all that a pass needs to resume in a log that has grown.
 *
 * Its main part is a snapshot of the pass and the reader from the moment at which the log ended. A
 * pass that resumes loads it at the moment at which the reader opens the log. */
#include "model/dw-packing.h"
#include "pass/dw-pass-private.h"

#include <string.h>

#define BLOCK_SIZE ((gint64) 128 * 1024)

/* The proof that nothing has changed */

/* The hash of the log up to its end. It goes on from the whole blocks of the call before, so a
 * pass that resumes and then saves a checkpoint reads the file once. */
static guint64
hash_log (DwPass *self)
{
  DwLog *log = &self->log;
  const DwSource *source = self->reading->sources->pdata[log->source];
  g_autoptr (GInputStream) stream =
      dw_store_read_stored (self->unit->store, source->path, log->hashed_size, NULL);
  g_autofree char *block = g_malloc (BLOCK_SIZE);

  for (;; log->hashed_size += BLOCK_SIZE)
    {
      gsize n_read = 0;
      guint64 hash;

      if (stream != NULL)
        g_input_stream_read_all (
            stream, block, (gsize) CLAMP (log->end.stored_offset - log->hashed_size, 0, BLOCK_SIZE),
            &n_read, NULL, NULL);
      hash = dw_hash_bulk (block, n_read, log->hash_of_blocks);
      if (n_read < BLOCK_SIZE)
        return hash;
      log->hash_of_blocks = hash;
    }
}

static guint64
hash_paths (const DwUnit *unit)
{
  guint64 hash = 0;

  for (guint i = 0; i < unit->files->len; i++)
    {
      const DwFile *file = unit->files->pdata[i];

      hash = dw_hash (file->path, strlen (file->path), hash);
    }
  return hash;
}

/* Loading gives each source its earlier position. */
static void
keep_source (DwState *state, DwPass *self, guint position)
{
  GPtrArray *sources = self->reading->sources;
  DwSource saved = { 0 };
  const DwSource *source;

  if (!dw_state_is_loading (state))
    saved = *(DwSource *) sources->pdata[position];
  dw_state_text (state, &saved.path);
  DW_STATE_VALUE (state, saved.format);
  DW_STATE_VALUE (state, saved.flags);
  DW_STATE_VALUE (state, saved.stamp);
  if (!dw_state_is_loading (state))
    return;

  position = dw_pass_use_source (self, saved.path, saved.format, saved.flags);
  source = sources->pdata[position];
  if (position == self->log.source)
    state->has_failed |= source->stamp.size < self->log.end.stored_offset;
  else if ((saved.flags & (DW_OPEN_UNWATCHED | DW_OPEN_CHANGING)) == 0)
    state->has_failed |= !dw_stamp_equal (&saved.stamp, &source->stamp);
  g_free (saved.path);
}

static void
keep_sources (DwState *state, DwPass *self)
{
  DwLog *log = &self->log;
  guint n_sources;

  dw_state_require (state, hash_paths (self->unit));
  DW_STATE_VALUE (state, log->source);
  DW_STATE_VALUE (state, log->end.offset);
  DW_STATE_VALUE (state, log->end.stored_offset);
  DW_STATE_VALUE (state, log->end.newlines);
  n_sources = dw_state_count (state, self->reading->sources->len);
  for (guint i = 0; i < n_sources; i++)
    keep_source (state, self, i);
}

/* The snapshot */

static void
keep_session (DwState *state, DwSession *session)
{
  char **texts[] = { &session->id,        &session->title,       &session->cwd,
                     &session->branch,    &session->model,       &session->writer_version,
                     &session->parent_id, &session->forked_from, &session->resume_key,
                     &session->path };

  for (gsize i = 0; i < G_N_ELEMENTS (texts); i++)
    dw_state_text (state, texts[i]);
  DW_STATE_VALUE (state, session->started_at);
  DW_STATE_VALUE (state, session->updated_at);
  DW_STATE_VALUE (state, session->n_unreadable);
}

static void
keep_prompt_title (DwState *state, gpointer data)
{
  DwPromptTitle *title = data;

  DW_STATE_VALUE (state, title->event);
  dw_state_text (state, &title->line);
}

static void
keep_events (DwState *state, DwPass *self)
{
  DW_STATE_VALUE (state, self->place);
  DW_STATE_VALUE (state, self->n_unplaced);
  DW_STATE_VALUE (state, self->time);
  DW_STATE_VALUE (state, self->first_time);
  DW_STATE_VALUE (state, self->last_time);
  DW_STATE_VALUE (state, self->is_inherited);
  DW_STATE_VALUE (state, self->is_discarded);
  dw_state_interned (state, &self->model);
  dw_state_interned (state, &self->last_model);
  dw_state_text (state, &self->unread_title);
  dw_state_array (state, self->reading->outline, NULL);
  dw_state_array (state, self->prompt_titles, keep_prompt_title);
  dw_id_list_keep (state, self->calls);
  dw_state_set (state, self->tools, dw_state_text);
  dw_state_set (state, self->edited_files, dw_state_text);
}

static void
keep_key (DwState *state, gpointer address)
{
  dw_state_bytes (state, dw_state_ensure (address, sizeof (guint64)), sizeof (guint64));
}

static void
keep_span (DwState *state, gpointer address)
{
  dw_state_bytes (state, dw_state_ensure (address, sizeof (DwSpan)), sizeof (DwSpan));
}

static void
keep_usage (DwState *state, DwPass *self)
{
  GArray *all = self->reading->usage;
  guint count = dw_state_count (state, all->len);
  DwUsage previous = { 0 };

  g_array_set_size (all, count);
  for (guint i = 0; i < count; i++)
    {
      DwUsage *usage = &g_array_index (all, DwUsage, i);

      if (dw_state_is_loading (state))
        {
          dw_usage_unpack (&state->input, &previous);
          *usage = previous;
        }
      else
        dw_usage_pack (state->saved, usage, &previous);
      DW_STATE_VALUE (state, usage->is_global);
      DW_STATE_VALUE (state, usage->key);
    }

  if (dw_state_is_loading (state))
    {
      dw_id_list_clear (self->usage_positions);
      for (guint i = 0; i < count; i++)
        dw_id_list_add (self->usage_positions, g_array_index (all, DwUsage, i).key, i);
    }
  DW_STATE_VALUE (state, self->n_unkeyed);
  DW_STATE_VALUE (state, self->tier);
  dw_state_table (state, self->spans, keep_key, keep_span);
  dw_state_array (state, self->reply_times, NULL);
}

static void
keep_problems (DwState *state, GPtrArray *problems)
{
  guint count = dw_state_count (state, problems->len);

  g_ptr_array_set_size (problems, (int) count);
  for (guint i = 0; i < count; i++)
    {
      DwProblem *problem = dw_state_ensure (&problems->pdata[i], sizeof *problem);

      dw_state_text (state, &problem->path);
      DW_STATE_VALUE (state, problem->line);
      dw_state_text (state, &problem->message);
    }
}

static void
keep_fingerprint (DwState *state, DwPass *self)
{
  const DwAgent *agent = self->unit->agent;
  DwReading *reading = self->reading;
  g_autoptr (GByteArray) saved =
      dw_state_is_loading (state)
          ? g_byte_array_new ()
          : g_bytes_unref_to_array (dw_fingerprint_save (reading->fingerprint));
  g_autoptr (GBytes) bytes = NULL;
  DwFingerprint *loaded;

  g_byte_array_set_size (saved, dw_state_count (state, saved->len));
  dw_state_bytes (state, saved->data, saved->len);
  if (!dw_state_is_loading (state))
    return;

  bytes = g_bytes_new_static (saved->data, saved->len);
  loaded = dw_fingerprint_load (agent->spec->fingerprint, dw_baseline_get_built_in (agent->lineage),
                                bytes);
  state->has_failed |= loaded == NULL;
  if (loaded == NULL)
    return;

  dw_fingerprint_free (reading->fingerprint);
  reading->fingerprint = loaded;
  self->fingerprinter = dw_fingerprint_observe (loaded);
}

static void
keep_snapshot (DwState *state, DwPass *self)
{
  keep_session (state, self->reading->session);
  keep_events (state, self);
  keep_usage (state, self);
  keep_problems (state, self->reading->problems);
  if (self->reading->fingerprint != NULL)
    keep_fingerprint (state, self);
  dw_unread_texts_keep (state, self->unread);
  if (self->log.keep_state != NULL && !state->has_failed)
    self->log.keep_state (state, self->log.data);
}

/* The log's two ends */

gboolean
dw_pass_is_before_log (const DwPass *self)
{
  return self->options.checkpoint != NULL && !self->log.is_open;
}

gboolean
dw_pass_begin_log (DwPass *self, guint32 source, DwStateFunc keep_state, gpointer data)
{
  DwLog *log = &self->log;
  gboolean is_same = log->source == source;

  log->is_open = TRUE;
  log->source = source;
  log->keep_state = keep_state;
  log->data = data;
  if (self->options.checkpoint == NULL)
    return TRUE;

  if (is_same)
    {
      g_ptr_array_set_size (self->stand_ins, 0);
      keep_snapshot (&log->loading, self);
      dw_state_table (&log->loading, log->sent_earlier, NULL, NULL);
    }
  if (!is_same || self->is_cut_short || log->loading.has_failed ||
      dw_unpacker_has_more (&log->loading.input))
    dw_pass_restart (self);
  else
    dw_pass_resume_sending (self);
  return self->failure == NULL;
}

void
dw_pass_end_log (DwPass *self, DwLogEnd end)
{
  DwLog *log = &self->log;
  gboolean is_settled = dw_pass_settle_unread (self);
  DwState state = { 0 };

  is_settled &= dw_pass_settle_stand_ins (self);
  if (!is_settled || self->options.needs_no_checkpoint || self->is_cut_short ||
      self->reading->labels->len > 0 || end.stored_offset < 0)
    return;

  log->end = end;
  log->n_settled = dw_pass_get_next_event (self);
  state.saved = g_string_new (NULL);
  keep_sources (&state, self);
  dw_state_require (&state, hash_log (self));
  keep_snapshot (&state, self);
  if (state.has_failed)
    g_string_free (state.saved, TRUE);
  else
    log->snapshot = state.saved;
}

/* A checkpoint ends with its own hash, so that what is loaded can be trusted. */

GBytes *
dw_pass_save_checkpoint (DwPass *self)
{
  DwState state = { g_steal_pointer (&self->log.snapshot) };
  guint64 hash;

  if (state.saved == NULL)
    return NULL;

  dw_state_table (&state, self->log.sent, NULL, NULL);
  hash = dw_hash_bulk (state.saved->str, state.saved->len, 0);
  DW_STATE_VALUE (&state, hash);
  return g_string_free_to_bytes (state.saved);
}

gboolean
dw_pass_check_checkpoint (DwPass *self)
{
  DwState *state = &self->log.loading;
  gsize size = 0;
  const guint8 *data = g_bytes_get_data (self->options.checkpoint, &size);
  guint64 hash;

  if (size < sizeof hash)
    return FALSE;

  size -= sizeof hash;
  memcpy (&hash, data + size, sizeof hash);
  if (hash != dw_hash_bulk (data, size, 0))
    return FALSE;

  state->input = dw_unpacker_init (data, size);
  keep_sources (state, self);
  self->log.n_earlier_sources = self->reading->sources->len;
  if (!state->has_failed)
    dw_state_require (state, hash_log (self));
  return !state->has_failed;
}
