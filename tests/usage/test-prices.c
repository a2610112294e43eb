/* The price list: finding a model, its rates, and fetching. The rates here are made up. */
#include "support/dw-test-quoted.h"
#include "support/dw-test-server.h"
#include "support/dw-test.h"
#include "usage/dw-price-list.h"

#define STORED ".local/share/driftwood/prices.json"
#define RATES "{'input_cost_per_token':1,'output_cost_per_token':2}"
#define GOOD_LIST "{\"tern\":{\"input_cost_per_token\":1,\"output_cost_per_token\":2}}"

static DwPriceList *
new_list (const char *quoted)
{
  g_autoptr (GError) error = NULL;
  DwPriceList *list = dw_price_list_new (dw_test_parse_quoted ("%s", quoted), &error);

  g_assert_no_error (error);
  return list;
}

static void
test_names (void)
{
  static const char *const cases[][2] = {
    { "tern-4-5", "tern-4-5" },
    { "Tern-4.5", "tern-4-5" },
    { "tern-4-5[1m]", "tern-4-5" },
    { "gateway/anthropic/tern-4.5", "tern-4-5" },
    { "tern-4-5-20260301", "tern-4-5" },
    { "tern-4-5-2026-03-01[1m]", "tern-4-5" },
    { "tern-4-5@20250101", "tern-4-5-20250101" },
    { "shop/tern-4-5", "shop/tern-4-5" },
    { "gull-2.5", "xai/Gull-2.5" },
    { "tern-4-5-mini", NULL },
    { "tern-4", NULL },
    { "resold", NULL },
    { "sample_spec", NULL },
    { "painter", NULL },
    { "half", NULL },
    { "negative", NULL },
    { "worded", NULL },
    { "tern-4-5/", NULL },
    { "", NULL },
    { NULL, NULL },
  };
  g_autoptr (DwPriceList) list = new_list (
      "{'sample_spec':" RATES ",'tern-4-5':" RATES ",'tern-4-5-20250101':" RATES
      ",'shop/tern-4-5':" RATES ",'shop/resold':" RATES ",'xai/Gull-2.5':" RATES ",'note':'text',"
      "'painter':{'output_cost_per_image':1},'half':{'input_cost_per_token':1},"
      "'negative':{'input_cost_per_token':-1,'output_cost_per_token':2},"
      "'worded':{'input_cost_per_token':'ask us','output_cost_per_token':2}}");

  g_assert_cmpuint (dw_price_list_count_models (list), ==, 5);
  for (guint i = 0; i < G_N_ELEMENTS (cases); i++)
    {
      const DwPrice *price = dw_price_list_find (list, cases[i][0]);

      g_assert_cmpstr (price != NULL ? dw_price_get_name (price) : NULL, ==, cases[i][1]);
    }
}

static void
test_rates (void)
{
  static const struct
  {
    const char *model;
    DwTokens tokens;
    gboolean is_sum;
    double dollars;
  } cases[] = {
    { "plain", { 1, 10, 100, 1000 }, FALSE, 1 + 20 + 100 + 1000 },
    { "free", { 1, 10, 100, 1000 }, FALSE, 0 },
    { "long", { 100000, 7, 60000, 40000 }, FALSE, 100000 + 14 + 30000 + 120000 },
    { "long", { 100001, 7, 60000, 40000 }, FALSE, 400004 + 35 + 360000 + 120000 },
    { "long", { 100001, 7, 60000, 40000 }, TRUE, 100001 + 14 + 30000 + 120000 },
    { "long", { 10, 300000, 0, 0 }, FALSE, 10 + 600000 },
    { "long", { 500001, 1, 0, 0 }, FALSE, 4500009 + 2 },
    { "ranged", { 900, 1, 100, 0 }, FALSE, 900 + 2 + 100 },
    { "ranged", { 901, 1, 100, 0 }, FALSE, 2703 + 8 + 300 },
  };
  g_autoptr (DwPriceList) list = new_list (
      "{'plain':" RATES ",'free':{'input_cost_per_token':0,'output_cost_per_token':0.0},"
      "'long':{'input_cost_per_token':1,'output_cost_per_token':2,"
      "'cache_read_input_token_cost':0.5,'cache_creation_input_token_cost':3,"
      "'input_cost_per_token_above_500000_tokens':9,'input_cost_per_token_above_200k_tokens':4,"
      "'output_cost_per_token_above_200k_tokens':5,"
      "'cache_read_input_token_cost_above_200k_tokens':6,"
      "'input_cost_per_token_above_1k_tokens_priority':99},"
      "'ranged':{'output_cost_per_token':8,'tiered_pricing':["
      "{'range':[1000,2000],'input_cost_per_token':3},"
      "{'range':[0,1000],'input_cost_per_token':1,'output_cost_per_token':2}]}}");

  for (guint i = 0; i < G_N_ELEMENTS (cases); i++)
    g_assert_cmpfloat_with_epsilon (dw_price_estimate (dw_price_list_find (list, cases[i].model),
                                                       &cases[i].tokens, DW_RATE_TIER_STANDARD,
                                                       cases[i].is_sum),
                                    cases[i].dollars, 1e-6);
}

static void
test_tiers (void)
{
  static const struct
  {
    const char *model;
    DwTokens tokens;
    DwRateTier tier;
    double dollars;
  } cases[] = {
    { "hour", { 0, 0, 0, 30, 10 }, DW_RATE_TIER_STANDARD, 25 + 70 },
    { "hour", { 1, 10 }, DW_RATE_TIER_FAST, 21 * 6 },
    { "hour", { 1, 10 }, DW_RATE_TIER_FAST | DW_RATE_TIER_US, 21 * 9 },
    { "us.anthropic.hour", { 1, 10 }, DW_RATE_TIER_STANDARD, 21 * 1.5 },
    { "global.anthropic.hour", { 1, 10 }, DW_RATE_TIER_STANDARD, 21 },
    { "hour", { 1, 10 }, DW_RATE_TIER_PRIORITY, DW_COST_UNKNOWN },
    { "keyed", { 1, 10, 100 }, DW_RATE_TIER_PRIORITY, 2 + 60 + 100 },
    { "keyed", { 1, 10, 100 }, DW_RATE_TIER_FAST, 2 + 60 + 100 },
    { "keyed", { 1, 10, 100 }, DW_RATE_TIER_FLEX, 0.5 + 10 + 25 },
    { "keyed", { 2000, 10 }, DW_RATE_TIER_PRIORITY, 2000 * 9 + 10 * 5 * 3 },
    { "keyed", { 1, 10 }, DW_RATE_TIER_BATCH, DW_COST_UNKNOWN },
  };
  g_autoptr (DwPriceList) list = new_list (
      "{'hour':{'input_cost_per_token':1,'output_cost_per_token':2,"
      "'cache_creation_input_token_cost':1.25,'cache_creation_input_token_cost_above_1hr':7,"
      "'provider_specific_entry':{'fast':6,'us':1.5}},"
      "'keyed':{'input_cost_per_token':1,'output_cost_per_token':2,"
      "'cache_read_input_token_cost':0.5,'input_cost_per_token_flex':0.5,"
      "'input_cost_per_token_priority':2,'output_cost_per_token_priority':6,"
      "'input_cost_per_token_above_1k_tokens':4,'output_cost_per_token_above_1k_tokens':5,"
      "'input_cost_per_token_above_1k_tokens_priority':9}}");

  for (guint i = 0; i < G_N_ELEMENTS (cases); i++)
    g_assert_cmpfloat_with_epsilon (dw_price_estimate (dw_price_list_find (list, cases[i].model),
                                                       &cases[i].tokens, cases[i].tier, FALSE),
                                    cases[i].dollars, 1e-6);
}

static void
test_built_in_names (void)
{
  static const char *const cases[][2] = {
    { "claude-sonnet-4-5-20250929", "claude-sonnet-4-5" },
    { "us.anthropic.claude-sonnet-4-5-20250929-v1:0[1m]", "claude-sonnet-4-5" },
    { "bedrock/global.anthropic.claude-opus-4-6-v1", "claude-opus-4-6" },
    { "arn:aws:bedrock:eu-west-1:1:inference-profile/eu.anthropic.claude-opus-4-7",
      "claude-opus-4-7" },
    { "vertex_ai/claude-haiku-4-5@20251001", "claude-haiku-4-5" },
    { "claude-opus-4-6@default", "claude-opus-4-6" },
    { "claude-opus-4.6-1m", "claude-opus-4-6" },
    { "claude-4.5-sonnet", "claude-sonnet-4-5" },
    { "claude-opus-4-0", "claude-opus-4" },
    { "openrouter/anthropic/claude-opus-4.5", "claude-opus-4-5" },
    { "gpt-5.4-2026-03-05", "gpt-5.4" },
    { "openai.gpt-5.5", "gpt-5.5" },
    { "models/gemini-2.5-pro", "gemini-2.5-pro" },
    { "claude-opus-4-99", NULL },
    { "deepseek-flash-v9", NULL },
  };
  g_autoptr (DwContext) context = dw_test_new_context ();
  g_autoptr (DwPriceFile) prices = dw_price_file_load (context->config, NULL);

  g_assert_cmpint (prices->built_in_date, >, 0);
  for (guint i = 0; i < G_N_ELEMENTS (cases); i++)
    {
      const DwPrice *price = dw_price_list_find (prices->built_in, cases[i][0]);

      g_assert_cmpstr (price != NULL ? dw_price_get_name (price) : NULL, ==, cases[i][1]);
    }
}

static void
assert_fetch_fails (const char *cause)
{
  g_autoptr (DwTestRun) run = dw_test_run ("usage", "--fetch-prices", NULL);
  g_autofree char *stored = NULL;

  g_assert_cmpint (run->status, ==, 1);
  dw_test_assert_contains (run->err, cause);
  stored = dw_test_read (STORED);
  g_assert_cmpstr (stored, ==, GOOD_LIST);
}

static void
test_fetch (void)
{
  static const char *const bad[] = { "<html>Sign in</html>", "{\"tern\":{\"input_", "{}", "[]",
                                     "" };
  g_autoptr (DwTestServer) server = dw_test_server_new ();
  const char *url = dw_test_server_url (server, "/list");
  g_autoptr (DwTestRun) run = NULL;
  g_autofree char *before = NULL;
  g_autofree char *after = NULL;

  dw_test_write_quoted (DW_TEST_CONFIG, "{'price_list_url':'%s'}", url);
  dw_test_server_answer (server, "/list", 200, "", GOOD_LIST);
  run = dw_test_run ("usage", "--fetch-prices", "--json", NULL);
  dw_test_assert_quoted (run->json, "{'price_list':{'models':1,'path':'%s'}}",
                         dw_test_path (STORED));

  for (guint i = 0; i < G_N_ELEMENTS (bad); i++)
    {
      dw_test_server_answer (server, "/list", 200, "", bad[i]);
      assert_fetch_fails (url);
    }
  dw_test_server_answer (server, "/list", 500, "", "{\"gull\":" GOOD_LIST "}");
  assert_fetch_fails ("500");

  before = dw_test_server_dup_requests (server);
  dw_test_run_free (dw_test_run ("usage", NULL));
  dw_test_write_quoted (DW_TEST_CONFIG, "{'price_list_url':'%s','offline':true}", url);
  assert_fetch_fails ("offline");
  after = dw_test_server_dup_requests (server);
  g_assert_cmpstr (after, ==, before);
}

static void
test_own_list (void)
{
  g_autoptr (DwTestRun) configured = NULL;
  g_autoptr (DwTestRun) broken = NULL;
  g_autoptr (DwTestRun) missing = NULL;

  dw_test_write (STORED, GOOD_LIST);
  dw_test_write_quoted (DW_TEST_CONFIG, "{'price_list':'mine.json'}");
  dw_test_write_quoted (".config/driftwood/mine.json", "\xef\xbb\xbf{'a':%s,\r\n\r\n'b':%s}\r\n",
                        RATES, RATES);
  configured = dw_test_run ("usage", "--json", NULL);
  dw_test_assert_quoted (configured->json, "{'price_list':{'models':2}}");

  dw_test_write (".config/driftwood/mine.json", "{}");
  broken = dw_test_run ("usage", "--json", NULL);
  g_assert_cmpint (broken->status, ==, 0);
  dw_test_assert_quoted (broken->json, "{'price_list':null}");
  dw_test_assert_contains (broken->err, "mine.json: not a price list");

  missing = dw_test_run ("usage", "--prices", "absent.json", NULL);
  g_assert_cmpint (missing->status, ==, 1);
  dw_test_assert_contains (missing->err, "absent.json");
}

int
main (int argc, char **argv)
{
  dw_test_init (&argc, &argv);
  dw_test_add ("/prices/names", test_names);
  dw_test_add ("/prices/rates", test_rates);
  dw_test_add ("/prices/tiers", test_tiers);
  dw_test_add ("/prices/built-in-names", test_built_in_names);
  dw_test_add ("/prices/fetch", test_fetch);
  dw_test_add ("/prices/own-list", test_own_list);
  return g_test_run ();
}
