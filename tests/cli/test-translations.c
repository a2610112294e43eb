/* The catalogs are shown to people, and never reach what is stored or what programs read. */
#include "support/dw-test.h"

#include <locale.h>
#include <string.h>
#include <unistd.h>

#define STAND_IN "/usr/lib/locale/C.utf8"

/* gettext translates in any locale but C, so glibc's C.utf8 will do under another name. */
static gboolean
speak (const char *language)
{
  if (g_file_test (STAND_IN, G_FILE_TEST_IS_DIR))
    {
      g_assert_no_errno (symlink (STAND_IN, dw_test_path ("de_DE.UTF-8")));
      g_setenv ("LOCPATH", dw_test_path (""), TRUE);
      /* glibc's newlocale() leaks its copy of LOCPATH. */
      g_setenv ("LSAN_OPTIONS", "detect_leaks=0", TRUE);
    }
  else if (setlocale (LC_MESSAGES, "de_DE.UTF-8") == NULL)
    {
      g_test_skip ("There is no locale in which gettext translates");
      return FALSE;
    }

  g_setenv ("LANG", "de_DE.UTF-8", TRUE);
  g_setenv ("LANGUAGE", language, TRUE);
  return TRUE;
}

static void
assert_has (const char *text, const char *part)
{
  if (strstr (text, part) == NULL)
    g_error ("“%s” is not in: %s", part, text);
}

static void
assert_run_has (DwTestRun *run, const char *part)
{
  assert_has (run->out, part);
  dw_test_run_free (run);
}

static char *
read_text (const char *relative)
{
  char *text = NULL;

  g_assert_true (g_file_get_contents (dw_test_path (relative), &text, NULL, NULL));
  return text;
}

static void
write_damaged_session (void)
{
  dw_test_write (".codex/sessions/2026/03/01/"
                 "rollout-2026-03-01T10-00-00-11111111-1111-4111-8111-111111111111.jsonl",
                 "{\"timestamp\":\"2026-03-01T10:00:00Z\",\"type\":\"session_meta\",\"payload\":"
                 "{\"id\":\"11111111-1111-4111-8111-111111111111\",\"cwd\":\"/work\"}}\n"
                 "{\"torn\n"
                 "{\"timestamp\":\"2026-03-01T10:00:01Z\",\"type\":\"response_item\",\"payload\":"
                 "{\"type\":\"message\",\"role\":\"user\",\"content\":"
                 "[{\"type\":\"input_text\",\"text\":\"Hello\"}]}}\n"
                 "{\"timestamp\":\"2026-03-01T10:00:02Z\",\"type\":\"event_msg\",\"payload\":"
                 "{\"type\":\"turn_aborted\"}}\n");
}

static void
test_german (void)
{
  if (!speak ("de"))
    return;

  assert_run_has (dw_test_run ("--help", NULL), "Sitzungen auflisten");
  assert_run_has (dw_test_run ("list", "--help", NULL), "JSON ausgeben");
  /* This comes from data/. */
  assert_run_has (dw_test_run ("bench", "--published", NULL), "unter der MIT-Lizenz");
}

static void
test_wide_columns (void)
{
  if (!speak ("zh_CN"))
    return;

  /* The heading's three characters take six of the column's eleven cells, as in "antigravity". */
  assert_run_has (dw_test_run ("agents", NULL), "智能体       名称");
}

static void
test_index (void)
{
  write_damaged_session ();
  if (!speak ("de"))
    return;

  /* It is this run that fills the index. */
  assert_run_has (dw_test_run ("show", "codex:1111", NULL), "Die Runde wurde unterbrochen.");
  assert_run_has (dw_test_run ("show", "codex:1111", "--json", NULL), "not valid JSON");
  assert_run_has (dw_test_run ("show", "codex:1111", "--json", NULL), "The turn was interrupted.");
  assert_run_has (dw_test_run ("export", "codex:1111", "--format=json", NULL),
                  "The turn was interrupted.");
  assert_run_has (dw_test_run ("export", "codex:1111", "--format=md", NULL), "unterbrochen");
}

static void
test_notice_with_values (void)
{
  g_autoptr (GString) all = g_string_new (NULL);
  g_autoptr (DwTestRun) list = NULL;

  dw_test_use_fixture ("cursor/store");
  if (!speak ("de"))
    return;

  list = dw_test_run ("list", "--json", NULL);
  DW_JSON_FOREACH (session, list->json)
    {
      g_autoptr (DwTestRun) run = dw_test_run ("show", dw_json_string (session, "id"), NULL);

      g_string_append (all, run->out);
    }
  assert_has (all->str, "Kontext: 12000 von 200000 Token.");
}

static void
test_report (void)
{
  g_autofree char *report = NULL;

  write_damaged_session ();
  dw_test_write (".local/share/driftwood/baselines/codex.json", "{}");
  if (!speak ("de"))
    return;

  assert_run_has (
      dw_test_run ("check", "--agent=codex", "--skip-update", "--output=report.json", NULL),
      "codex");
  report = read_text ("report.json");
  assert_has (report, "not a baseline that this version of Driftwood can read");
}

static void
test_board (void)
{
  g_autoptr (DwTestRun) english = dw_test_run ("bench", "--published", "--json", NULL);
  g_autoptr (DwTestRun) german = NULL;

  if (!speak ("de"))
    return;

  german = dw_test_run ("bench", "--published", "--json", NULL);
  g_assert_nonnull (german->json);
  g_assert_cmpstr (german->out, ==, english->out);
}

int
main (int argc, char **argv)
{
  dw_test_init (&argc, &argv);
  dw_test_add ("/translations/german", test_german);
  dw_test_add ("/translations/notice-with-values", test_notice_with_values);
  dw_test_add ("/translations/wide-columns", test_wide_columns);
  dw_test_add ("/translations/untranslated/index", test_index);
  dw_test_add ("/translations/untranslated/report", test_report);
  dw_test_add ("/translations/untranslated/board", test_board);
  return g_test_run ();
}
