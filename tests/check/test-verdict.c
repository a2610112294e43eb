/* dw_verdict_decide() as a pure function: on each situation in data/verdicts.json, and on every
 * combination of inputs. */
#include "check/dw-verdict.h"
#include "json/dw-json-writer.h"

static DwJson *table;

static void
read_versions (DwVerdictInput *input, const DwJson *given)
{
  const char *source = dw_json_string (given, "source");
  const char *probed = dw_json_string (given, "probe_latest");

  input->verified = dw_json_string (given, "verified");
  input->has_program = dw_json_bool (given, "on_path") ? DW_ANSWER_YES : DW_ANSWER_NO;
  if (input->has_program == DW_ANSWER_YES && !g_str_equal (source, "skipped"))
    input->installed = dw_json_string (given, "installed");
  input->has_keywords = dw_json_bool (given, "risky_notes");
  input->used_cache = g_str_has_suffix (source, "_cached");
  input->source_failed = g_str_equal (source, "bad_response") || g_str_equal (source, "no_version");

  if (input->used_cache || g_str_equal (source, "fetched"))
    {
      input->latest = dw_json_string (given, "latest");
      input->latest_status = input->used_cache ? DW_LATEST_CACHED : DW_LATEST_FETCHED;
    }
  else if (g_str_equal (source, "not_configured"))
    input->latest_status = DW_LATEST_NOT_CONFIGURED;
  else if (g_str_equal (source, "skipped") || g_str_equal (source, "no_version"))
    input->latest_status = DW_LATEST_NO_VERSION;
  else
    input->latest_status = DW_LATEST_FETCH_FAILED;

  if (g_strcmp0 (probed, input->latest) > 0)
    input->latest = probed;
}

static void
read_sample (DwVerdictInput *input, const DwJson *given)
{
  const char *sample = dw_json_string (given, "sample");

  input->has_sessions = !g_str_equal (sample, "none") && !g_str_equal (sample, "store_moved");
  if (input->has_sessions && !g_str_equal (sample, "no_baseline"))
    input->sample_matches = g_str_has_suffix (sample, "drift") ? DW_ANSWER_NO : DW_ANSWER_YES;
  input->sample_is_thin = g_str_has_prefix (sample, "thin");
  input->probe_failed = !dw_json_equals (given, "probe", "ok");
  input->layout_failed =
      g_str_equal (sample, "store_moved") || !dw_json_equals (given, "contract", "ok");

  if (dw_json_bool (given, "force_fresh"))
    input->stale_reason = DW_STALE_FORCED_FRESH;
  if (dw_json_bool (given, "force_fresh") || !input->has_sessions)
    return;

  input->sample_is_stale = !dw_json_equals (given, "age", "fresh");
  if (input->has_program == DW_ANSWER_NO)
    input->stale_reason = DW_STALE_NO_PROGRAM;
  else if (input->sample_is_stale)
    input->stale_reason = dw_json_equals (given, "age", "older_than_cli")
                              ? DW_STALE_OLDER_THAN_PROGRAM
                              : DW_STALE_OLDER_THAN_WINDOW;
}

/* Runs of another build, or of one whose version is unknown, are no evidence. */
static void
read_run (DwVerdictInput *input, const char *run)
{
  gboolean has_passed = g_str_equal (run, "pass") || g_str_equal (run, "pass_thin");

  if (input->installed != NULL && (has_passed || g_str_equal (run, "mismatch")))
    {
      input->prebump_matches = has_passed ? DW_ANSWER_YES : DW_ANSWER_NO;
      input->prebump_is_thin = g_str_equal (run, "pass_thin");
    }

  for (DwFailure failure = DW_FAILURE_NONE + 1; failure < DW_N_FAILURES; failure++)
    if (g_str_has_suffix (run, dw_failure_to_string (failure)))
      input->failure = failure;
}

static void
assert_answer (DwAnswer actual, const DwJson *expect, const char *key)
{
  DwAnswer expected = dw_json_bool (expect, key) ? DW_ANSWER_YES : DW_ANSWER_NO;

  g_assert_cmpint (actual, ==,
                   dw_json_is (dw_json_get (expect, key), DW_JSON_BOOL) ? expected
                                                                        : DW_ANSWER_UNKNOWN);
}

static void
assert_decision (const DwDecision *decision, const DwJson *expect)
{
  g_auto (GStrv) blockers = dw_decision_dup_blocker_codes (decision);
  g_auto (GStrv) expected_blockers = dw_json_dup_strv (expect, "blockers");
  const char *const codes[][2] = {
    { "verdict", dw_verdict_to_string (decision->verdict) },
    { "scope", dw_scope_to_string (decision->scope) },
    { "confidence", dw_level_to_string (decision->confidence) },
    { "severity", dw_level_to_string (decision->severity) },
    { "recommendation", dw_recommendation_to_string (decision->recommendation) },
    { "next_action_code", dw_next_action_to_string (decision->next_action) },
    { "latest_status", dw_latest_status_to_string (decision->latest_status) },
    { "stale_reason", dw_stale_reason_to_string (decision->stale_reason) },
  };

  for (gsize i = 0; i < G_N_ELEMENTS (codes); i++)
    g_assert_cmpstr (codes[i][1], ==, dw_json_string (expect, codes[i][0]));
  g_assert_cmpstrv (blockers, expected_blockers);
  g_assert_cmpint (decision->is_stale, ==, dw_json_bool (expect, "is_stale"));
  assert_answer (decision->supports_installed, expect, "supports_installed");
  assert_answer (decision->supports_latest, expect, "supports_latest");
  assert_answer (decision->matches, expect, "schema_matches_baseline");
}

static void
test_case (gconstpointer data)
{
  g_autoptr (DwJson) whole = dw_json_merge (dw_json_get (table, "usual"), data);
  const DwJson *given = dw_json_get (whole, "given");
  DwVerdictInput input = {
    .is_present = TRUE,
    .is_daily = dw_json_equals (given, "mode", "daily"),
    .has_driver = dw_json_bool (given, "driver"),
  };
  DwDecision decision;

  read_versions (&input, given);
  read_sample (&input, given);
  DW_JSON_FOREACH (run, dw_json_get (given, "runs"))
    read_run (&input, run->string);
  if (dw_json_equals (given, "sample", "no_baseline"))
    input.prebump_matches = DW_ANSWER_UNKNOWN;

  decision = dw_verdict_decide (&input);
  assert_decision (&decision, dw_json_get (whole, "expect"));
}

static void
test_thin (void)
{
  g_assert_true (dw_verdict_is_thin (2, 6, 24));
  g_assert_false (dw_verdict_is_thin (2, 6, 25));
  g_assert_false (dw_verdict_is_thin (3, 6, 3));
  g_assert_false (dw_verdict_is_thin (0, 0, 0));
}

static void
assert_reason (const DwVerdictInput *input, DwUnknownReason reason, DwHealth health)
{
  DwDecision decision = dw_verdict_decide (input);

  g_assert_cmpint (decision.unknown_reason, ==, reason);
  g_assert_cmpint (decision.health, ==, health);
}

/* Everything is wrong at first, and each repair uncovers the next reason. */
static void
test_unknown_reasons (void)
{
  DwVerdictInput input = { .verified = "1.0.0", .latest = "2.0.0", .sample_is_thin = TRUE };

  assert_reason (&input, DW_UNKNOWN_ABSENT, DW_HEALTH_ABSENT);
  input.is_present = TRUE;
  assert_reason (&input, DW_UNKNOWN_NO_SESSIONS, DW_HEALTH_UNKNOWN);
  input.has_sessions = input.sample_is_stale = TRUE;
  input.stale_reason = DW_STALE_OLDER_THAN_PROGRAM;
  assert_reason (&input, DW_UNKNOWN_NO_BASELINE, DW_HEALTH_UNKNOWN);
  input.sample_matches = DW_ANSWER_YES;
  assert_reason (&input, DW_UNKNOWN_OLDER_THAN_PROGRAM, DW_HEALTH_UNKNOWN);
  input.stale_reason = DW_STALE_NO_PROGRAM;
  assert_reason (&input, DW_UNKNOWN_NOT_RECENT, DW_HEALTH_UNKNOWN);
  input.sample_is_stale = FALSE;
  assert_reason (&input, DW_UNKNOWN_THIN, DW_HEALTH_UNKNOWN);
  input.sample_is_thin = FALSE;
  assert_reason (&input, DW_UNKNOWN_PROGRAM_NOT_SOUGHT, DW_HEALTH_UNKNOWN);
  input.has_program = DW_ANSWER_NO;
  assert_reason (&input, DW_UNKNOWN_NO_PROGRAM, DW_HEALTH_UNKNOWN);
  input.has_program = DW_ANSWER_YES;
  input.stale_reason = DW_STALE_NONE;
  assert_reason (&input, DW_UNKNOWN_NO_VERSION, DW_HEALTH_UNKNOWN);
  input.installed = "1.0.0";
  assert_reason (&input, DW_UNKNOWN_NONE, DW_HEALTH_GOOD);
}

static void
assert_flags (DwVerdictInput input, gboolean is_stale, DwDrift drift, gboolean needs_prebump)
{
  /* A failed probe changes the verdict, and must change no flag. */
  for (input.probe_failed = FALSE; input.probe_failed <= TRUE; input.probe_failed++)
    {
      DwDecision decision = dw_verdict_decide (&input);

      g_assert_cmpint (decision.stale_sample, ==, is_stale);
      g_assert_cmpint (decision.format_drift, ==, drift);
      g_assert_cmpint (decision.needs_prebump, ==, needs_prebump);
      g_assert_cmpint (decision.needs_attention, ==,
                       is_stale || needs_prebump || drift == DW_DRIFT_LOSSY || input.probe_failed);
    }
}

static void
test_flags (void)
{
  DwVerdictInput input = { .is_present = TRUE,
                           .has_driver = TRUE,
                           .has_program = DW_ANSWER_NO,
                           .verified = "1.0.0",
                           .latest = "3.0.0" };

  /* Neither a newer release nor the old history of a removed program is a reason to act. */
  input.has_sessions = input.sample_is_stale = TRUE;
  input.sample_matches = DW_ANSWER_YES;
  assert_flags (input, FALSE, DW_DRIFT_NONE, FALSE);
  input.has_program = DW_ANSWER_YES;
  input.installed = "1.0.0";
  assert_flags (input, TRUE, DW_DRIFT_NONE, FALSE);
  input.installed = "2.0.0";
  assert_flags (input, TRUE, DW_DRIFT_NONE, TRUE);
  input.has_driver = FALSE;
  assert_flags (input, TRUE, DW_DRIFT_NONE, FALSE);
  input.has_driver = TRUE;
  input.sample_is_stale = FALSE;
  assert_flags (input, FALSE, DW_DRIFT_NONE, TRUE);

  input.sample_is_stale = input.has_breaking_findings = TRUE;
  input.sample_matches = DW_ANSWER_NO;
  assert_flags (input, TRUE, DW_DRIFT_LOSSY, TRUE);
  input.prebump_matches = DW_ANSWER_YES;
  assert_flags (input, FALSE, DW_DRIFT_LOSSY, FALSE);
  input.has_breaking_findings = FALSE;
  assert_flags (input, FALSE, DW_DRIFT_HARMLESS, FALSE);
  input.sample_matches = DW_ANSWER_YES;
  input.layout_failed = TRUE;
  assert_flags (input, FALSE, DW_DRIFT_LOSSY, FALSE);
}

/* Takes the next digit, in base @n_choices, off @number. */
static guint
choose (guint *number, guint n_choices)
{
  guint choice = *number % n_choices;

  *number /= n_choices;
  return choice;
}

/* FALSE once @number is past the last combination. */
static gboolean
make_input (DwVerdictInput *input, guint number)
{
  static const char *const versions[] = { NULL, "1.0.0", "2.0.0" };

  *input = (DwVerdictInput){ .is_present = TRUE, .verified = "1.0.0", .has_driver = TRUE };
  input->installed = versions[choose (&number, 3)];
  input->latest = versions[choose (&number, 3)];
  input->latest_status = input->latest != NULL ? DW_LATEST_FETCHED : DW_LATEST_FETCH_FAILED;
  input->sample_matches = choose (&number, 3);
  input->has_sessions = input->sample_matches != DW_ANSWER_UNKNOWN;
  input->sample_is_thin = (gboolean) choose (&number, 2);
  input->stale_reason = choose (&number, DW_N_STALE_REASONS);
  input->sample_is_stale = input->stale_reason == DW_STALE_OLDER_THAN_PROGRAM ||
                           input->stale_reason == DW_STALE_OLDER_THAN_WINDOW;
  input->has_program = input->stale_reason == DW_STALE_NO_PROGRAM ? DW_ANSWER_NO : DW_ANSWER_YES;
  input->prebump_matches = choose (&number, 3);
  input->prebump_is_thin = (gboolean) choose (&number, 2);
  input->layout_failed = (gboolean) choose (&number, 2);
  input->probe_failed = (gboolean) choose (&number, 2);
  return number == 0;
}

static void
test_never_says_more_than_the_evidence (void)
{
  DwVerdictInput input;
  guint n_good = 0;

  for (guint number = 0; make_input (&input, number); number++)
    {
      DwDecision decision = dw_verdict_decide (&input);
      gboolean has_drift =
          input.sample_matches == DW_ANSWER_NO || input.prebump_matches == DW_ANSWER_NO;
      gboolean has_passed = input.prebump_matches == DW_ANSWER_YES;

      if (has_drift || input.layout_failed || input.probe_failed)
        g_assert_true (decision.health < DW_HEALTH_UNKNOWN);
      if (input.layout_failed || input.probe_failed)
        g_assert_true (decision.needs_attention);
      g_assert_cmpint (decision.format_drift != DW_DRIFT_NONE, ==,
                       has_drift || input.layout_failed);
      if (decision.health == DW_HEALTH_UNKNOWN)
        g_assert_cmpint (decision.unknown_reason, !=, DW_UNKNOWN_NONE);
      if (decision.health == DW_HEALTH_GOOD)
        g_assert_true (has_passed ||
                       (input.has_sessions && !input.sample_is_stale && !input.sample_is_thin));
      if (decision.verdict == DW_VERDICT_SUPPORTS_LATEST)
        g_assert_true (has_passed && g_strcmp0 (input.installed, input.latest) == 0);
      n_good += decision.health == DW_HEALTH_GOOD;
    }
  g_assert_cmpuint (n_good, >, 0);
}

int
main (int argc, char **argv)
{
  int status;

  g_test_init (&argc, &argv, NULL);
  table = dw_json_load (DW_SOURCE_ROOT "/tests/data/verdicts.json", NULL);
  g_assert_nonnull (dw_json_first (dw_json_get (table, "cases")));
  DW_JSON_FOREACH (entry, dw_json_get (table, "cases"))
    {
      g_autofree char *name = g_strconcat ("/verdict/case/", entry->key, NULL);

      g_test_add_data_func (name, entry, test_case);
    }
  g_test_add_func ("/verdict/flags", test_flags);
  g_test_add_func ("/verdict/thin", test_thin);
  g_test_add_func ("/verdict/unknown-reasons", test_unknown_reasons);
  g_test_add_func ("/verdict/never-says-more-than-the-evidence",
                   test_never_says_more_than_the_evidence);

  status = g_test_run ();
  g_free (table);
  return status;
}
