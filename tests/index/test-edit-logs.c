/* A log whose lines edit earlier ones is read on from where it was, while the edits are near its
 * end. It always ends up as a rebuilt one. */
#include "index/storage/dw-database-private.h"
#include "support/dw-test-history.h"
#include "support/dw-test-quoted.h"

#define VSCODE_LOG ".config/Code/User/globalStorage/emptyWindowChatSessions/v.jsonl"
#define VIBE_FOLDER ".vibe/logs/session/unified/u/"
#define VIBE_LOG VIBE_FOLDER "journal/1.jsonl"

#define N_TURNS 24

typedef struct
{
  const char *path;
  GRand *random;
  DwIndex *index;
  guint n_refreshes;
  guint n_restarts;
} Log;

static void
log_clear (Log *self)
{
  g_rand_free (self->random);
  dw_index_free (self->index);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (Log, log_clear)

/* Blank lines make it large enough to be worth resuming. */
static Log
log_init (const char *path, const char *first_lines)
{
  g_autofree char *padding = g_strnfill ((gsize) 1024 * 1024, '\n');

  dw_test_write_quoted (path, "%s%s\n", padding, first_lines);
  return (Log){ path, g_rand_new_with_seed (19), dw_test_new_index () };
}

/* Whether it resumed. */
static gboolean
refresh (Log *self)
{
  static const char sql[] = "SELECT reading_id FROM sessions";
  gint64 before = dw_database_get_number (self->index, sql, "");

  dw_test_refresh (self->index);
  return dw_database_get_number (self->index, sql, "") == before;
}

/* A refresh follows most lines. */
G_GNUC_PRINTF (2, 3)
static void
append (Log *self, const char *format, ...)
{
  g_autofree char *text = NULL;
  va_list values;

  va_start (values, format);
  text = g_strdup_vprintf (format, values);
  va_end (values);
  dw_test_append_quoted (self->path, "%s\n", text);
  if (g_rand_int_range (self->random, 0, 3) == 0)
    return;

  self->n_refreshes++;
  self->n_restarts += !refresh (self);
  if (g_rand_int_range (self->random, 0, 12) == 0)
    dw_test_assert_equals_rebuilt (self->index);
}

static void
assert_never_restarted (Log *self)
{
  g_assert_true (refresh (self));
  g_assert_cmpuint (self->n_refreshes, >, N_TURNS);
  g_assert_cmpuint (self->n_restarts, ==, 0);
  dw_test_assert_equals_rebuilt (self->index);
}

static void
assert_restarts (Log *self, const char *text)
{
  dw_test_append_quoted (self->path, "%s\n", text);
  g_assert_false (refresh (self));
  dw_test_assert_equals_rebuilt (self->index);
}

#define TERMINAL_PART                                                                              \
  "{'kind':'toolInvocationSerialized','toolCallId':'c%d','toolId':'run_in_terminal',"              \
  "'toolSpecificData':{'kind':'terminal','commandLine':{'original':'%s'},"                         \
  "'terminalCommandOutput':{'text':'%s'}}}"

/* The call is at first a commit, and turns out to be none. */
static void
append_request (Log *log, int n)
{
  append (log,
          "{'kind':2,'k':['requests'],'v':[{'timestamp':17750000%02d000,"
          "'message':{'text':'prompt%d'},'response':[{'value':'Think'}]}]}",
          n, n);
  append (log,
          "{'kind':2,'k':['requests',%d,'response'],'i':0,'v':[{'value':'Thinking.'}," TERMINAL_PART
          "]}",
          n, n, "git commit", "[main abcdef1] Draft");
  append (log,
          "{'kind':2,'k':['requests',%d,'response'],'i':1,'v':[" TERMINAL_PART
          ",{'value':'reply%d'}]}",
          n, n, "make", "Built", n);
  append (
      log,
      "{'kind':1,'k':['requests',%d,'result'],'v':{'timings':{'totalElapsed':500},"
      "'metadata':{'promptTokens':9,'outputTokens':2,'toolCallRounds':[{'toolCalls':"
      "[{'id':'c%d','name':'run_in_terminal','arguments':'{\\'command\\':\\'make -j\\'}'}]}]}}}",
      n, n);
  append (log, "{'kind':1,'k':['customTitle'],'v':'title%d'}", n);
}

static void
test_vscode (void)
{
  g_auto (Log) log = log_init (
      VSCODE_LOG, "{'kind':0,'v':{'version':3,'requests':[{'message':{'text':'begin'}}]}}");

  for (int n = 1; n < N_TURNS; n++)
    append_request (&log, n);
  assert_never_restarted (&log);
  g_assert_cmpstr (dw_test_search (log.index, "begin prompt7 reply23 title23"), ==, "v");
  g_assert_cmpstr (dw_test_search (log.index, "abcdef1"), ==, "");

  assert_restarts (&log, "{'kind':1,'k':['requests',2,'message','text'],'v':'reworded'}");
  g_assert_cmpstr (dw_test_search (log.index, "reworded"), ==, "v");
  assert_restarts (&log, "{'kind':2,'k':['requests'],'i':5,'v':[{'message':{'text':'again'}}]}");
  g_assert_cmpstr (dw_test_search (log.index, "prompt7"), ==, "");
  assert_restarts (&log, "{'kind':0,'v':{'version':3,'requests':[{'message':{'text':'anew'}}]}}");
  g_assert_cmpstr (dw_test_search (log.index, "begin"), ==, "");
}

#define DELTA(changes) "{'type':'projection_delta','payload':{'delta':[" changes "]}}"
#define MESSAGE(id, role, text)                                                                    \
  "'entry':{'type':'message','id':'" id "','role':'" role                                          \
  "','content':[{'type':'text','text':'" text "'}]}"
#define EFFECT(status, output)                                                                     \
  "'entry':{'type':'effect','id':'e%d','generationStatus':'" status                                \
  "','detail':{'toolName':'bash',"                                                                 \
  "'input':{'command':'git commit'}},'state':{'outputText':'" output "'}}"

static void
append_turn (Log *log, int n)
{
  append (log, DELTA ("{" MESSAGE ("p%d", "user", "prompt%d") "}"), n, n);
  append (log, DELTA ("{" EFFECT ("in_progress", "") "}"), n);
  append (log, DELTA ("{" MESSAGE ("r%d", "assistant", "unfinished") "}"), n);
  append (log, DELTA ("{'id':'e%d'," EFFECT ("completed", "[main abcde%02d] Step") "}"), n, n, n);
  append (log, DELTA ("{'id':'r%d'," MESSAGE ("r%d", "assistant", "reply%d") "}"), n, n, n);
}

static Log
init_vibe (void)
{
  dw_test_write_quoted (VIBE_FOLDER "CURRENT", "{'generation':'1'}");
  dw_test_write_quoted (
      VIBE_FOLDER "generations/1/manifest.json",
      "{'projection_state':{'chunks':['c']},'recovery_journal_segment':{'path':'journal/"
      "1.jsonl'}}");
  dw_test_write_quoted (
      VIBE_FOLDER "chunks/c.json",
      "[{'type':'message','id':'first','role':'user','content':[{'type':'text','text':'begin'}]}]");
  return log_init (VIBE_LOG, "");
}

static void
test_vibe (void)
{
  g_auto (Log) log = init_vibe ();

  for (int n = 1; n < N_TURNS; n++)
    append_turn (&log, n);
  assert_never_restarted (&log);
  g_assert_cmpstr (dw_test_search (log.index, "begin prompt7 reply23 abcde23"), ==, "u");
  g_assert_cmpstr (dw_test_search (log.index, "unfinished"), ==, "");

  assert_restarts (&log, DELTA ("{'id':'first'}"));
  g_assert_cmpstr (dw_test_search (log.index, "begin"), ==, "");
  assert_restarts (&log, DELTA ("{'op':'set_history_entries','entries':[]},{" MESSAGE (
                             "p", "user", "anew") "}"));
  g_assert_cmpstr (dw_test_search (log.index, "prompt7"), ==, "");
}

int
main (int argc, char **argv)
{
  dw_test_init (&argc, &argv);
  dw_test_add ("/edit-logs/vscode", test_vscode);
  dw_test_add ("/edit-logs/vibe", test_vibe);
  return g_test_run ();
}
