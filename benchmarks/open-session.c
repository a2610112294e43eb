/* Times the session view from being asked for a session to the first complete paint, for a small
 * and a large one, without and with the overview, and measures the memory that the large one adds.
 * It needs Linux and Xvfb.
 *
 *   open-session                                 writes sessions of 100 KB and 500 MB
 *   open-session SMALL_HOME LARGE_HOME QUERY     uses the session in each home that QUERY finds
 */
#include "index/search/dw-search.h"
#include "ui/support/dw-view-test.h"

#include <stdio.h>

#define N_RUNS 11
#define SMALL_SIZE ((gsize) 100 * 1000)
#define LARGE_SIZE ((gsize) 500 * 1000 * 1000)
#define OUTPUT_LINES 160

enum
{
  SMALL,
  LARGE,
};

static const char *const machines[] = { "small", "large" };
static char **arguments;

static void
write_turn (DwTestChat *session, guint turn, gsize *size)
{
  g_autoptr (GString) output = g_string_new (NULL);
  g_autofree char *prompt = g_strdup_printf ("Why does station %u report no tide?", turn);
  g_autofree char *edit = g_strdup_printf (
      "{\"path\":\"src/station%u.c\",\"oldText\":\"off\",\"newText\":\"on\"}", turn % 500);

  for (guint line = 0; line < OUTPUT_LINES; line++)
    g_string_append_printf (output, "station_%u.height[%u] = %u;\n", turn, line, turn * line % 977);
  dw_test_chat_ask (session, prompt);
  dw_test_chat_call (session, "read", "{\"path\":\"src/stations.c\"}", output->str);
  dw_test_chat_call (session, "edit", edit, "Done.");
  dw_test_chat_call (session, "bash", "{\"command\":\"make test\"}", NULL);
  dw_test_chat_answer (session, "One station is left.", turn % 2);
  dw_test_chat_add (
      session,
      "\"type\":\"message\",\"message\":{\"role\":\"assistant\","
      "\"model\":\"gpt-5\",\"usage\":{\"input\":900,\"output\":40},\"content\":[{\"type\":\"text\","
      "\"text\":\"The gauge is **offline**:\\n\\n```c\\nheight = read (gauge);\\n```\"}]}");
  *size += output->len + 1900;
}

static char *
write_home (guint which)
{
  g_autoptr (DwTestChat) session = dw_test_chat_new (machines[which], "/work/tides");
  g_autofree char *store = g_build_filename (dw_test_path (machines[which]), ".pi", NULL);
  gsize wanted = which == SMALL ? SMALL_SIZE : LARGE_SIZE;
  gsize size = 0;
  guint turn = 0;

  while (size < wanted / 2)
    write_turn (session, turn++, &size);
  dw_test_chat_call (session, "bash", "{\"command\":\"make\"}", "The planted word is flotsam.");
  while (size < wanted)
    write_turn (session, turn++, &size);

  g_assert_no_errno (g_mkdir_with_parents (dw_test_path (machines[which]), 0700));
  g_assert_no_errno (rename (dw_test_path (".pi"), store));
  return g_strdup (dw_test_path (machines[which]));
}

/* Another process indexes, so that its memory is not this one's. */
static void
index_homes (void)
{
  g_autoptr (JsonObject) config = json_object_new ();
  JsonArray *homes = dw_object_add_array (config, "homes");
  g_autoptr (DwTestRun) run = NULL;
  g_autofree char *text = NULL;

  for (guint which = SMALL; which <= LARGE; which++)
    {
      JsonObject *home = dw_array_add_object (homes);
      g_autofree char *path =
          arguments != NULL ? g_canonicalize_filename (arguments[which], NULL) : write_home (which);

      json_object_set_string_member (home, "path", path);
      json_object_set_string_member (home, "machine", machines[which]);
    }
  text = dw_object_to_text (config);
  dw_test_write (".config/driftwood/config.json", text);
  run = dw_test_run ("index", NULL);
  g_assert_cmpint (run->status, ==, 0);
}

static double
read_mebibytes (const char *key)
{
  g_autofree char *status = NULL;

  g_assert_true (g_file_get_contents ("/proc/self/status", &status, NULL, NULL));
  return g_ascii_strtod (strstr (status, key) + strlen (key), NULL) / 1024;
}

static void
painted_cb (GdkFrameClock *clock, DwViewTest *test)
{
  if (dw_session_view_is_settled (test->view))
    g_signal_handlers_disconnect_by_func (clock, painted_cb, test);
}

static double
time_once (DwViewTest *test, const DwSession *session, const DwTarget *target)
{
  GdkFrameClock *clock = gtk_widget_get_frame_clock (GTK_WIDGET (test->window));
  gint64 began = g_get_monotonic_time ();
  gulong handler = g_signal_connect (clock, "after-paint", G_CALLBACK (painted_cb), test);
  double milliseconds;

  dw_session_view_show (test->view, session->agent, session->id, target);
  while (g_signal_handler_is_connected (clock, handler))
    g_main_context_iteration (NULL, TRUE);
  milliseconds = (double) (g_get_monotonic_time () - began) / 1000;

  g_assert_nonnull (dw_session_view_get_session (test->view));
  dw_view_test_settle (test);
  dw_session_view_clear (test->view);
  dw_view_test_settle (test);
  return milliseconds;
}

static int
compare_doubles (gconstpointer a, gconstpointer b)
{
  return (*(const double *) a > *(const double *) b) - (*(const double *) a < *(const double *) b);
}

static DwTarget
aim (DwTargetKind kind, const DwSearchResult *result, DwQuery *query)
{
  const DwHit *hit = result->hits->pdata[0];

  return (DwTarget){ kind, hit->event, hit->field, query, "" };
}

/* The two take turns, so that a busy moment slows both. */
static void
compare (DwViewTest *test, const char *place, DwTargetKind kind, DwSearchResult **results,
         DwQuery *query)
{
  double times[2][N_RUNS];

  for (guint run = 0; run < N_RUNS; run++)
    for (guint which = SMALL; which <= LARGE; which++)
      {
        DwTarget target = aim (kind, results[which], query);

        times[which][run] = time_once (test, results[which]->session, &target);
      }
  qsort (times[SMALL], N_RUNS, sizeof (double), compare_doubles);
  qsort (times[LARGE], N_RUNS, sizeof (double), compare_doubles);
  g_print ("# %-10s  small %4.0f ms, large %4.0f ms, ratio %.2f\n", place, times[SMALL][N_RUNS / 2],
           times[LARGE][N_RUNS / 2], times[LARGE][N_RUNS / 2] / times[SMALL][N_RUNS / 2]);
}

static GPtrArray *
search (DwQuery *query, guint which)
{
  g_autoptr (DwContext) context = dw_test_new_context ();
  g_autoptr (DwIndex) index = dw_index_open (context, NULL);
  g_autoptr (DwFilter) filter = dw_filter_new ();
  GPtrArray *found;

  dw_filter_set (filter, DW_FILTER_MACHINE, machines[which]);
  found = dw_index_search (index, query, filter, NULL, NULL);
  g_assert_cmpuint (found->len, >, 0);
  return found;
}

static void
compare_all (void)
{
  g_autoptr (DwQuery) query = dw_query_parse (arguments != NULL ? arguments[2] : "flotsam");
  g_autoptr (GPtrArray) small = search (query, SMALL);
  g_autoptr (GPtrArray) large = search (query, LARGE);
  DwSearchResult *results[] = { small->pdata[0], large->pdata[0] };
  g_autofree char *name = dw_session_dup_name (results[SMALL]->session);
  g_autoptr (DwViewTest) test = dw_view_test_new (name, 900, NULL);
  double before = read_mebibytes ("VmRSS:");

  g_print ("# Events: small %u, large %u. Medians of %d runs.\n", results[SMALL]->session->n_events,
           results[LARGE]->session->n_events, N_RUNS);
  compare (test, "Start", DW_TARGET_START, results, query);
  compare (test, "End", DW_TARGET_END, results, query);
  compare (test, "Search hit", DW_TARGET_HIT, results, query);
  dw_view_test_act (test, "session.overview");
  compare (test, "Overview", DW_TARGET_START, results, query);
  g_print ("# Peak memory above that with the small session open: %.0f MiB\n",
           read_mebibytes ("VmHWM:") - before);
}

static void
measure (void)
{
  index_homes ();
  compare_all ();
}

int
main (int argc, char **argv)
{
  dw_ui_test_init (&argc, &argv);
  if (argc != 1 && argc != 4)
    {
      g_printerr ("Usage: open-session [SMALL_HOME LARGE_HOME QUERY]\n");
      return EXIT_FAILURE;
    }
  arguments = argc == 4 ? argv + 1 : NULL;
  dw_test_add ("/open-session", measure);
  return g_test_run ();
}
