/* A session that is read line by line as it grows ends up as one that is read whole, and no
 * ordinary line makes its reader start again. */
#include "pass/dw-memory-session.h"
#include "support/dw-test.h"

#include <string.h>

typedef struct
{
  const char *fixture;
  guint n_restarts; /* For lines that change the meaning of earlier ones. */
} Case;

typedef struct
{
  DwReading *reading;
  GHashTable *fields; /* By event and field. */
  GHashTable *usage;  /* DwUsage by key. */
  guint n_records;
} Progress;

static const Case cases[] = {
  { "claude/branches", 2 }, /* Each repeated message. */
  { "claude/demo", 0 },     { "claude/forks", 0 },     { "claude/generations", 0 },
  { "claude/prompts", 0 },  { "claude/subagents", 0 }, { "claude/tools", 0 },
  { "claude/frames", 0 },   { "claude/messages", 0 },  { "claude/queue", 0 },
  { "claude/order", 12 },  /* While a result waits for its call, or a summary for its record. */
  { "codex/branches", 2 }, /* Each compaction turns a reply into its summary. */
  { "codex/demo", 0 },      { "codex/forks", 0 },      { "codex/generations", 1 }, /* A rollback. */
  { "codex/prompts", 0 },   { "codex/scripts", 0 },    { "codex/subagents", 0 },
  { "codex/commands", 2 }, /* A receipt with no call, and a reply cut off. */
  { "codex/envelopes", 0 }, { "codex/outputs", 0 },
};

static gpointer
get_field_key (DwEventId event, DwField field)
{
  return GUINT_TO_POINTER (event * DW_N_FIELDS + field);
}

static void
append_cb (gpointer data, DwEventId event, gint64 time, DwPlace place, guint32 image_value)
{
}

static void
update_cb (gpointer data, DwEventId event, DwEventKind kind, DwField field, const char *text,
           gsize length)
{
  g_hash_table_insert (((Progress *) data)->fields, get_field_key (event, field),
                       length > 0 ? g_strndup (text, length) : NULL);
}

static void
record_cb (gpointer data, const DwRecord *record)
{
  ((Progress *) data)->n_records++;
}

static void
forget (Progress *progress)
{
  g_clear_pointer (&progress->reading, dw_reading_free);
  g_hash_table_remove_all (progress->fields);
  g_hash_table_remove_all (progress->usage);
}

/* FALSE if the reader cannot go on from the last reading. */
static gboolean
read_on (Progress *progress, DwUnit *unit)
{
  DwSink sink = { append_cb, update_cb, progress };
  DwObserver observer = { .record = record_cb, .data = progress };
  DwPassOptions options = { &sink, &observer, 1,
                            progress->reading != NULL ? progress->reading->checkpoint : NULL };
  DwReading *reading;

  if (progress->reading != NULL && progress->reading->checkpoint == NULL)
    return FALSE;

  progress->n_records = 0;
  reading = dw_pass_run (unit, &options, NULL, NULL);
  if (reading == NULL)
    return FALSE;

  for (guint i = 0; i < reading->usage->len; i++)
    {
      DwUsage *usage = g_memdup2 (&g_array_index (reading->usage, DwUsage, i), sizeof (DwUsage));

      g_hash_table_replace (progress->usage, &usage->key, usage);
    }
  g_clear_pointer (&progress->reading, dw_reading_free);
  progress->reading = reading;
  return TRUE;
}

/* Usage is compared apart, because a reading that went on has only the new part of it. */
static char *
dup_summary (DwSession *session)
{
  g_autoptr (JsonObject) summary = dw_session_to_json (session);

  json_object_remove_member (summary, "tokens");
  json_object_remove_member (summary, "cost_usd");
  return dw_object_to_text (summary);
}

static void
assert_same (const Progress *progress, DwUnit *unit)
{
  DwMemorySession *whole = dw_memory_session_new (unit, NULL, 0, NULL, NULL);
  const GArray *outline = whole->reading->outline;
  g_autofree char *expected = dup_summary (whole->reading->session);
  g_autofree char *actual = dup_summary (progress->reading->session);

  g_assert_cmpstr (actual, ==, expected);
  g_assert_cmpmem (progress->reading->outline->data,
                   progress->reading->outline->len * sizeof (DwOutlineItem), outline->data,
                   outline->len * sizeof (DwOutlineItem));

  for (DwEventId event = 0; event < whole->events->len; event++)
    for (DwField field = 0; field < DW_N_FIELDS; field++)
      g_assert_cmpstr (g_hash_table_lookup (progress->fields, get_field_key (event, field)), ==,
                       ((DwEvent *) whole->events->pdata[event])->fields[field]);

  g_assert_cmpuint (g_hash_table_size (progress->usage), ==, whole->reading->usage->len);
  for (guint i = 0; i < whole->reading->usage->len; i++)
    {
      const DwUsage *usage = &g_array_index (whole->reading->usage, DwUsage, i);
      const DwUsage *found = g_hash_table_lookup (progress->usage, &usage->key);

      g_assert_nonnull (found);
      g_assert_cmpmem (&found->tokens, sizeof (DwTokens), &usage->tokens, sizeof (DwTokens));
      g_assert_cmpstr (found->model, ==, usage->model);
    }
  dw_memory_session_free (whole);
}

/* Writes the unit's newest file again, a line at a time. Gives the number of restarts. */
static guint
grow (DwUnit *unit)
{
  g_autoptr (GHashTable) fields = g_hash_table_new_full (NULL, NULL, NULL, g_free);
  g_autoptr (GHashTable) usage = g_hash_table_new_full (g_int64_hash, g_int64_equal, NULL, g_free);
  Progress progress = { NULL, fields, usage };
  const char *newest = NULL;
  g_autofree char *path = NULL;
  g_autofree char *text = NULL;
  const char *relative;
  guint n_restarts = 0;

  for (guint i = 0; i < unit->files->len; i++)
    if (((DwFile *) unit->files->pdata[i])->layout->role == DW_ROLE_SESSION)
      newest = ((DwFile *) unit->files->pdata[i])->path;
  if (g_str_has_suffix (newest, ".zst"))
    return 0;

  path = g_build_filename (unit->root, newest, NULL);
  relative = path + strlen (g_get_home_dir ()) + 1;
  g_assert_true (g_file_get_contents (path, &text, NULL, NULL));
  dw_test_write (relative, "");

  for (const char *at = text; *at != '\0'; at += strcspn (at, "\n") + 1)
    {
      g_autofree char *line = g_strndup (at, strcspn (at, "\n") + 1);

      dw_test_append (relative, line);
      if (!read_on (&progress, unit))
        {
          n_restarts++;
          forget (&progress);
          g_assert_true (read_on (&progress, unit));
        }
      else if (at != text)
        g_assert_cmpuint (progress.n_records, ==, 1);
    }

  assert_same (&progress, unit);
  forget (&progress);
  return n_restarts;
}

static void
test_growing (gconstpointer data)
{
  const Case *test = data;
  g_autofree char *key = g_path_get_dirname (test->fixture);
  g_autoptr (DwContext) context = dw_test_new_context ();
  g_autoptr (GPtrArray) all = NULL;
  guint n_restarts = 0;

  dw_test_use_fixture (test->fixture);
  all = dw_memory_sessions_load (dw_context_find_agent (context, key), context->homes->pdata[0],
                                 NULL, 0, NULL);
  g_assert_cmpuint (all->len, >, 0);
  for (guint i = 0; i < all->len; i++)
    n_restarts += grow (((DwMemorySession *) all->pdata[i])->unit);
  g_assert_cmpuint (n_restarts, ==, test->n_restarts);
}

int
main (int argc, char **argv)
{
  dw_test_init (&argc, &argv);
  for (guint i = 0; i < G_N_ELEMENTS (cases); i++)
    {
      g_autofree char *path = g_strconcat ("/growing/", cases[i].fixture, NULL);

      dw_test_add_data (path, &cases[i], test_growing);
    }
  return g_test_run ();
}
