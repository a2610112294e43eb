/* Session-Bench's evaluator, and `driftwood bench --published`. */
#include "session-bench/dw-board.h"
#include "support/dw-test-quoted.h"
#include "support/dw-test.h"
#include "json/dw-bundle.h"

#include <string.h>

#define N_CARDS 4
#define MAX_NOT_RUN 2

/* The v0.3 board as its authors published it. Cells are in the gates' order: pass, fail, not run
 * (?), not applicable (-) and untested (.). */
static const struct
{
  const char *cells;
  const char *standing;
} published[] = {
  { "ppp ppppppp ppp pppp f.p",
    "'id':'pi','rank':1,'cleared':18,'scored':19,'not_run':0,'score_pct':94.7,"
    "'provisional':false,'rank_best':null,'rank_worst':null,'area_scores':{'Signal':'3/3',"
    "'Completeness':'7/7','Stability':'3/3','Openness':'4/4','Tooling':'1/2'}" },
  { "?pp pppppfp ppp pppp p.p",
    "'id':'openclaw','rank':2,'cleared':17,'scored':18,'not_run':1,'score_pct':94.4,"
    "'provisional':true,'rank_best':1,'rank_worst':2,'area_scores':{'Signal':'2/2'}" },
  { "ffp pppfpfp pf- ppfp p.p",
    "'id':'claude','rank':3,'cleared':12,'scored':18,'score_pct':66.7,'rank_best':null,"
    "'area_scores':{'Stability':'1/2'}" },
  { "fpf pppfppp pf- ppfp f.p", "'id':'codex','rank':3,'cleared':12,'scored':18" },
  { "?pp ppppppf ff- pfff p.p",
    "'id':'opencode','rank':5,'cleared':11,'scored':17,'rank_best':3,'rank_worst':6" },
  { "fff pppfppp ?pp ppfp f.f",
    "'id':'kimi','rank':6,'cleared':11,'scored':18,'rank_best':5,'rank_worst':7" },
  { "?pf pfppppf ff- pfpf p.p",
    "'id':'hermes','rank':7,'cleared':10,'scored':17,'rank_best':5,'rank_worst':7" },
  { "fpf pppfppf ff- pppf p.f", "'id':'copilot','rank':8,'cleared':10,'scored':18" },
  { "ppp pfffppf ff- ppff p.f", "'id':'antigravity','rank':9,'cleared':9,'scored':18" },
  { "ppp ffffffp pf- fffp p.f", "'id':'cursor','rank':10,'cleared':7,'scored':18" },
};

static void
assert_cells (const DwJson *results, const char *cells)
{
  for (DwGateId gate = 0; gate < DW_N_GATES; gate++, cells++)
    {
      static const char signs[] = "?pf-.";

      cells += *cells == ' ';
      g_assert_cmpstr (dw_json_string (results, dw_gates[gate].id), ==,
                       dw_cell_state_get_name ((DwCellState) (strchr (signs, *cells) - signs)));
    }
}

static void
test_published (void)
{
  g_autoptr (DwTestRun) run = dw_test_run ("bench", "--published", "--json", NULL);
  const DwJson *leaderboard = dw_json_get (run->json, "leaderboard");

  g_assert_cmpuint (leaderboard->length, ==, G_N_ELEMENTS (published));
  for (guint i = 0; i < leaderboard->length; i++)
    {
      const DwJson *row = dw_json_element (leaderboard, i);

      dw_test_assert_quoted (row, "{%s}", published[i].standing);
      assert_cells (dw_json_get (row, "results"), published[i].cells);
    }

  dw_test_assert_quoted (
      run->json,
      "{'board':'published','bench_version':'0.3','data_date':'2026-08-04','picks':["
      "{'gates':['C4'],'agents':['pi','openclaw','opencode','hermes']},"
      "{'agents':['pi','openclaw','claude','codex','kimi','copilot','antigravity']},"
      "{'agents':['pi','codex','opencode','kimi','hermes','copilot','antigravity']},"
      "{'gates':['T1','O4'],'agents':['pi','openclaw','claude','codex','cursor']}],"
      "'cards':{'pi':{'cells':{'S1':{'value':1463,'origin':'published','version':'0.83.0'},"
      "'O3':{'date':'2026-08-12'}}}}}");
  g_assert_false (g_file_test (dw_test_path (".cache/driftwood"), G_FILE_TEST_EXISTS));
}

static void
test_text (void)
{
  g_autoptr (DwTestRun) board = dw_test_run ("bench", "--published", NULL);
  g_autoptr (DwTestRun) card = dw_test_run ("bench", "--published", "--agent", "OpenClaw", NULL);
  g_autoptr (DwTestRun) absent = dw_test_run ("bench", "--published", "--agent", "aider", NULL);

  dw_test_assert_contains (board->out, "Published (v0.3, 2026-08-04)");
  dw_test_assert_contains (board->out, "jazzyalex");
  g_assert_true (g_regex_match_simple ("^5† +OpenCode +1.18.11 +11/17 +3–6 +C7 T1 T2 O2 O3 O4$",
                                       board->out, G_REGEX_MULTILINE, 0));
  dw_test_assert_contains (card->out, "S1 Lean session  Not run\n     The agent could not sign in");
  g_assert_cmpint (absent->status, ==, 1);
}

/* Runs on the published inputs with the first @old changed. */
static DwTestRun *
run_changed (const char *old, const char *new)
{
  g_autoptr (GString) text = g_string_new (dw_bundle_get_text ("bench/published.json"));

  g_strdelimit (text->str, "\"", '\'');
  g_assert_cmpuint (g_string_replace (text, old, new, 1), ==, 1);
  dw_test_write_quoted ("inputs.json", "\xef\xbb\xbf%s\r\n", text->str);
  return dw_test_run ("bench", "--published", "--json", "--inputs", "inputs.json", NULL);
}

static void
test_inputs (void)
{
  static const struct
  {
    const char *old;
    const char *new;
    guint position;
    const char *standing;
  } cases[] = {
    { "'probe_bytes':1463", "'probe_bytes':10240", 0, "'id':'pi','cleared':18" },
    { "'probe_bytes':1463", "'probe_bytes':10241", 1, "'id':'pi','cleared':17,'rank':2" },
    { "'probe_bytes':1463", "'probe_bytes':null", 1, "'id':'pi','rank':1,'provisional':true" },
    { "share':23.9", "share':24.96", 2, "'id':'claude','results':{'S2':'pass'}" },
    { "share':23.9", "share':24.94", 2, "'id':'claude','results':{'S2':'fail'}" },
    { "bytes':41601", "bytes':25600", 2, "'id':'codex','rank':3,'results':{'S3':'pass'}" },
    { "found':false", "found':true", 4, "'id':'opencode','results':{'S3':'not_run'}" },
    { "bytes':10240", "bytes':50000", 2, "'id':'claude','results':{'S1':'pass'}" },
    { "'T2':'fail','T3':'pass'", "'T2':'pass','T3':'pass'", 2, "'id':'claude','cleared':14" },
    { "'T2':'fail','T3':'pass'", "'T2':'not_run','T3':'pass'", 2,
      "'id':'claude','not_run':2,'results':{'T3':'not_run'}" },
  };

  for (gsize i = 0; i < G_N_ELEMENTS (cases); i++)
    {
      g_autoptr (DwTestRun) run = run_changed (cases[i].old, cases[i].new);

      g_assert_cmpstr (dw_json_string (run->json, "board"), ==, "custom");
      dw_test_assert_quoted (
          dw_json_element (dw_json_get (run->json, "leaderboard"), cases[i].position), "{%s}",
          cases[i].standing);
    }
}

static void
test_bad_inputs (void)
{
  static const char *const cases[][3] = {
    { "'C1':'pass'", "'C1':'pass','S2':'pass'", "antigravity: S2 is computed" },
    { "'C1':'pass'", "'C1':'untested'", "antigravity: the verdict for C1 must be" },
    { "'C1':'pass'", "'C1':true", "the verdict for C1 must be" },
    { "'C1':'pass',", "", "antigravity: the verdict for C1 is missing" },
    { "'T2':'fail'", "'T2':'pass'", "the verdict for T3 is missing" },
    { "'C1':'pass'", "'C1':'pass','S4':'pass'", "no gate “S4”" },
    { "6820", "'big'", "probe_bytes” must be a number" },
    { "6820", "-1", "probe_bytes” must be a number" },
    { "'id':'codex'", "'id':'claude'", "“claude” is listed twice" },
    { "'thresholds'", "'limits'", "S1_max_probe_bytes” is missing" },
    { "'agents':[", "'agents':[7,", "an agent has no “id”" },
    { "{", "", "" },
  };

  for (gsize i = 0; i < G_N_ELEMENTS (cases); i++)
    {
      g_autoptr (DwTestRun) run = run_changed (cases[i][0], cases[i][1]);

      g_assert_cmpint (run->status, ==, 1);
      g_assert_cmpstr (run->out, ==, "");
      dw_test_assert_contains (run->err, "inputs.json: ");
      dw_test_assert_contains (run->err, cases[i][2]);
    }
}

static void
test_usage (void)
{
  static const char *const cases[][2] = {
    { "--inputs", "inputs.json" },
    { "--published", "--probe" },
    { "--demo", "--probe" },
    { "--agent", "nobody" },
  };

  for (gsize i = 0; i < G_N_ELEMENTS (cases); i++)
    {
      g_autoptr (DwTestRun) run = dw_test_run ("bench", cases[i][0], cases[i][1], NULL);

      g_assert_cmpint (run->status, ==, 4);
    }
}

/* Each card passes so many gates, then leaves so many not run, and fails the rest. T2 fails. */
static DwBoard *
new_board (DwBoardKind kind, const guint *passes, const guint *not_run)
{
  DwBoard *board = dw_board_new (kind);

  for (guint i = 0; i < N_CARDS; i++)
    {
      DwCard *card = dw_card_new ((char[]){ (char) ('a' + i), 0 }, "");

      for (guint gate = 0; gate < DW_N_GATES; gate++)
        if (gate < passes[i] || gate >= passes[i] + not_run[i])
          card->cells[gate].state = dw_cell_state_for (gate < passes[i]);
      g_ptr_array_add (board->cards, card);
    }
  dw_board_rank (board);
  return board;
}

static const DwCard *
get_card (const DwBoard *board, guint position)
{
  return dw_board_find (board, (char[]){ (char) ('a' + position), 0 });
}

static void
check_ranges (const guint *passes, const guint *not_run)
{
  g_autoptr (DwBoard) board = new_board (DW_BOARD_CUSTOM, passes, not_run);
  guint best[N_CARDS] = { N_CARDS, N_CARDS, N_CARDS, N_CARDS };
  guint worst[N_CARDS] = { 0 };
  guint n_outcomes = 1;

  for (guint i = 0; i < N_CARDS; i++)
    n_outcomes *= not_run[i] + 1;

  for (guint outcome = 0; outcome < n_outcomes; outcome++)
    {
      g_autoptr (DwBoard) settled = NULL;
      guint cleared[N_CARDS];

      for (guint i = 0, rest = outcome; i < N_CARDS; rest /= not_run[i++] + 1)
        cleared[i] = passes[i] + rest % (not_run[i] + 1);
      settled = new_board (DW_BOARD_CUSTOM, cleared, (guint[N_CARDS]){ 0 });
      for (guint i = 0; i < N_CARDS; i++)
        {
          best[i] = MIN (best[i], get_card (settled, i)->rank);
          worst[i] = MAX (worst[i], get_card (settled, i)->rank);
        }
    }

  for (guint i = 0; i < N_CARDS; i++)
    {
      g_assert_cmpuint (get_card (board, i)->rank_best, ==, not_run[i] > 0 ? best[i] : 0);
      g_assert_cmpuint (get_card (board, i)->rank_worst, ==, not_run[i] > 0 ? worst[i] : 0);
    }
}

/* A range is what trying every outcome of the missing cells gives. */
static void
test_ranges (void)
{
  g_autoptr (GRand) rand = g_rand_new_with_seed (3);

  for (int round = 0; round < 40; round++)
    {
      guint passes[N_CARDS];
      guint not_run[N_CARDS];

      for (guint i = 0; i < N_CARDS; i++)
        {
          passes[i] = (guint) g_rand_int_range (rand, 4, 9);
          not_run[i] = (guint) g_rand_int_range (rand, 0, MAX_NOT_RUN + 1);
        }
      check_ranges (passes, not_run);
    }
}

static void
test_too_few_gates (void)
{
  g_autoptr (DwBoard) board =
      new_board (DW_BOARD_LOCAL, (guint[]){ 4, 4, 1, 0 }, (guint[]){ 7, 6, 0, 0 });

  g_assert_cmpuint (get_card (board, 0)->score.scored, ==, 11);
  g_assert_cmpuint (get_card (board, 0)->rank, ==, 0);
  g_assert_true (board->cards->pdata[N_CARDS - 1] == get_card (board, 0));
  g_assert_cmpuint (get_card (board, 1)->rank, ==, 1);
  g_assert_cmpuint (get_card (board, 1)->rank_worst, ==, 1);
  g_assert_cmpuint (get_card (board, 2)->rank, ==, 2);
}

int
main (int argc, char **argv)
{
  dw_test_init (&argc, &argv);
  dw_test_add ("/bench/published", test_published);
  dw_test_add ("/bench/text", test_text);
  dw_test_add ("/bench/inputs", test_inputs);
  dw_test_add ("/bench/bad-inputs", test_bad_inputs);
  dw_test_add ("/bench/usage", test_usage);
  dw_test_add ("/bench/ranges", test_ranges);
  dw_test_add ("/bench/too-few-gates", test_too_few_gates);
  return g_test_run ();
}
