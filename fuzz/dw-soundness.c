#include "dw-soundness.h"

#include "fingerprint/dw-fingerprint.h"
#include "pass/dw-memory-session.h"

#include <string.h>

static void
check_text (const char *text)
{
  g_assert_true (text == NULL || g_utf8_validate (text, -1, NULL));
}

static void
check_time (gint64 time)
{
  g_autofree char *text = dw_time_format (time);

  g_assert_true (time == DW_TIME_UNKNOWN || text != NULL);
}

static void
check_session (const DwSession *session)
{
  const char *texts[] = { session->id,        session->title,      session->cwd,
                          session->branch,    session->model,      session->writer_version,
                          session->parent_id, session->forked_from };

  for (gsize i = 0; i < G_N_ELEMENTS (texts); i++)
    check_text (texts[i]);
  for (GStrv path = session->edited_files; *path != NULL; path++)
    check_text (*path);

  check_time (session->started_at);
  check_time (session->updated_at);
  g_assert_cmpstr (session->id, !=, "");
  g_assert_cmpstr (session->id, !=, session->parent_id);
  g_assert_cmpint (session->started_at, <=, session->updated_at);
  g_assert_cmpint (MIN (session->tokens.input, session->tokens.output), >=, 0);
  g_assert_cmpint (MIN (session->tokens.cache_read, session->tokens.cache_write), >=, 0);
}

static void
check_event (const DwEvent *event, const DwReading *reading)
{
  for (int field = 0; field < DW_N_FIELDS; field++)
    check_text (event->fields[field]);
  check_time (event->time);
  g_assert_cmpuint (event->place.source, <, reading->sources->len);
}

/* Whatever could not be read is named, with its cause. */
static void
check_problems (const DwReading *reading)
{
  g_assert_true ((reading->session->n_unreadable > 0) == (reading->problems->len > 0));
  for (guint i = 0; i < reading->problems->len; i++)
    {
      const DwProblem *problem = reading->problems->pdata[i];

      g_assert_true (g_path_is_absolute (problem->path));
      g_assert_cmpstr (problem->message, !=, "");
    }
}

static JsonObject *
check_loaded (const DwMemorySession *loaded)
{
  JsonObject *session;
  JsonArray *events;

  check_session (loaded->reading->session);
  check_problems (loaded->reading);
  g_assert_cmpuint (loaded->events->len, ==, loaded->reading->session->n_events);

  session = dw_session_to_json (loaded->reading->session);
  events = dw_object_add_array (session, "events");
  for (guint i = 0; i < loaded->events->len; i++)
    {
      check_event (loaded->events->pdata[i], loaded->reading);
      json_array_add_object_element (events, dw_event_to_json (loaded->events->pdata[i]));
    }
  return session;
}

static void
check_fingerprint (const DwJson *rules, DwFingerprint *fingerprint)
{
  g_autoptr (GBytes) saved = dw_fingerprint_save (fingerprint);
  g_autoptr (DwFingerprint) loaded = dw_fingerprint_load (rules, NULL, saved);

  g_assert_nonnull (loaded);
  g_assert_cmpuint (dw_fingerprint_count_records (loaded), ==,
                    dw_fingerprint_count_records (fingerprint));
}

char *
dw_read_soundly (const DwSpecimen *specimen)
{
  const DwJson *rules = specimen->agent->spec->fingerprint;
  g_autoptr (DwFingerprint) fingerprint = dw_fingerprint_new (rules, NULL);
  DwObserver observer = dw_fingerprint_observe (fingerprint);
  g_autoptr (JsonArray) sessions = json_array_new ();
  g_autoptr (GError) error = NULL;
  g_autoptr (GPtrArray) all =
      dw_memory_sessions_load (specimen->agent, specimen->home, &observer, 1, &error);

  check_fingerprint (rules, fingerprint);
  if (all == NULL)
    {
      if (strstr (error->message, specimen->home->path) == NULL)
        g_error ("This error names no file: %s", error->message);
      return g_strdup (error->message);
    }

  for (guint i = 0; i < all->len; i++)
    json_array_add_object_element (sessions, check_loaded (all->pdata[i]));
  return dw_array_to_text (sessions);
}
