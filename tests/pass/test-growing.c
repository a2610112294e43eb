/* A log that is read as it grows ends up as one that is read whole, and no ordinary line makes its
 * reader start again. */
#include "base/dw-zstd.h"
#include "model/dw-packing.h"
#include "pass/dw-pass-private.h"
#include "support/dw-test.h"

#include <glib/gstdio.h>
#include <string.h>

/* The cuts at which a longer log is read are a sample. */
#define MAX_CUTS 60
#define CUTS_PER_COMPARISON 6

/* Fixtures with records that change the meaning of earlier ones. All others must never restart. */
static const struct
{
  const char *fixture;
  guint n_restarts;
} exceptions[] = {
  { "claude/branches", 2 },   /* Each repeated message. */
  { "claude/order", 12 },     /* While a result waits for its call, or a summary for its record. */
  { "codex/generations", 1 }, /* A reply of an unknown kind is held back. */
  { "grok/history", 3 },      /* The log has no events, so the history is read in its place. */
  { "vibe/unified", 3 },      /* One of the last entries is of an unknown kind. */

  /* These sidecars change with a renaming or not at all, and are read before the log. */
  { "claude/demo", 1 },
  { "claude/prompts", 1 },
  { "claude/subagents", 2 },
  { "qwen/subagents", 1 },
};

/* What the index would hold. */
typedef struct
{
  DwReading *reading;
  GPtrArray *events;
  gint64 first_offset; /* Of the records that the last pass saw in the log. */
  const char *path;
} Progress;

static void
progress_clear (Progress *self)
{
  g_clear_pointer (&self->reading, dw_reading_free);
  g_clear_pointer (&self->events, g_ptr_array_unref);
}

static void
append_cb (gpointer data, DwEventId id, gint64 time, DwPlace place, guint32 image_value)
{
  GPtrArray *events = ((Progress *) data)->events;
  DwEvent event = { .id = id, .time = time, .place = place, .image_value = image_value };

  g_assert_cmpuint (id, <=, events->len);
  g_ptr_array_set_size (events, (int) id);
  g_ptr_array_add (events, g_memdup2 (&event, sizeof event));
}

static void
update_cb (gpointer data, DwEventId id, DwEventKind kind, DwField field, const char *text,
           gsize length)
{
  DwEvent *event = ((Progress *) data)->events->pdata[id];

  g_free (event->fields[field]);
  event->fields[field] = length > 0 ? g_strndup (text, length) : NULL;
}

static void
record_cb (gpointer data, const DwRecord *record)
{
  Progress *self = data;

  if (record->place.offset >= 0 && g_strcmp0 (record->path, self->path) == 0)
    self->first_offset = MIN (self->first_offset, record->place.offset);
}

/* Resumes if @self has a reading. FALSE if it cannot. */
static gboolean
read_on (Progress *self, DwUnit *unit)
{
  DwSink sink = { append_cb, update_cb, self };
  DwObserver observer = { .record = record_cb, .data = self };
  DwPassOptions options = { &sink, &observer, 1 };
  g_autoptr (GError) error = NULL;
  DwReading *reading;

  if (self->reading == NULL)
    self->events = g_ptr_array_new_with_free_func ((GDestroyNotify) dw_event_free);
  else if ((options.checkpoint = self->reading->checkpoint) == NULL)
    return FALSE;

  self->first_offset = G_MAXINT64;
  reading = dw_pass_run (unit, &options, NULL, &error);
  if (reading == NULL)
    {
      g_assert_error (error, G_IO_ERROR, G_IO_ERROR_WRONG_ETAG);
      return FALSE;
    }

  g_clear_pointer (&self->reading, dw_reading_free);
  self->reading = reading;
  return TRUE;
}

static void
assert_same_events (const GPtrArray *actual, const GPtrArray *expected)
{
  g_assert_cmpuint (actual->len, ==, expected->len);
  for (guint i = 0; i < expected->len; i++)
    {
      const DwEvent *ours = actual->pdata[i];
      const DwEvent *theirs = expected->pdata[i];

      g_assert_cmpint (ours->time, ==, theirs->time);
      g_assert_cmpuint (ours->image_value, ==, theirs->image_value);
      g_assert_cmpmem (&ours->place, sizeof (DwPlace), &theirs->place, sizeof (DwPlace));
      for (DwField field = 0; field < DW_N_FIELDS; field++)
        g_assert_cmpstr (ours->fields[field], ==, theirs->fields[field]);
    }
}

static char *
dup_summary (const DwReading *reading)
{
  g_autoptr (JsonObject) summary = dw_session_to_json (reading->session);
  g_autofree char *json = dw_object_to_text (summary);
  GString *text = g_string_new (json);

  for (guint i = 0; i < reading->sources->len; i++)
    g_string_append_printf (text, "\n%s", ((DwSource *) reading->sources->pdata[i])->path);
  g_string_append_printf (text, "\n%u problems", reading->problems->len);
  return g_string_free (text, FALSE);
}

static GBytes *
pack_usage (const DwReading *reading)
{
  GString *packed = g_string_new (NULL);

  dw_usage_list_pack (packed, reading->usage);
  return g_string_free_to_bytes (packed);
}

static void
assert_same (const Progress *self, DwUnit *unit)
{
  g_autoptr (DwMemorySession) whole = dw_memory_session_new (unit, NULL, 0, NULL, NULL);
  const DwReading *ours = self->reading;
  const DwReading *theirs = whole->reading;
  g_autofree char *our_summary = dup_summary (ours);
  g_autofree char *their_summary = dup_summary (theirs);
  g_autoptr (GBytes) our_usage = pack_usage (ours);
  g_autoptr (GBytes) their_usage = pack_usage (theirs);
  g_autoptr (GBytes) our_fingerprint = dw_fingerprint_save (ours->fingerprint);
  g_autoptr (GBytes) their_fingerprint = dw_fingerprint_save (theirs->fingerprint);

  assert_same_events (self->events, whole->events);
  g_assert_cmpmem (ours->outline->data, ours->outline->len * sizeof (DwOutlineItem),
                   theirs->outline->data, theirs->outline->len * sizeof (DwOutlineItem));
  g_assert_cmpstr (our_summary, ==, their_summary);
  g_assert_true (g_bytes_equal (our_usage, their_usage));
  g_assert_true (g_bytes_equal (our_fingerprint, their_fingerprint));
}

/* Whether it resumed, and read nothing of the log before @offset. */
static gboolean
refresh (Progress *self, DwUnit *unit, gint64 offset)
{
  gboolean had_reading = self->reading != NULL;

  if (read_on (self, unit))
    return !had_reading || self->first_offset >= offset;

  progress_clear (self);
  g_assert_true (read_on (self, unit));
  return FALSE;
}

/* The unit's file of lines from which the latest event comes, or NULL. */
static char *
find_log (const DwMemorySession *loaded)
{
  for (guint i = loaded->events->len; i-- > 0;)
    for (guint j = 0; j < loaded->unit->files->len; j++)
      {
        const DwEvent *event = loaded->events->pdata[i];
        const DwSource *source = loaded->reading->sources->pdata[event->place.source];
        const DwFile *file = loaded->unit->files->pdata[j];

        if (file->layout->format == DW_FORMAT_LINES && g_str_equal (file->path, source->path))
          return g_build_filename (loaded->unit->root, file->path, NULL);
      }
  return NULL;
}

static const char *
skip_home (const char *path)
{
  return path + strlen (g_get_home_dir ()) + 1;
}

/* Most agents rewrite their sidecars as the log grows. */
static gboolean
touch_sidecars (const DwMemorySession *loaded)
{
  gboolean has_any = FALSE;

  for (guint i = 0; i < loaded->reading->sources->len; i++)
    {
      const DwSource *source = loaded->reading->sources->pdata[i];
      g_autofree char *path = g_build_filename (loaded->unit->root, source->path, NULL);

      if (source->stamp.size == 0 ||
          (source->format != DW_FORMAT_DOCUMENT && !g_str_has_suffix (path, ".yaml")))
        continue;
      dw_test_append (skip_home (path), "\n");
      has_any = TRUE;
    }
  return has_any;
}

static char *
read_log (const char *path)
{
  g_autofree char *stored = NULL;
  gsize size;

  g_assert_true (g_file_get_contents (path, &stored, &size, NULL));
  if (!dw_zstd_is_named (path))
    return g_steal_pointer (&stored);
  return g_bytes_unref_to_data (dw_zstd_decompress (stored, size, G_MAXSIZE, NULL), &size);
}

/* A compressed log grows by a frame. */
static void
append_to_log (const char *path, const char *text)
{
  g_autoptr (GBytes) added = dw_zstd_is_named (path) ? dw_zstd_compress (text, strlen (text), 1)
                                                     : g_bytes_new (text, strlen (text));
  FILE *file = g_fopen (path, "ab");
  gsize size;
  const char *data = g_bytes_get_data (added, &size);

  g_assert_nonnull (file);
  g_assert_true (size == 0 || fwrite (data, size, 1, file) == 1);
  g_assert_cmpint (fclose (file), ==, 0);
}

/* Writes the log again, and cuts it at line ends and, unless it is compressed, inside lines. Gives
 * the number of restarts. */
static guint
grow (const DwMemorySession *loaded, const char *path)
{
  g_autoptr (GRand) random = g_rand_new_with_seed (1);
  g_autofree char *text = read_log (path);
  g_auto (GStrv) lines = g_strsplit (text, "\n", -1);
  int n_lines = (int) g_strv_length (lines);
  Progress progress = { .path = path };
  gsize written = 0;
  gsize last_start = 0;
  guint n_restarts = 0;

  dw_test_write (skip_home (path), "");
  for (gsize i = 0, start = 0; lines[i] != NULL; start += strlen (lines[i++]) + 1)
    {
      gsize length = strlen (lines[i]);
      gsize ends[] = { dw_zstd_is_named (path) ? length : length / 2, length, length + 1,
                       length + 1 };
      gsize end =
          lines[i + 1] != NULL ? start + ends[g_rand_int_range (random, 0, 4)] : start + length;
      g_autofree char *added = NULL;

      if (lines[i + 1] != NULL && g_rand_int_range (random, 0, n_lines) >= MAX_CUTS)
        continue;

      added = g_strndup (text + written, end - written);
      append_to_log (path, added);
      if (!refresh (&progress, loaded->unit, (gint64) last_start))
        {
          g_test_message ("Restarted at %s:%u", skip_home (path), (guint) i + 1);
          n_restarts++;
        }
      else if (g_rand_int_range (random, 0, CUTS_PER_COMPARISON) == 0)
        assert_same (&progress, loaded->unit);
      written = end;
      last_start = start;
    }

  if (touch_sidecars (loaded) && !refresh (&progress, loaded->unit, (gint64) last_start))
    {
      g_test_message ("Restarted for a sidecar of %s", skip_home (path));
      n_restarts++;
    }
  assert_same (&progress, loaded->unit);
  progress_clear (&progress);
  return n_restarts;
}

static char *
dup_members (GPtrArray *members)
{
  g_autoptr (GHashTable) lines = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL);
  g_auto (GStrv) sorted = NULL;

  g_assert_nonnull (members);
  for (guint i = 0; i < members->len; i++)
    {
      const DwUnit *unit = members->pdata[i];

      g_hash_table_add (lines, g_strdup_printf ("%s %s %" G_GINT64_FORMAT, unit->member,
                                                unit->revision, unit->changed_at));
    }
  sorted = dw_text_dup_sorted_keys (lines);
  return g_strjoinv ("\n", sorted);
}

/* For a log that holds several sessions. dw_pass_list() fails if it cannot resume. */
static void
grow_listing (DwUnit *container, const char *path)
{
  g_autofree char *text = read_log (path);
  g_auto (GStrv) lines = g_strsplit (text, "\n", -1);
  DwEarlierListing earlier = { NULL };

  dw_test_write (skip_home (path), "");
  for (char **line = lines; *line != NULL; line++)
    {
      g_autoptr (GPtrArray) resumed = NULL;
      g_autoptr (GPtrArray) whole = NULL;
      g_autofree char *ours = NULL;
      g_autofree char *theirs = NULL;

      append_to_log (path, line > lines ? "\n" : "");
      append_to_log (path, *line);
      resumed = dw_pass_list (container, &earlier, NULL);
      whole = dw_pass_list (container, NULL, NULL);
      ours = dup_members (resumed);
      theirs = dup_members (whole);
      g_assert_cmpstr (ours, ==, theirs);
      g_assert_nonnull (earlier.checkpoint);
    }
  g_bytes_unref (earlier.checkpoint);
}

static GPtrArray *
load_fixture (DwContext *context, const char *fixture)
{
  g_autofree char *key = g_path_get_dirname (fixture);

  dw_test_use_fixture (fixture);
  return dw_memory_sessions_load (dw_context_find_agent (context, key), context->homes->pdata[0],
                                  NULL, 0, NULL);
}

static void
test_growing (gconstpointer fixture)
{
  g_autoptr (DwContext) context = dw_test_new_context ();
  g_autoptr (GPtrArray) all = load_fixture (context, fixture);
  guint n_restarts = 0;
  guint n_expected = 0;

  for (guint i = 0; i < all->len; i++)
    {
      const DwMemorySession *loaded = all->pdata[i];
      g_autofree char *path = find_log (loaded);

      n_restarts += path != NULL ? grow (loaded, path) : 0;
      if (path != NULL && loaded->unit->member != NULL)
        grow_listing (loaded->unit, path);
    }

  for (gsize i = 0; i < G_N_ELEMENTS (exceptions); i++)
    if (g_str_equal (exceptions[i].fixture, fixture))
      n_expected = exceptions[i].n_restarts;
  g_assert_cmpuint (n_restarts, ==, n_expected);
}

#define COMPRESSED_LOG ".dsh/sessions/--work-tides--/d1/session.v4.jsonl.zstd"

static guint
count_unreadable (Progress *progress, DwUnit *unit, const char *stored, gsize size)
{
  g_assert_true (g_file_set_contents (progress->path, stored, (gssize) size, NULL));
  g_assert_true (refresh (progress, unit, 0));
  assert_same (progress, unit);
  return progress->reading->session->n_unreadable;
}

/* The last frame may be still being written. If it is the only one, the file is damaged. */
static void
test_torn_frame (void)
{
  g_autoptr (DwContext) context = dw_test_new_context ();
  g_autoptr (GPtrArray) all = load_fixture (context, "dsh/format-4");
  Progress progress = { .path = dw_test_path (COMPRESSED_LOG) };
  g_autofree char *text = read_log (progress.path);
  char *second = strchr (text, '\n') + 1;
  g_autofree char *first = g_strndup (text, (gsize) (second - text));
  g_autofree char *stored = NULL;
  const DwMemorySession *loaded = NULL;
  gsize size;

  for (guint i = 0; i < all->len; i++)
    if (g_str_has_suffix (((DwMemorySession *) all->pdata[i])->unit->key, "d1"))
      loaded = all->pdata[i];
  g_assert_nonnull (loaded);

  dw_test_write (COMPRESSED_LOG, "");
  append_to_log (progress.path, first);
  append_to_log (progress.path, second);
  g_assert_true (g_file_get_contents (progress.path, &stored, &size, NULL));

  g_assert_cmpuint (count_unreadable (&progress, loaded->unit, stored, size - 20), ==, 0);
  g_assert_cmpuint (count_unreadable (&progress, loaded->unit, stored, size - 10), ==, 0);
  g_assert_cmpuint (count_unreadable (&progress, loaded->unit, stored, size), ==, 0);
  g_assert_cmpuint (progress.events->len, ==, loaded->events->len);
  progress_clear (&progress);

  g_assert_cmpuint (count_unreadable (&progress, loaded->unit, stored, 20), ==, 1);
  progress_clear (&progress);
}

int
main (int argc, char **argv)
{
  dw_test_init (&argc, &argv);
  dw_test_add_for_each_fixture ("/growing", test_growing);
  dw_test_add ("/growing/torn-frame", test_torn_frame);
  return g_test_run ();
}
