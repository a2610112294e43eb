/* What half-remembered queries should find. The history is constructed, and the queries' right
 * answers are model-labelled. */
#include "index/dw-transcript.h"
#include "index/search/dw-close.h"
#include "index/search/dw-query-private.h"
#include "index/search/dw-search.h"
#include "index/search/dw-weights-private.h"
#include "support/dw-test-history.h"
#include "support/dw-test-quoted.h"

#include <string.h>

/* The oldest first. A text that begins with ">" is a prompt, and with "$" a call's output. */
static const struct
{
  const char *id;
  const char *texts[7];
} history[] = {
  { "editor",
    { ">Make the theme easier on the eyes", "The theme is in the settings, with the other code.",
      "$the theme file: the colors of the panel, the tabs and the gutter",
      ">In VS Code the two gray levels look the same to me",
      "The second gray is darker now, and the theme is saved." } },
  { "backup",
    { ">Set up the nightly backup", "$mysqldump --single-transaction shop > /srv/backups/shop.sql",
      "The backup runs at night and goes to DynamoDB as well.", ">Does the rollback work?" } },
  { "socket",
    { ">The upload fails now and then", "$read: connection reset by peer (attempt 3)",
      "We should retry with a backoff, up to max_retry_count times.",
      "$commit 9f3ab41c77d2e05b8a6f pushed" } },
  { "core",
    { ">Read the core dump", "The dump shows a null pointer in the parser.",
      ">修复数据库连接的问题", ">Проверь соединение в café" } },
  { "pool",
    { ">Tune the connection pool", "The pool has ten slots, and the same code serves the tests.",
      ">Now reset the counters", "They look fine. The log levels are unchanged.",
      "$vs 2 runs: gray failure in the pool" } },
  { "notes",
    { ">Write the release notes", "The notes mention the upload and the parser.",
      ">Add the gutter to the notes", "The notes have the gutter now." } },
};

static DwIndex *
index_history (void)
{
  for (guint i = 0; i < G_N_ELEMENTS (history); i++)
    {
      DwTestLog log = dw_test_log_init (history[i].id, (int) i + 1);

      for (const char *const *text = history[i].texts; *text != NULL; text++)
        if (**text == '>')
          dw_test_log_prompt (&log, *text + 1);
        else if (**text == '$')
          dw_test_log_result (&log, dw_test_log_call (&log, "run"), *text + 1, FALSE);
        else
          dw_test_log_reply (&log, *text, 0, 1);
    }
  return dw_test_new_index ();
}

static char *
join_changes (const DwCloseQuery *closest)
{
  GString *joined = g_string_new (NULL);

  for (guint i = 0; i < closest->changes->len; i++)
    {
      const DwWordChange *change = closest->changes->pdata[i];

      g_string_append_printf (joined, "%s%s>%s", i > 0 ? ", " : "", change->from,
                              change->to != NULL ? change->to : "");
    }
  return g_string_free (joined, FALSE);
}

static void
test_queries (void)
{
  static const struct
  {
    const char *query;
    const char *session; /* The first result, and the event at which it opens. */
    DwEventId event;
    const char *changes;
  } cases[] = {
    { "vs code gray levels look the same", "editor", 3, "" },
    { "gray levels", "editor", 3, "" },
    { "connection reset", "socket", 1, "" },
    { "dump", "core", 1, "" },
    { "sqldump", "backup", 1, "" },
    { "the rollback", "backup", 3, "" },
    { "back work", "backup", 3, "" },
    { "b41c77d2", "socket", 3, "" },
    { "ackups/sho", "backup", 1, "" },
    { "据库连", "core", 2, "" },
    { "ЕДИНЕН", "core", 3, "" },
    { "gutter panel", "editor", 2, "" },
    { "parser pointer", "core", 1, "" },
    { "colours", "editor", 2, "colours>colors" },
    { "gray levles", "editor", 3, "levles>levels" },
    { "grey levels", "editor", 3, "grey>gray" },
    { "vscode gray", "editor", 3, "vscode>vs code" },
    { "mysqldu mp", "backup", 1, "mysqldu mp>mysqldump" },
    { "max-retry-count", "socket", 2, "max-retry-count>max_retry_count" },
    { "retries backoff", "socket", 2, "retries>retry" },
    { "uploading failed", "socket", 0, "uploading>upload, failed>fails" },
    { "conection peer", "socket", 1, "conection>connection" },
    { "mysqldunp", "backup", 1, "mysqldunp>mysqldump" },
    { "соеденение cafe", "core", 3, "соеденение>соединение, cafe>café" },
    { "nightly backup kubernetes", "backup", 0, "kubernetes>" },
    { "null pointer upload", "core", 1, "upload>" },
    { "gutter levles -theme", "notes", 2, "levles>" },
    { "9f3ab41c77d3", NULL, 0, "9f3ab41c77d3>" },
    { "colours agent:codex", NULL, 0, "" },
  };
  g_autoptr (DwIndex) index = index_history ();

  for (gsize i = 0; i < G_N_ELEMENTS (cases); i++)
    {
      g_autoptr (DwQuery) query = dw_query_parse (cases[i].query);
      g_autoptr (DwCloseQuery) closest =
          dw_index_find_close_query (index, query, NULL, FALSE, NULL, NULL);
      g_autoptr (GPtrArray) results = dw_index_search (
          index, closest->query != NULL ? closest->query : query, NULL, NULL, NULL);
      g_autofree char *changes = join_changes (closest);
      const DwSearchResult *first = results->len > 0 ? results->pdata[0] : NULL;

      g_test_message ("%s", cases[i].query);
      g_assert_cmpstr (changes, ==, cases[i].changes);
      g_assert_cmpstr (first != NULL ? first->session->id : NULL, ==, cases[i].session);
      if (first != NULL)
        g_assert_cmpuint (((const DwHit *) first->hits->pdata[0])->event, ==, cases[i].event);
    }
}

static void
test_rare_words_count_more (void)
{
  DwTestLog rare = dw_test_log_init ("rare", 10);
  DwTestLog common = dw_test_log_init ("common", 11);
  g_autoptr (DwIndex) index = NULL;

  dw_test_log_prompt (&rare, "quokka");
  dw_test_log_reply (&rare, "the", 0, 1);
  dw_test_log_prompt (&common, "the");
  dw_test_log_reply (&common, "quokka", 0, 1);
  index = index_history ();
  g_assert_cmpstr (dw_test_search (index, "the quokka"), ==, "rare common");
}

static void
test_opens_at_first_of_equal_words (void)
{
  static const char *const cases[][2] = { { "alder birch", "alder" }, { "birch alder", "birch" } };
  DwTestLog log = dw_test_log_init ("trees", 1);
  g_autoptr (DwIndex) index = NULL;

  dw_test_log_reply (&log, "alder and birch", 0, 1);
  index = dw_test_new_index ();
  for (gsize i = 0; i < G_N_ELEMENTS (cases); i++)
    {
      g_autoptr (DwQuery) query = dw_query_parse (cases[i][0]);
      g_autoptr (GPtrArray) results = dw_index_search (index, query, NULL, NULL, NULL);
      const DwHit *hit = ((const DwSearchResult *) results->pdata[0])->hits->pdata[0];

      g_assert_true (g_str_has_prefix (hit->snippet + hit->start, cases[i][1]));
    }
}

#define N_SESSIONS 40
#define N_TEXTS 6
#define N_QUERY_WORDS 3

static const char *const vocabulary[] = { "alder", "birch", "cedar", "elm",   "fir",
                                          "hazel", "larch", "maple", "rowan", "yew" };

/* Sets @chosen to a bit for each word. The earlier ones are the commoner. */
static char *
make_words (GRand *random, guint *chosen)
{
  GString *text = g_string_new ("-");

  *chosen = 0;
  for (int i = 0; i < (int) G_N_ELEMENTS (vocabulary); i++)
    if (g_rand_int_range (random, 0, i + 2) == 0)
      {
        g_string_append_printf (text, " %s", vocabulary[i]);
        *chosen |= 1U << i;
      }
  return g_string_free (text, FALSE);
}

/* By the rule in dw-verifier-private.h, for short texts of which the even ones are replies and the
 * odd ones outputs. 0 if a word is missing. */
static guint
get_score (const guint *texts, const guint *words, const guint *weights)
{
  guint values[N_QUERY_WORDS] = { 0 };
  guint score = 0;

  for (int i = 0; i < N_TEXTS; i++)
    {
      guint sum = 0;
      guint heaviest = 0;

      for (int j = 0; j < N_QUERY_WORDS; j++)
        if ((texts[i] >> words[j] & 1) != 0)
          {
            values[j] = MAX (values[j], i % 2 == 0 ? 6 : 5);
            sum += 2 * weights[j];
            heaviest = MAX (heaviest, 2 * weights[j]);
          }
      score = MAX (score, 8 * (sum - heaviest));
    }

  for (int j = 0; j < N_QUERY_WORDS; j++)
    {
      if (values[j] == 0)
        return 0;
      score += weights[j] * values[j];
    }
  return score;
}

static guint *
dup_weights (DwIndex *index, const DwQuery *query)
{
  DwCandidates *candidates;
  guint *weights;

  dw_index_begin_read (index);
  candidates = dw_candidates_find (index, query->needles, query->tiers, NULL);
  weights = dw_weights_dup (candidates);
  dw_candidates_free (candidates);
  g_assert_true (dw_index_end_read (index, NULL));
  return weights;
}

/* A search skips texts and sessions that cannot win, and reads the rest on several threads. */
static void
test_order_agrees_with_a_scan (void)
{
  g_autoptr (GRand) random = g_rand_new_with_seed (77);
  g_autoptr (DwFilter) filter = dw_filter_new ();
  g_autoptr (DwIndex) index = NULL;
  guint texts[N_SESSIONS][N_TEXTS];
  guint n_compared = 0;

  for (int i = 0; i < N_SESSIONS; i++)
    {
      g_autofree char *id = g_strdup_printf ("%d", i);
      DwTestLog log = dw_test_log_init (id, 1);

      log.time -= i * DW_TEST_HOUR * 1000;
      for (int j = 0; j < N_TEXTS; j++)
        {
          g_autofree char *text = make_words (random, &texts[i][j]);

          if (j % 2 == 0)
            dw_test_log_reply (&log, text, 0, 1);
          else
            dw_test_log_result (&log, dw_test_log_call (&log, "?"), text, FALSE);
        }
    }
  index = dw_test_new_index ();

  for (int round = 0; round < 60; round++)
    {
      guint words[] = { (guint) g_rand_int_range (random, 0, 3),
                        (guint) g_rand_int_range (random, 3, 6),
                        (guint) g_rand_int_range (random, 6, 10) };
      g_autofree char *text = g_strjoin (" ", vocabulary[words[0]], vocabulary[words[1]],
                                         vocabulary[words[2]], "in:reply in:tool", NULL);
      g_autoptr (DwQuery) query = dw_query_parse (text);
      g_autofree guint *weights = dup_weights (index, query);
      g_autoptr (GPtrArray) results = NULL;
      guint scores[N_SESSIONS];

      filter->offset = (guint) g_rand_int_range (random, 0, 3);
      filter->limit = (guint) g_rand_int_range (random, 1, 12);
      results = dw_index_search (index, query, filter, NULL, NULL);
      for (int i = 0; i < N_SESSIONS; i++)
        scores[i] = get_score (texts[i], words, weights);

      for (guint rank = 0; rank < filter->offset + filter->limit; rank++)
        {
          guint best = 0;

          for (guint i = 0; i < N_SESSIONS; i++)
            best = scores[i] > scores[best] ? i : best;
          g_assert_cmpint (scores[best] > 0, ==, rank < filter->offset + results->len);
          if (scores[best] > 0 && rank >= filter->offset)
            {
              const DwSearchResult *result = results->pdata[rank - filter->offset];

              g_assert_cmpuint (g_ascii_strtoull (result->session->id, NULL, 10), ==, best);
              n_compared++;
            }
          scores[best] = 0;
        }
    }
  g_assert_cmpuint (n_compared, >, 200);
}

static char *
describe_results (const GPtrArray *results, guint first, guint limit)
{
  GString *text = g_string_new (NULL);

  for (guint i = first; i < results->len && i < first + limit; i++)
    {
      const DwSearchResult *result = results->pdata[i];

      g_string_append_printf (text, "\n%s", result->session->id);
      for (guint j = 0; j < result->hits->len; j++)
        {
          const DwHit *hit = result->hits->pdata[j];

          g_string_append_printf (text, " %u.%u", hit->event, hit->nth);
        }
    }
  return g_string_free (text, FALSE);
}

/* A few words, some inside others, and many too far apart for a passage. */
static char *
make_sparse_text (GRand *random)
{
  GString *text = g_string_new ("-");

  for (int left = g_rand_int_range (random, 1, 6); left > 0; left--)
    {
      int gap = g_rand_boolean (random) ? 1 : g_rand_int_range (random, 1, 5000);

      g_string_append_printf (text, "%*s%s", gap, g_rand_int_range (random, 0, 4) == 0 ? " x" : "",
                              vocabulary[g_rand_int_range (random, 0, G_N_ELEMENTS (vocabulary))]);
    }
  return g_string_free (text, FALSE);
}

/* With no limit there is no cutoff, so nothing is passed over and then read again for its hits. */
static void
test_page_is_part_of_the_whole (void)
{
  g_autoptr (GRand) random = g_rand_new_with_seed (78);
  g_autoptr (DwFilter) filter = dw_filter_new ();
  g_autoptr (DwIndex) index = NULL;

  for (int i = 0; i < N_SESSIONS; i++)
    {
      g_autofree char *id = g_strdup_printf ("%d", i);
      DwTestLog log = dw_test_log_init (id, 1);

      log.time -= i * DW_TEST_HOUR * 1000;
      for (int left = g_rand_int_range (random, 4, 40); left > 0; left--)
        {
          g_autofree char *text = make_sparse_text (random);

          if (left % 4 == 0)
            dw_test_log_prompt (&log, text);
          else
            dw_test_log_result (&log, dw_test_log_call (&log, "?"), text, FALSE);
        }
    }
  index = dw_test_new_index ();

  for (int round = 0; round < 16; round++)
    {
      g_autofree char *text =
          g_strjoin (" ", vocabulary[round % 3], vocabulary[3 + round % 4],
                     vocabulary[7 + round % 2], round % 5 == 0 ? "yew" : NULL, NULL);
      g_autoptr (DwQuery) query = dw_query_parse (text);
      g_autoptr (GPtrArray) whole = dw_index_search (index, query, NULL, NULL, NULL);
      g_autoptr (GPtrArray) page = NULL;
      g_autofree char *wanted = NULL;
      g_autofree char *found = NULL;

      filter->offset = (guint) g_rand_int_range (random, 0, 3);
      filter->limit = (guint) g_rand_int_range (random, 1, 8);
      page = dw_index_search (index, query, filter, NULL, NULL);
      wanted = describe_results (whole, filter->offset, filter->limit);
      found = describe_results (page, 0, filter->limit);
      g_assert_cmpuint (page->len, ==, filter->limit);
      g_assert_cmpstr (found, ==, wanted);
    }
}

/* The weights of a search are remembered. */
static void
test_rarity_follows_the_history (void)
{
  DwTestLog first = dw_test_log_init ("first", 1);
  DwTestLog second = dw_test_log_init ("second", 2);
  DwTestLog other = dw_test_log_init ("other", 3);
  g_autoptr (DwIndex) index = NULL;

  dw_test_log_prompt (&first, "alder");
  dw_test_log_reply (&first, "birch", 0, 1);
  dw_test_log_prompt (&second, "birch");
  dw_test_log_reply (&second, "alder", 0, 1);
  index = dw_test_new_index ();
  g_assert_cmpstr (dw_test_search (index, "alder birch"), ==, "second first");

  for (int i = 0; i < 8; i++)
    dw_test_log_prompt (&other, "birch");
  dw_test_refresh (index);
  g_assert_cmpstr (dw_test_search (index, "alder birch"), ==, "first second");
}

/* What is remembered of a word holds only for the places, and the way, in which it was sought. */
static void
test_words_are_remembered (void)
{
  static const char *const cases[][2] = {
    { "dump in:prompt", "core" }, { "dump in:tool", "backup" }, { "nightly -dump", "backup" },
    { "dump", "core backup" },    { "nightly dump", "backup" }, { "parser dump dump", "core" },
  };
  g_autoptr (DwIndex) index = index_history ();

  for (int round = 0; round < 2; round++)
    {
      for (gsize i = 0; i < G_N_ELEMENTS (cases); i++)
        g_assert_cmpstr (dw_test_search (index, cases[i][0]), ==, cases[i][1]);

      /* The second round needs no signature. */
      dw_test_run_sql (DW_TEST_INDEX, "DELETE FROM stripes");
    }
}

static void
test_find_steps_through_passages (void)
{
  g_autoptr (DwIndex) index = index_history ();
  g_autoptr (DwTranscript) transcript = dw_transcript_open (index, "claude", "editor", NULL);
  g_autoptr (DwQuery) query = dw_query_parse ("the gray");
  g_autoptr (GArray) all = dw_transcript_find (transcript, query, 0, NULL, NULL);
  g_autoptr (GArray) passages = dw_transcript_find_passages (transcript, query, 0, NULL, NULL);

  g_assert_cmpuint (all->len, >, 15);
  g_assert_cmpuint (passages->len, ==, 2);
  g_assert_cmpuint (g_array_index (passages, DwMatch, 0).event, ==, 3);
  g_assert_cmpuint (g_array_index (passages, DwMatch, 0).start, ==, strlen ("In VS Code the two "));
  g_assert_cmpuint (g_array_index (passages, DwMatch, 0).nth, ==, 1);
  g_assert_cmpuint (g_array_index (passages, DwMatch, 1).event, ==, 4);
}

static void
test_command (void)
{
  g_autoptr (DwIndex) index = index_history ();
  g_autoptr (DwTestRun) exact = dw_test_run ("search", "--json", "gray", "levles", NULL);
  g_autoptr (DwTestRun) named = dw_test_run ("search", "gray", "levles", NULL);
  g_autoptr (DwTestRun) closest = dw_test_run ("search", "--close", "gray", "levles", NULL);
  g_autoptr (DwTestRun) json = dw_test_run ("search", "--close", "--json", "colours", NULL);
  g_autoptr (DwTestRun) titled = dw_test_run ("search", "nightly", NULL);

  g_assert_cmpstr (exact->out, ==, "[]\n");
  g_assert_cmpstr (named->out, ==, "");
  dw_test_assert_contains (named->err, "levles");
  dw_test_assert_contains (named->err, "--close");
  g_assert_null (strstr (named->err, "gray"));
  dw_test_assert_contains (closest->out, "two gray levels look");
  dw_test_assert_contains (closest->err, "instead of");
  dw_test_assert_contains (json->out, "\"spelling\"");
  dw_test_assert_contains (json->out, "\"colors\"");

  /* The title is the first prompt, and is not shown again. */
  dw_test_assert_contains (titled->out, "nightly");
  g_assert_true (strstr (titled->out, "nightly") == g_strrstr (titled->out, "nightly"));
}

int
main (int argc, char **argv)
{
  dw_test_init (&argc, &argv);
  dw_test_add ("/relevance/queries", test_queries);
  dw_test_add ("/relevance/rare-words-count-more", test_rare_words_count_more);
  dw_test_add ("/relevance/opens-at-first-of-equal-words", test_opens_at_first_of_equal_words);
  dw_test_add ("/relevance/words-are-remembered", test_words_are_remembered);
  dw_test_add ("/relevance/rarity-follows-the-history", test_rarity_follows_the_history);
  dw_test_add ("/relevance/order-agrees-with-a-scan", test_order_agrees_with_a_scan);
  dw_test_add ("/relevance/page-is-part-of-the-whole", test_page_is_part_of_the_whole);
  dw_test_add ("/relevance/find-steps-through-passages", test_find_steps_through_passages);
  dw_test_add ("/relevance/command", test_command);
  return g_test_run ();
}
