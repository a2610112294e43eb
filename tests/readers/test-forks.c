/* Responses that lie in several files or records count once. What a fork copied counts in its
 * source while that is there, and in the fork once it is gone. */
#include "support/dw-test.h"

#include <glib/gstdio.h>

typedef struct
{
  const char *fixture;
  const char *fork;
  const char *source; /* The file with the source's responses. */
  const char *alone;  /* The fork's tokens beside its source, */
  const char *orphan; /* and without. */
} Case;

#define TOKENS(input, output) "{\"tokens\": {\"input\": " #input ", \"output\": " #output "}}"

static const Case cases[] = {
  { "pi/branches", "pi:01a1f000-0000-7000-8000-000000000002",
    ".pi/agent/sessions/--home-dev-work-tidetable--/"
    "2026-12-01T01-00-00-000Z_01a1f000-0000-7000-8000-000000000001.jsonl",
    TOKENS (7, 3), TOKENS (107, 23) },
  { "qwen/branches", "qwen:763bf1c7-a433-47c2-be43-f2470513ca73",
    ".qwen/projects/-home-dev-work-lighthouse/chats/2de78aa1-03ea-4840-b407-2ab1fbc58cbc.jsonl",
    TOKENS (400, 50), TOKENS (800, 100) },
  { "kimi/current", "kimi:session_fork",
    ".kimi-code/sessions/wd_tidepool_0123456789ab/session_a/agents/main/wire.jsonl", TOKENS (9, 4),
    TOKENS (19, 9) },
  { "grok/family", "grok:019fe000-0000-7000-8000-000000000003",
    ".grok/sessions/%2Fhome%2Fdev%2Fwork%2Ftidetable/019fe000-0000-7000-8000-000000000001/"
    "updates.jsonl",
    TOKENS (200, 20), TOKENS (300, 30) },
};

static void
assert_shows (const char *session, const char *expected)
{
  g_autoptr (DwTestRun) run = dw_test_run ("show", "--json", session, NULL);

  dw_test_assert_json (run->json, expected);
}

static void
test_fork (gconstpointer data)
{
  const Case *test = data;

  dw_test_use_fixture (test->fixture);
  assert_shows (test->fork, test->alone);
  g_assert_no_errno (g_remove (dw_test_path (test->source)));
  assert_shows (test->fork, test->orphan);
}

/* The telemetry of the reply and of the subagent repeats what their own records have. */
static void
test_overhead (void)
{
  g_autoptr (DwTestRun) run = NULL;

  dw_test_use_fixture ("qwen/side-calls");
  run = dw_test_run ("usage", "--json", NULL);
  dw_test_assert_json (dw_json_member (run->json, "total"), TOKENS (127, 15));
}

static void
test_resumed_without_header (void)
{
  g_autoptr (DwTestRun) run = NULL;

  dw_test_write (".gemini/tmp/tides/chats/session-2026-11-03T09-00-0a1b2c3d.jsonl",
                 "{\"sessionId\":\"0a1b2c3d-1\",\"startTime\":\"2026-11-03T09:00:00Z\"}\n"
                 "{\"id\":\"u1\",\"timestamp\":\"2026-11-03T09:00:01Z\",\"type\":\"user\","
                 "\"content\":\"List the tides\"}\n");
  dw_test_write (".gemini/tmp/tides/chats/session-2026-11-03T09-05-0a1b2c3d.jsonl",
                 "{\"id\":\"u2\",\"timestamp\":\"2026-11-03T09:05:01Z\",\"type\":\"user\","
                 "\"content\":\"And for May?\"}\n");
  run = dw_test_run ("list", "--json", NULL);
  dw_test_assert_json (run->json,
                       "[{\"id\": \"0a1b2c3d-1\", \"title\": \"List the tides\", \"prompts\": 2}]");
}

int
main (int argc, char **argv)
{
  dw_test_init (&argc, &argv);
  for (guint i = 0; i < G_N_ELEMENTS (cases); i++)
    {
      g_autofree char *path = g_strconcat ("/forks/", cases[i].fixture, NULL);

      dw_test_add_data (path, &cases[i], test_fork);
    }
  dw_test_add ("/forks/overhead", test_overhead);
  dw_test_add ("/forks/resumed-without-header", test_resumed_without_header);
  return g_test_run ();
}
