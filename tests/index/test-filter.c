/* A condition means the same in a listing, in a search and in the query language. */
#include "index/search/dw-search.h"
#include "support/dw-test-history.h"

static DwIndex *
index_history (void)
{
  DwTestLog anger = dw_test_log_init ("anger", 1);
  DwTestLog app = dw_test_log_init ("app", 2);
  DwTestLog apple = dw_test_log_init ("apple", 3);

  anger.cwd = "/work/Ärger";
  app.cwd = "/work/app/src";
  apple.cwd = "/work/apple";
  dw_test_log_prompt (&anger, "one");
  dw_test_log_prompt (&app, "two");
  dw_test_log_result (&app, dw_test_log_call (&app, "false"), "failed", TRUE);
  dw_test_log_prompt (&apple, "three");
  return dw_test_new_index ();
}

static char *
list_ids (DwIndex *index, const DwFilter *filter)
{
  g_autoptr (GPtrArray) sessions = dw_index_list (index, filter, NULL);
  GString *ids = g_string_new (NULL);

  for (guint i = 0; i < sessions->len; i++)
    g_string_append_printf (ids, "%s%s", i > 0 ? " " : "", ((DwSession *) sessions->pdata[i])->id);
  return g_string_free (ids, FALSE);
}

static void
test_one_meaning (void)
{
  static const struct
  {
    DwFilterKey key;
    const char *name;
    const char *value;
    const char *wanted;
  } cases[] = {
    { DW_FILTER_PROJECT, "project", "ärger", "anger" },
    { DW_FILTER_PROJECT, "project", "APP", "apple app" },
    { DW_FILTER_PROJECT, "project", "/work/app", "app" },
    { DW_FILTER_PROJECT, "project", "/work/app/", "app" },
    { DW_FILTER_PROJECT, "project", "/", "apple app anger" },
    { DW_FILTER_PROJECT, "project", "%", "" },
    { DW_FILTER_AGENT, "agent", "claude-code", "apple app anger" },
    { DW_FILTER_AGENT, "agent", "codex", "" },
    { DW_FILTER_MACHINE, "machine", "LOCAL", "apple app anger" },
    { DW_FILTER_TOOL, "tool", "bash", "app" },
    { DW_FILTER_IS, "is", "error", "app" },
    { DW_FILTER_SINCE, "after", "2026-12-02", "apple app" },
    { DW_FILTER_BEFORE, "before", "2026-12-02", "anger" },
  };
  g_autoptr (DwIndex) index = index_history ();

  for (gsize i = 0; i < G_N_ELEMENTS (cases); i++)
    {
      g_autoptr (DwFilter) filter = dw_filter_new ();
      g_autofree char *query = g_strdup_printf ("%s:%s", cases[i].name, cases[i].value);
      g_autofree char *listed = NULL;

      g_test_message ("%s", query);
      g_assert_true (dw_filter_set (filter, cases[i].key, cases[i].value));
      listed = list_ids (index, filter);
      g_assert_cmpstr (listed, ==, cases[i].wanted);
      g_assert_cmpstr (dw_test_search (index, query), ==, cases[i].wanted);
    }
}

static void
test_flag_folds_case (void)
{
  g_autoptr (DwIndex) index = index_history ();
  g_autoptr (DwTestRun) run = dw_test_run ("list", "--json", "--project", "ärger", NULL);

  dw_test_assert_json (run->json, "[{\"id\": \"anger\"}]");
}

static void
test_orchestrator (void)
{
  g_autoptr (DwFilter) filter = dw_filter_new ();
  g_autoptr (DwIndex) index = NULL;
  g_autofree char *ran = NULL;
  g_autofree char *stored = NULL;

  dw_test_use_fixture ("conductor/workspaces");
  index = dw_test_new_index ();
  dw_filter_set (filter, DW_FILTER_AGENT, "conductor");
  ran = list_ids (index, filter);
  g_assert_cmpstr (ran, ==, dw_test_search (index, "agent:conductor"));

  dw_filter_set (filter, DW_FILTER_STORE, "conductor");
  stored = list_ids (index, filter);
  g_assert_cmpstr (stored, !=, ran);
}

static void
test_editing (void)
{
  g_autoptr (DwFilter) one = dw_filter_new ();
  g_autoptr (DwFilter) other = dw_filter_new ();

  dw_filter_set (one, DW_FILTER_SINCE, "7d");
  dw_filter_set (one, DW_FILTER_AGENT, "pi");
  dw_filter_set (other, DW_FILTER_AGENT, "codex");
  dw_filter_set (other, DW_FILTER_SINCE, "7d");
  g_assert_false (dw_filter_equal (one, other));
  dw_filter_set (other, DW_FILTER_AGENT, "pi");
  g_assert_true (dw_filter_equal (one, other));

  g_assert_false (dw_filter_set (one, DW_FILTER_SINCE, "never"));
  g_assert_cmpstr (dw_filter_get (one, DW_FILTER_SINCE), ==, "7d");
  dw_filter_set (one, DW_FILTER_SINCE, NULL);
  dw_filter_set (one, DW_FILTER_AGENT, NULL);
  g_assert_true (dw_filter_is_empty (one));
}

int
main (int argc, char **argv)
{
  dw_test_init (&argc, &argv);
  dw_test_add ("/filter/one-meaning", test_one_meaning);
  dw_test_add ("/filter/flag-folds-case", test_flag_folds_case);
  dw_test_add ("/filter/orchestrator", test_orchestrator);
  dw_test_add ("/filter/editing", test_editing);
  return g_test_run ();
}
