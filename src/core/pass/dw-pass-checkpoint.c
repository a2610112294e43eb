/* A checkpoint: all that a pass needs to resume in a file that has grown. */
#include "pass/dw-pass-private.h"

#include <string.h>

#define BLOCK_SIZE ((gint64) 128 * 1024)

/* Results come soon after their calls; an older call makes the pass start again. */
#define RECENT_EVENTS 256

#define SOURCE_TYPE "(ayuu(xxxt)xu)"
#define SOURCE_FORMAT "(^ayuu(xxxt)xu)"

/* The hash of the file's first @end bytes. It goes on from the whole blocks of the call before, so
 * a pass that resumes and then saves a checkpoint reads the file once. */
static guint64
hash_start (DwPass *self, const char *path, gint64 end)
{
  g_autoptr (GInputStream) stream =
      dw_store_read (self->unit->store, path, self->hashed_size, NULL);
  g_autofree char *block = g_malloc (BLOCK_SIZE);

  for (;; self->hashed_size += BLOCK_SIZE)
    {
      gsize n_read = 0;
      guint64 hash;

      if (stream != NULL)
        g_input_stream_read_all (stream, block,
                                 (gsize) CLAMP (end - self->hashed_size, 0, BLOCK_SIZE), &n_read,
                                 NULL, NULL);
      hash = dw_hash_bulk (block, n_read, self->hash_of_blocks);
      if (n_read < BLOCK_SIZE)
        return hash;
      self->hash_of_blocks = hash;
    }
}

/* Covers all that was read of the growing file, and the stamps of the unit's others. */
static guint64
make_proof (DwPass *self)
{
  const DwSource *growing = self->reading->sources->pdata[self->growing_source];
  gint64 end = g_array_index (self->progress, DwProgress, self->growing_source).offset;
  guint64 proof = hash_start (self, growing->path, end);

  for (guint i = 0; i < self->unit->files->len; i++)
    {
      const DwFile *file = self->unit->files->pdata[i];

      proof = dw_hash (file->path, strlen (file->path), proof);
      if (!g_str_equal (file->path, growing->path))
        proof = dw_hash (&file->stamp, sizeof file->stamp, proof);
    }
  return proof;
}

static GVariant *
save_sources (DwPass *self)
{
  GVariantBuilder list = G_VARIANT_BUILDER_INIT (G_VARIANT_TYPE ("a" SOURCE_TYPE));

  for (guint i = 0; i < self->progress->len; i++)
    {
      const DwSource *source = self->reading->sources->pdata[i];
      const DwProgress *progress = &g_array_index (self->progress, DwProgress, i);

      g_variant_builder_add (&list, SOURCE_FORMAT, source->path, source->format, source->flags,
                             source->stamp.size, source->stamp.mtime_ns, source->stamp.ctime_ns,
                             source->stamp.inode, progress->offset, progress->newlines);
    }
  return g_variant_builder_end (&list);
}

static gboolean
load_source (DwPass *self, GVariant *saved)
{
  g_autofree char *path = NULL;
  DwProgress progress = { .was_read = TRUE };
  const DwSource *source;
  DwStamp stamp;
  guint32 format;
  guint32 flags;
  guint32 position;

  g_variant_get (saved, SOURCE_FORMAT, &path, &format, &flags, &stamp.size, &stamp.mtime_ns,
                 &stamp.ctime_ns, &stamp.inode, &progress.offset, &progress.newlines);
  progress.start_offset = progress.offset;
  progress.start_newlines = progress.newlines;

  position = dw_pass_use_source (self, path, format, flags);
  source = self->reading->sources->pdata[position];
  g_array_index (self->progress, DwProgress, position) = progress;

  if (position != self->growing_source)
    return dw_stamp_equal (&stamp, &source->stamp) || (flags & DW_OPEN_UNWATCHED) != 0;
  return source->stamp.inode == stamp.inode && source->stamp.size > stamp.size &&
         source->stamp.size >= progress.offset;
}

/* A session's strings may come from file names, so they are saved as bytes. */
static char **
session_string (DwSession *session, guint position)
{
  char **strings[] = { &session->id,        &session->title,       &session->cwd,
                       &session->branch,    &session->model,       &session->writer_version,
                       &session->parent_id, &session->forked_from, &session->path };

  return position < G_N_ELEMENTS (strings) ? strings[position] : NULL;
}

static GVariant *
save_session (DwSession *session)
{
  GVariantBuilder strings = G_VARIANT_BUILDER_INIT (G_VARIANT_TYPE ("aay"));
  char **string;

  for (guint i = 0; (string = session_string (session, i)) != NULL; i++)
    g_variant_builder_add (&strings, "^ay", *string != NULL ? *string : "");
  return g_variant_new ("(aayxxu)", &strings, session->started_at, session->updated_at,
                        session->n_unreadable);
}

static void
load_session (DwSession *session, GVariant *saved)
{
  g_autofree const char **strings = NULL;

  g_variant_get (saved, "(^a&ayxxu)", &strings, &session->started_at, &session->updated_at,
                 &session->n_unreadable);
  for (guint i = 0; strings[i] != NULL && session_string (session, i) != NULL; i++)
    dw_text_update (session_string (session, i), strings[i]);
}

static GVariant *
save_set (GHashTable *set)
{
  g_autofree gpointer *keys = g_hash_table_get_keys_as_array (set, NULL);

  return g_variant_new_bytestring_array ((const char *const *) keys, -1);
}

static void
load_set (GHashTable *set, GVariant *saved)
{
  g_autofree const char **keys = g_variant_get_bytestring_array (saved, NULL);

  for (const char **key = keys; *key != NULL; key++)
    g_hash_table_add (set, g_strdup (*key));
}

static GVariant *
save_events (DwPass *self)
{
  GVariantBuilder titles = G_VARIANT_BUILDER_INIT (G_VARIANT_TYPE ("a(uay)"));
  GVariantBuilder calls = G_VARIANT_BUILDER_INIT (G_VARIANT_TYPE ("a(uay)"));
  GArray *outline = self->reading->outline;
  GHashTableIter iter;
  gpointer call_id;
  gpointer event;

  for (guint i = 0; i < self->prompt_titles->len; i++)
    {
      const DwPromptTitle *title = &g_array_index (self->prompt_titles, DwPromptTitle, i);

      g_variant_builder_add (&titles, "(u^ay)", title->event, title->line);
    }

  g_hash_table_iter_init (&iter, self->calls);
  while (g_hash_table_iter_next (&iter, &call_id, &event))
    if (GPOINTER_TO_UINT (event) + RECENT_EVENTS >= outline->len)
      g_variant_builder_add (&calls, "(u^ay)", GPOINTER_TO_UINT (event), call_id);

  return g_variant_new ("(a(uay)a(uay)@aay@aay@ay)", &titles, &calls, save_set (self->tools),
                        save_set (self->edited_files),
                        g_variant_new_fixed_array (G_VARIANT_TYPE_BYTE, outline->data,
                                                   outline->len * sizeof (DwOutlineItem), 1));
}

static void
load_events (DwPass *self, GVariant *saved)
{
  g_autoptr (GVariantIter) titles = NULL;
  g_autoptr (GVariantIter) calls = NULL;
  g_autoptr (GVariant) tools = NULL;
  g_autoptr (GVariant) files = NULL;
  g_autoptr (GVariant) outline = NULL;
  DwEventId event;
  char *text;

  g_variant_get (saved, "(a(uay)a(uay)@aay@aay@ay)", &titles, &calls, &tools, &files, &outline);
  while (g_variant_iter_next (titles, "(u^ay)", &event, &text))
    g_array_append_val (self->prompt_titles, ((DwPromptTitle){ event, text }));
  while (g_variant_iter_next (calls, "(u^ay)", &event, &text))
    g_hash_table_replace (self->calls, text, GUINT_TO_POINTER (event));

  load_set (self->tools, tools);
  load_set (self->edited_files, files);
  g_array_append_vals (self->reading->outline, g_variant_get_data (outline),
                       (guint) (g_variant_get_size (outline) / sizeof (DwOutlineItem)));
}

static GVariant *
save_problems (GPtrArray *problems)
{
  GVariantBuilder list = G_VARIANT_BUILDER_INIT (G_VARIANT_TYPE ("a(ayus)"));

  for (guint i = 0; i < problems->len; i++)
    {
      const DwProblem *problem = problems->pdata[i];

      g_variant_builder_add (&list, "(^ayus)", problem->path, problem->line, problem->message);
    }
  return g_variant_builder_end (&list);
}

static void
load_problems (DwPass *self, GVariantIter *problems)
{
  const char *path;
  const char *message;
  guint32 line;

  while (g_variant_iter_next (problems, "(^&ayu&s)", &path, &line, &message))
    dw_pass_keep_problem (self, path, line, message);
}

#define POSITION_TYPE "(xmsbxxmsxt)"
#define CHECKPOINT_TYPE "(uta" SOURCE_TYPE POSITION_TYPE "vva(ayus)vv)"

static void
load_position (DwPass *self, GVariant *saved)
{
  const char *model;
  const char *last_model;

  g_variant_get (saved, "(xm&sbxxm&sxt)", &self->time, &model, &self->is_inherited,
                 &self->first_time, &self->last_time, &last_model, &self->n_unplaced,
                 &self->n_unkeyed);
  self->model = g_intern_string (model);
  self->last_model = g_intern_string (last_model);
}

GBytes *
dw_pass_save_checkpoint (DwPass *self)
{
  GPtrArray *sources = self->reading->sources;
  g_autoptr (GVariant) checkpoint = NULL;

  /* A total is spread anew whenever a reply is added. */
  if (self->state == NULL || self->is_cut_short || self->is_discarded ||
      (self->unread_title != NULL && self->prompt_titles->len == 0) ||
      g_hash_table_size (self->spans) > 0 || self->growing_source >= sources->len ||
      g_str_has_suffix (((DwSource *) sources->pdata[self->growing_source])->path, ".zst"))
    return NULL;

  checkpoint = g_variant_ref_sink (g_variant_new (
      "(ut@*@*vv@*vv)", self->growing_source, make_proof (self), save_sources (self),
      g_variant_new (POSITION_TYPE, self->time, self->model, self->is_inherited, self->first_time,
                     self->last_time, self->last_model, self->n_unplaced, self->n_unkeyed),
      save_session (self->reading->session), save_events (self),
      save_problems (self->reading->problems), dw_unread_texts_save (self->unread), self->state));
  return g_variant_get_data_as_bytes (checkpoint);
}

gboolean
dw_pass_load_checkpoint (DwPass *self, GBytes *bytes)
{
  g_autoptr (GVariant) checkpoint = g_variant_ref_sink (
      g_variant_new_from_bytes (G_VARIANT_TYPE (CHECKPOINT_TYPE), bytes, FALSE));
  g_autoptr (GVariant) sources = NULL;
  g_autoptr (GVariant) position = NULL;
  g_autoptr (GVariant) session = NULL;
  g_autoptr (GVariant) events = NULL;
  g_autoptr (GVariant) unread = NULL;
  g_autoptr (GVariantIter) problems = NULL;
  guint64 proof;

  g_variant_get (checkpoint, "(ut@*@*vva(ayus)vv)", &self->growing_source, &proof, &sources,
                 &position, &session, &events, &problems, &unread, &self->earlier_state);

  for (gsize i = 0; i < g_variant_n_children (sources); i++)
    {
      g_autoptr (GVariant) source = g_variant_get_child_value (sources, i);

      if (!load_source (self, source))
        return FALSE;
    }
  if (self->growing_source >= self->progress->len || make_proof (self) != proof)
    return FALSE;

  load_position (self, position);
  load_session (self->reading->session, session);
  load_events (self, events);
  load_problems (self, problems);
  dw_unread_texts_load (self->unread, unread);
  return TRUE;
}
