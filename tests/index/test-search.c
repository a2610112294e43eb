#include "index/dw-transcript.h"
#include "index/search/dw-needle-private.h"
#include "index/search/dw-search.h"
#include "index/search/dw-signature-private.h"
#include "index/search/dw-words-private.h"
#include "index/storage/dw-database-private.h"
#include "support/dw-test-chat.h"
#include "support/dw-test-history.h"

#include <glib/gstdio.h>
#include <string.h>

static DwIndex *
index_history (void)
{
  DwTestLog net = dw_test_log_init ("net", 1);
  DwTestLog ui = dw_test_log_init ("ui", 2);
  DwTestLog docs = dw_test_log_init ("docs", 3);

  dw_test_log_prompt (&net, "Fix the backoff");
  dw_test_log_reply (&net, "It is in src/net/backoff.c; see #4821 and\n  std::vector.", 0, 1);
  dw_test_log_result (&net, dw_test_log_call (&net, "git push --force"),
                      "parseHTTPResponse max_retry_count ptr->next timeout", TRUE);

  ui.cwd = "/work/Shop Front";
  dw_test_log_prompt (&ui, "Style the cart");
  dw_test_log_prompt (&ui, "修复数据库连接的timeout问题");
  dw_test_log_reply (&ui, "ΟΔΟΣ Größe İzmir. The vector is in std, with a backoff.", 0, 1);

  dw_test_log_prompt (&docs, "Write the manual");
  dw_test_log_reply (&docs, "A timeout is explained.", 0, 1);
  dw_test_log_result (&docs, dw_test_log_call (&docs, "cat notes"),
                      "backoff retry \"one\\nsecond\" \033[1;31mred", FALSE);
  return dw_test_new_index ();
}

static void
test_language (void)
{
  static const char *const cases[][2] = {
    { "BACKOFF", "net ui docs" },
    { "timeout", "ui docs net" },
    { "back", "net ui docs" },
    { "ackoff", "net ui docs" },
    { "ck", "" },
    { "backoff -ackoff", "net ui docs" },
    { "backoff manual", "docs" },
    { "backoff -manual", "net ui" },
    { "-timeout", "" },
    { "-cart -\"the manual\"", "net" },
    { "src/net/backoff.c", "net" },
    { "std::vector", "net" },
    { "std vector", "ui net" },
    { "#4821", "net" },
    { "--force", "net" },
    { "->", "net" },
    { "\"and std\"", "net" },
    { "\"std and\"", "" },
    { "“vector is in”", "ui" },
    { "\"vector is", "ui" },
    { "response", "net" },
    { "httpresp", "net" },
    { "parsehttpresponse", "net" },
    { "parsehttpresponses", "" },
    { "retry_count", "net" },
    { "count", "net" },
    { "second red", "docs" },
    { "数据库", "ui" },
    { "库", "ui" },
    { "题", "ui" },
    { "数库", "" },
    { "的timeout问", "ui" },
    { "οδος größe izmir", "ui" },
    { "backoff in:prompt", "net" },
    { "backoff in:reply", "ui net" },
    { "backoff in:tool", "docs" },
    { "backoff -in:tool", "net ui" },
    { "agent:claude-code", "docs ui net" },
    { "agent:codex", "" },
    { "agent:codex agent:claude cart", "ui" },
    { "project:\"shop front\"", "ui" },
    { "-project:shop", "docs net" },
    { "branch:main model:claude-test tool:bash", "docs net" },
    { "is:error", "net" },
    { "is:starred", "" },
    { "after:2026-12-02", "docs ui" },
    { "before:2026-12-02", "net" },
    { "after:never", "" },
    { "", "docs ui net" },
    { "\" \" \"\"", "docs ui net" },
    { "\xff NOT ( * ^ ' : -", "" },
  };
  g_autoptr (DwIndex) index = index_history ();

  for (gsize i = 0; i < G_N_ELEMENTS (cases); i++)
    {
      g_test_message ("Case %" G_GSIZE_FORMAT, i);
      g_assert_cmpstr (dw_test_search (index, cases[i][0]), ==, cases[i][1]);
    }
}

static void
test_edited_files (void)
{
  g_autoptr (DwIndex) index = NULL;

  dw_test_use_fixture ("claude/demo");
  index = dw_test_new_index ();
  g_assert_cmpstr (dw_test_search (index, "file:booking/reserve.ts"), ==,
                   "02bcc44c-5aa9-4f8f-88ce-970894005c29");
  g_assert_cmpstr (dw_test_search (index, "file:booking/cancel.ts"), ==, "");
}

static void
edit (DwTestChat *chat, const char *path, gboolean is_error)
{
  g_autofree char *arguments =
      g_strdup_printf ("{\"path\":\"%s\",\"oldText\":\"a\",\"newText\":\"b\"}", path);

  dw_test_chat_call (chat, "edit", arguments, NULL);
  dw_test_chat_answer (chat, "Answered", is_error);
}

static DwEventId
find_first_hit (DwIndex *index, const char *text)
{
  g_autoptr (DwQuery) query = dw_query_parse (text);
  g_autoptr (GPtrArray) results = dw_index_search (index, query, NULL, NULL, NULL);
  GPtrArray *hits;

  g_assert_cmpuint (results->len, ==, 1);
  hits = ((DwSearchResult *) results->pdata[0])->hits;
  g_assert_cmpuint (hits->len, >, 0);
  return ((DwHit *) hits->pdata[0])->event;
}

static void
test_paths_of_edits (void)
{
  static const char *const cases[][2] = {
    { "file:/work/shop/src/cart.py", "shop" },
    { "file:/work/shop//src/../src/cart.py", "shop" },
    { "file:./src/cart.py", "shop" },
    { "file:/work/lib/cart.py", "shop" },
    { "file:/work/shop/", "shop" },
    { "file:/work/sho/", "" },
    { "file:/work/other/src/cart.py", "" },
    { "file:refused.py", "" },
    { "file:C:\\shop\\src\\till.py", "windows" },
    { "-file:/work/shop/src/cart.py", "windows" },
  };
  g_autoptr (DwTestChat) shop = dw_test_chat_new ("shop", "/work/shop");
  g_autoptr (DwTestChat) windows = dw_test_chat_new ("windows", "C:\\shop");
  g_autoptr (DwIndex) index = NULL;
  g_autoptr (DwSession) session = NULL;

  dw_test_chat_ask (shop, "Mend src/cart.py");
  dw_test_chat_call (shop, "read", "{\"path\":\"src/cart.py\"}", "a");
  edit (shop, "../lib/cart.py", FALSE);
  edit (shop, "src/cart.py", TRUE);
  edit (shop, "src/cart.py", FALSE);
  edit (shop, "/work/shop/src/cart.py", FALSE);
  edit (shop, "refused.py", TRUE);
  dw_test_chat_ask (windows, "Mend the till");
  edit (windows, "src/till.py", FALSE);
  index = dw_test_new_index ();

  for (gsize i = 0; i < G_N_ELEMENTS (cases); i++)
    {
      g_test_message ("%s", cases[i][0]);
      g_assert_cmpstr (dw_test_search (index, cases[i][0]), ==, cases[i][1]);
    }
  g_assert_cmpuint (find_first_hit (index, "file:/work/shop/src/cart.py"), ==, 4);
  g_assert_cmpuint (find_first_hit (index, "file:lib/cart"), ==, 2);
  session = dw_index_get_session (index, "pi", "shop", NULL);
  g_assert_cmpuint (dw_session_count_files (session), ==, 2);
}

static void
test_endings_images_and_tags (void)
{
  g_autoptr (DwTestChat) failed = dw_test_chat_new ("failed", "/work/shop");
  g_autoptr (DwTestChat) mended = dw_test_chat_new ("mended", "/work/shop");
  g_autoptr (DwTestRun) run = NULL;
  g_autoptr (DwIndex) index = NULL;

  dw_test_chat_ask (failed, "Tell #release about #4821");
  edit (failed, "a.py", TRUE);
  dw_test_chat_ask (mended, "Look");
  dw_test_chat_attach (mended, "image/png", DW_TEST_PNG);
  edit (mended, "a.py", TRUE);
  dw_test_chat_reply (mended, "It needs no change.");
  run = dw_test_run ("tag", "mended", "Release", NULL);
  g_assert_cmpint (run->status, ==, 0);
  index = dw_test_new_index ();

  g_assert_cmpstr (dw_test_search (index, "is:failed"), ==, "failed");
  g_assert_cmpstr (dw_test_search (index, "has:image"), ==, "mended");
  g_assert_cmpstr (dw_test_search (index, "-has:image"), ==, "failed");
  g_assert_cmpuint (find_first_hit (index, "has:image"), ==, 1);
  g_assert_cmpstr (dw_test_search (index, "#release"), ==, "mended");
  g_assert_cmpstr (dw_test_search (index, "-#release"), ==, "failed");
  g_assert_cmpstr (dw_test_search (index, "\"#release\""), ==, "failed");
  g_assert_cmpstr (dw_test_search (index, "#4821"), ==, "failed");
}

static void
test_hits (void)
{
  g_autoptr (DwIndex) index = index_history ();
  g_autoptr (DwQuery) query = dw_query_new_regex ("max_\\w+_COUNT", NULL);
  g_autoptr (GPtrArray) results = dw_index_search (index, query, NULL, NULL, NULL);
  const DwHit *hit;

  g_assert_cmpuint (results->len, ==, 1);
  hit = ((DwSearchResult *) results->pdata[0])->hits->pdata[0];
  g_assert_cmpuint (hit->event, ==, 2);
  g_assert_cmpint (hit->kind, ==, DW_EVENT_TOOL);
  g_assert_cmpint (hit->field, ==, DW_FIELD_OUTPUT);
  g_assert_cmpmem (hit->snippet + hit->start, hit->end - hit->start, "max_retry_count", 15);
  g_assert_null (dw_query_new_regex ("(", NULL));
}

static void
test_hard_patterns (void)
{
  DwTestLog log = dw_test_log_init ("trace", 1);
  g_autofree char *filler = g_strnfill (20000, 'x');
  g_autofree char *output = g_strdup_printf ("Traceback %s! KeyError y", filler);
  g_autoptr (DwQuery) deep = dw_query_new_regex ("Traceback(.|\\n)*KeyError", NULL);
  g_autoptr (DwQuery) endless = dw_query_new_regex ("Traceback (x+x+)+\\d", NULL);
  g_autoptr (DwIndex) index = NULL;
  g_autoptr (DwTranscript) transcript = NULL;
  g_autoptr (GPtrArray) results = NULL;
  g_autoptr (GArray) matches = NULL;
  g_autoptr (GError) error = NULL;
  const DwSession *session;

  dw_test_log_prompt (&log, "Run it");
  dw_test_log_result (&log, dw_test_log_call (&log, "run"), output, FALSE);
  index = dw_test_new_index ();

  g_assert_null (dw_index_search (index, endless, NULL, NULL, &error));
  g_assert_error (error, G_IO_ERROR, G_IO_ERROR_INVALID_ARGUMENT);
  g_clear_error (&error);
  results = dw_index_search (index, deep, NULL, NULL, NULL);
  g_assert_cmpuint (results->len, ==, 1);

  session = ((DwSearchResult *) results->pdata[0])->session;
  transcript = dw_transcript_open (index, session->agent, session->id, NULL);
  g_assert_null (dw_transcript_find (transcript, endless, 0, NULL, &error));
  g_assert_error (error, G_IO_ERROR, G_IO_ERROR_INVALID_ARGUMENT);
  matches = dw_transcript_find (transcript, deep, 0, NULL, NULL);
  g_assert_cmpuint (matches->len, ==, 1);
}

static void
test_pages (void)
{
  g_autoptr (DwIndex) index = index_history ();
  g_autoptr (DwQuery) query = dw_query_parse ("backoff");
  g_autoptr (DwFilter) filter = dw_filter_new ();
  g_autoptr (GPtrArray) results = NULL;

  filter->offset = filter->limit = 1;
  results = dw_index_search (index, query, filter, NULL, NULL);
  g_assert_cmpuint (results->len, ==, 1);
  g_assert_cmpstr (((DwSearchResult *) results->pdata[0])->session->id, ==, "ui");
}

static void
test_find (void)
{
  g_autoptr (DwIndex) index = index_history ();
  g_autoptr (DwTranscript) transcript = dw_transcript_open (index, "claude", "net", NULL);
  g_autoptr (DwQuery) query = dw_query_new_literal ("ACKO");
  g_autoptr (GArray) all = dw_transcript_find (transcript, query, 0, NULL, NULL);
  g_autoptr (GArray) first = dw_transcript_find (transcript, query, 1, NULL, NULL);

  g_assert_cmpuint (all->len, ==, 2);
  g_assert_cmpuint (g_array_index (all, DwMatch, 1).event, ==, 1);
  g_assert_cmpuint (first->len, ==, 1);
  g_assert_cmpuint (g_array_index (first, DwMatch, 0).start, ==, strlen ("Fix the b"));
}

/* How many of the index's files have these bytes. */
static guint
count_files_with (gconstpointer bytes, gsize size)
{
  static const char *const paths[] = { DW_TEST_INDEX, DW_TEST_INDEX "-wal" };
  guint count = 0;

  for (gsize i = 0; i < G_N_ELEMENTS (paths); i++)
    {
      g_autoptr (GMappedFile) file = g_mapped_file_new (dw_test_path (paths[i]), FALSE, NULL);
      const char *at = file != NULL ? g_mapped_file_get_contents (file) : NULL;
      const char *end = at != NULL ? at + g_mapped_file_get_length (file) : NULL;

      while (at != NULL && (at = memchr (at, *(const char *) bytes, (gsize) (end - at))) != NULL &&
             ((gsize) (end - at) < size || memcmp (at, bytes, size) != 0))
        at++;
      count += at != NULL;
    }
  return count;
}

static void
write_with_key (const char *id, const char *key)
{
  DwTestLog log = dw_test_log_init (id, 1);

  g_remove (dw_test_path (log.path));
  dw_test_log_prompt (&log, key);
  dw_test_log_result (&log, dw_test_log_call (&log, "env"), key, FALSE);
}

/* Text this short is stored uncompressed, so it can be looked for. */
static void
test_erased_text_leaves_the_files (void)
{
  static const char *const keys[] = { "zq7scrubbed4k", "zq8deleted5w" };
  g_autoptr (DwIndex) index = NULL;

  write_with_key ("other", "harmless");
  write_with_key ("scrubbed", keys[0]);
  write_with_key ("deleted", keys[1]);
  index = dw_test_new_index ();
  for (guint i = 0; i < G_N_ELEMENTS (keys); i++)
    {
      g_assert_cmpuint (count_files_with (keys[i], strlen (keys[i])), >, 0);
      if (i == 0)
        write_with_key ("scrubbed", "[removed]");
      else
        g_remove (dw_test_path (dw_test_log_init ("deleted", 1).path));
      dw_test_refresh (index);
      g_assert_cmpuint (count_files_with (keys[i], strlen (keys[i])), ==, 0);
      g_assert_cmpstr (dw_test_search (index, keys[i]), ==, "");
    }
  g_assert_cmpstr (dw_test_search (index, "removed"), ==, "scrubbed");
  dw_test_assert_equals_rebuilt (index);
}

static gint64
get_schema_version (DwIndex *index)
{
  gint64 version;

  dw_database_begin (index);
  version = dw_database_get_number (index, "PRAGMA schema_version", "");
  g_assert_true (dw_database_end (index, NULL));
  return version;
}

/* VACUUM raises SQLite's schema version. */
static void
test_only_lost_text_rewrites_the_file (void)
{
  DwTestLog log = dw_test_log_init ("grows", 1);
  g_autoptr (DwIndex) index = NULL;
  gint64 version;

  dw_test_log_prompt (&log, "First");
  dw_test_log_result (&log, dw_test_log_call (&log, "env"), "output", FALSE);
  index = dw_test_new_index ();
  version = get_schema_version (index);

  dw_test_log_prompt (&log, "Second");
  g_assert_cmpuint (dw_test_refresh (index), ==, 1);
  g_assert_cmpint (get_schema_version (index), ==, version);
  write_with_key ("grows", "First");
  dw_test_refresh (index);
  g_assert_cmpint (get_schema_version (index), >, version);
}

static const char *
pick (GRand *random, const char *const *choices, gsize n_choices)
{
  return choices[g_rand_int_range (random, 0, (gint32) n_choices)];
}

static char *
make_text (GRand *random, int n_pieces)
{
  static const char *const pieces[] = {
    "a",         "B", "cd", "EF", "Gh", "1",      "_", " ",      ".",          "\n",
    "é",         "É", "数", "据", "한", "ς",      "Σ", "-",      "longerword", "\\n",
    "\033[1;3m", "İ", "i",  "ſ",  "S",  "\u212a", "k", "\u00a0", "🙂",       "9f3ab41c",
  };
  GString *text = g_string_new (NULL);

  while (n_pieces-- > 0)
    g_string_append (text, pick (random, pieces, G_N_ELEMENTS (pieces)));
  return g_string_free (text, FALSE);
}

#define N_TEXTS 9

/* Each is the output of a session, the newest first, whose id is its position. */
static GPtrArray *
write_texts (GRand *random)
{
  GPtrArray *texts = g_ptr_array_new_with_free_func (g_free);

  for (int i = 0; i < N_TEXTS; i++)
    {
      DwTestLog log = dw_test_log_init ((char[]){ (char) ('0' + i), 0 }, 20 - i);

      g_ptr_array_add (texts, make_text (random, i == 0 ? 1200 : 200));
      dw_test_log_result (&log, dw_test_log_call (&log, "?"), texts->pdata[i], FALSE);
    }
  return texts;
}

static char *
cut_phrase (GRand *random, GPtrArray *texts, int max_length)
{
  const char *source = texts->pdata[g_rand_int_range (random, 0, N_TEXTS)];
  int from = g_rand_int_range (random, 0, (int) g_utf8_strlen (source, -1) - max_length);

  return g_utf8_substring (source, from, from + g_rand_int_range (random, 1, max_length));
}

/* @places gets, for each byte of the outcome, where its character is in @text. */
static char *
fold (const char *text, GPtrArray *places)
{
  GString *folded = g_string_new (NULL);

  for (const char *at = text; *at != '\0'; at = g_utf8_next_char (at))
    {
      gunichar character = g_utf8_get_char (at);

      if (!g_unichar_isspace (character))
        g_string_append_unichar (folded, g_unichar_tolower (g_unichar_toupper (character)));
      else if (folded->len == 0 || folded->str[folded->len - 1] != ' ')
        g_string_append_c (folded, ' ');
      while (places != NULL && places->len < folded->len)
        g_ptr_array_add (places, (gpointer) at);
    }
  return g_string_free (folded, FALSE);
}

/* 2 if the phrase is at a word's start, else 1 if it is anywhere. */
static int
scan (const char *text, const char *folded, GPtrArray *places, const char *phrase)
{
  g_autofree char *wanted = fold (phrase, NULL);
  int best = 0;

  for (const char *at = folded; best < 2 && (at = strstr (at, wanted)) != NULL; at++)
    best = dw_words_can_begin (text, places->pdata[at - folded], text + strlen (text)) ? 2 : 1;
  return best;
}

static void
test_agrees_with_a_scan (void)
{
  g_autoptr (GRand) random = g_rand_new_with_seed (4821);
  g_autoptr (GPtrArray) texts = write_texts (random);
  g_autoptr (GPtrArray) folded = g_ptr_array_new_with_free_func (g_free);
  g_autoptr (GPtrArray) places =
      g_ptr_array_new_with_free_func ((GDestroyNotify) g_ptr_array_unref);
  g_autoptr (DwIndex) index = dw_test_new_index ();
  guint n_found[3] = { 0 };

  for (guint i = 0; i < N_TEXTS; i++)
    {
      g_ptr_array_add (places, g_ptr_array_new ());
      g_ptr_array_add (folded, fold (texts->pdata[i], places->pdata[i]));
    }

  for (int round = 0; round < 600; round++)
    {
      g_autofree char *phrase = g_strstrip (cut_phrase (random, texts, round % 3 == 0 ? 90 : 7));
      g_autofree char *other = g_strstrip (cut_phrase (random, texts, 7));
      g_autofree char *query = g_strdup_printf ("\"%s\" -\"%s\" in:tool", phrase, other);
      g_autoptr (GString) wanted = g_string_new (NULL);

      for (int fit = 2; fit >= (g_utf8_strlen (phrase, -1) >= 3 ? 1 : 2); fit--)
        for (guint i = 0; i < N_TEXTS; i++)
          if (scan (texts->pdata[i], folded->pdata[i], places->pdata[i], phrase) == fit &&
              (*other == '\0' ||
               scan (texts->pdata[i], folded->pdata[i], places->pdata[i], other) < 2))
            {
              g_string_append_printf (wanted, "%s%u", wanted->len > 0 ? " " : "", i);
              n_found[fit]++;
            }
      g_assert_cmpstr (dw_test_search (index, query), ==, wanted->str);
    }
  g_assert_cmpuint (MIN (n_found[1], n_found[2]), >, 100);
}

/* Every four letters of these words are in the text. */
static void
test_signature_tells_long_words_apart (void)
{
  static const char text[] = "alloc location authentic identification failure detailed";
  g_autoptr (GBytes) signature = dw_signature_new (text, strlen (text));

  g_assert_true (dw_signature_admits (signature, "dentificatio"));
  g_assert_false (dw_signature_admits (signature, "allocation"));
  g_assert_false (dw_signature_admits (signature, "authentification"));
  g_assert_false (dw_signature_admits (signature, "failed"));
}

/* Text is tested in blocks, for bytes that a longer letter pushes out of place. */
static void
test_needle_at_every_place (void)
{
  static const char *const cases[][2] = {
    { "q", "Q" },
    { "basket", "BAſ\u212aET" },
    { "strings", "ſtrİngs" },
    { "internationalisations", "ınternationaliſations" },
    { "to go", "to\n\tgo" },
    { "über", "ÜBER" },
    { "数据", "数据" },
  };

  for (gsize i = 0; i < G_N_ELEMENTS (cases); i++)
    for (int before = 0; before < 150; before++)
      for (int after = 0; after <= 100; after += 50)
        {
          g_autoptr (DwNeedle) needle = dw_needle_new (cases[i][0], DW_NEEDLE_ANYWHERE);
          g_autofree char *text = g_strdup_printf ("%*s%s%*s", before, "", cases[i][1], after, "");
          gsize start;
          gsize end;

          g_assert_true (dw_needle_find (needle, text, strlen (text), 0, &start, &end, NULL));
          g_assert_cmpuint (start, ==, (gsize) before);
          g_assert_cmpuint (end - start, ==, strlen (cases[i][1]));
        }
}

static char *
make_pattern (GRand *random, GPtrArray *texts)
{
  static const char *const shapes[] = {
    "@",       "@",     "@?",    "@*",    "@+",    "@{0,2}", "@{1}",  "(@)",          "(@)?",
    "(?:@|@)", "(@|)",  "@|",    "(?!@)", "(?=@)", "[@]",    "[^]@]", "[[:alpha:]@]", ".*",
    "\\w+",    "\\x61", "(?x) ", "\\b",
  };
  GString *pattern = g_string_new (NULL);

  for (int count = g_rand_int_range (random, 1, 3); count > 0; count--)
    for (const char *at = pick (random, shapes, G_N_ELEMENTS (shapes)); *at != '\0'; at++)
      {
        g_autofree char *phrase = *at == '@' ? cut_phrase (random, texts, 7) : NULL;
        g_autofree char *escaped = phrase != NULL ? g_regex_escape_string (phrase, -1) : NULL;

        g_string_append_len (pattern, escaped != NULL ? escaped : at, escaped != NULL ? -1 : 1);
      }
  return g_string_free (pattern, FALSE);
}

static void
test_patterns_agree_with_a_scan (void)
{
  g_autoptr (GRand) random = g_rand_new_with_seed (77);
  g_autoptr (GPtrArray) texts = write_texts (random);
  g_autoptr (DwIndex) index = dw_test_new_index ();
  guint n_partial = 0;

  for (int round = 0; round < 300; round++)
    {
      g_autofree char *pattern = make_pattern (random, texts);
      g_autoptr (DwQuery) query = dw_query_new_regex (pattern, NULL);
      g_autoptr (GPtrArray) results =
          query != NULL ? dw_index_search (index, query, NULL, NULL, NULL) : NULL;
      guint found = 0;
      guint wanted = 0;

      /* The call's own input is searched too. */
      if (query == NULL || g_regex_match_simple (pattern, "{\"command\":\"?\"}", G_REGEX_CASELESS,
                                                 G_REGEX_MATCH_NOTEMPTY))
        continue;
      for (guint i = 0; i < results->len; i++)
        found |= 1U << (((DwSearchResult *) results->pdata[i])->session->id[0] - '0');
      for (guint i = 0; i < N_TEXTS; i++)
        wanted |= (guint) g_regex_match_simple (pattern, texts->pdata[i],
                                                G_REGEX_CASELESS | G_REGEX_MULTILINE,
                                                G_REGEX_MATCH_NOTEMPTY)
                  << i;
      g_assert_cmphex (found, ==, wanted);
      n_partial += results->len > 0 && results->len < N_TEXTS;
    }
  g_assert_cmpuint (n_partial, >, 50);
}

static char *
make_sentence (GRand *random, int max_words)
{
  static const char *const words[] = { "the",     "the",     "the",     "other",  "tide",
                                       "tides",   "ebbTide", "reef",    "anchor", "keel",
                                       "keelson", "mast",    "topmast", "gull" };
  g_autofree char *gap = g_strnfill (150, '.');
  GString *sentence = g_string_new (NULL);

  for (int count = g_rand_int_range (random, 1, max_words + 1); count > 0; count--)
    g_string_append_printf (sentence, "%s %s", pick (random, words, G_N_ELEMENTS (words)),
                            max_words > 3 && g_rand_boolean (random) ? gap : "");
  return g_string_free (sentence, FALSE);
}

static char *
dump_rankings (DwIndex *index)
{
  g_autoptr (GRand) random = g_rand_new_with_seed (3);
  GString *dump = g_string_new (NULL);

  for (int round = 0; round < 25; round++)
    {
      g_autofree char *text = make_sentence (random, 3);
      g_autoptr (DwQuery) query = dw_query_parse (text);
      g_autoptr (GPtrArray) results = dw_index_search (index, query, NULL, NULL, NULL);

      for (guint i = 0; i < results->len; i++)
        {
          const DwSearchResult *result = results->pdata[i];

          g_string_append_printf (dump, "\n%s: %s", text, result->session->id);
          for (guint j = 0; j < result->hits->len; j++)
            g_string_append_printf (dump, " %u.%u", ((DwHit *) result->hits->pdata[j])->event,
                                    ((DwHit *) result->hits->pdata[j])->nth);
        }
    }
  return g_string_free (dump, FALSE);
}

/* A session that is read on as it grows has other chunks than one that is read at once. With no
 * signatures, every chunk is read. */
static void
test_order_of_indexing (void)
{
  g_autoptr (GRand) random = g_rand_new_with_seed (9);
  DwTestLog logs[] = { dw_test_log_init ("a", 1), dw_test_log_init ("b", 2),
                       dw_test_log_init ("c", 3), dw_test_log_init ("d", 4),
                       dw_test_log_init ("e", 5) };
  g_autoptr (DwIndex) index = dw_test_new_index ();
  g_autoptr (DwRefresh) refresh = NULL;
  g_autofree char *grown = NULL;
  g_autofree char *rebuilt = NULL;
  g_autofree char *scanned = NULL;

  dw_test_log_inflate (&logs[0], 4);
  for (guint round = 0; round < 30; round++)
    {
      DwTestLog *log =
          &logs[round % 2 == 0 ? 0 : g_rand_int_range (random, 1, G_N_ELEMENTS (logs))];
      g_autofree char *text = make_sentence (random, 5);

      if (round % 3 == 0)
        dw_test_log_prompt (log, text);
      else
        dw_test_log_result (log, dw_test_log_call (log, "?"), text, FALSE);
      if (round % 5 == 4)
        dw_test_refresh (index);
    }

  grown = dump_rankings (index);
  refresh = dw_index_refresh (index, &(DwRefreshOptions){ .rebuild = TRUE }, NULL, NULL);
  rebuilt = dump_rankings (index);
  dw_test_run_sql (DW_TEST_INDEX,
                   "UPDATE state SET signature_version = 0, revision = revision + 1");
  scanned = dump_rankings (index);
  g_assert_cmpuint (strlen (grown), >, 1000);
  g_assert_cmpstr (grown, ==, rebuilt);
  g_assert_cmpstr (grown, ==, scanned);
}

int
main (int argc, char **argv)
{
  dw_test_init (&argc, &argv);
  dw_test_add ("/search/language", test_language);
  dw_test_add ("/search/edited-files", test_edited_files);
  dw_test_add ("/search/paths-of-edits", test_paths_of_edits);
  dw_test_add ("/search/endings-images-and-tags", test_endings_images_and_tags);
  dw_test_add ("/search/hits", test_hits);
  dw_test_add ("/search/hard-patterns", test_hard_patterns);
  dw_test_add ("/search/pages", test_pages);
  dw_test_add ("/search/find", test_find);
  dw_test_add ("/search/erased-text-leaves-the-files", test_erased_text_leaves_the_files);
  dw_test_add ("/search/only-lost-text-rewrites-the-file", test_only_lost_text_rewrites_the_file);
  dw_test_add ("/search/agrees-with-a-scan", test_agrees_with_a_scan);
  dw_test_add ("/search/patterns-agree-with-a-scan", test_patterns_agree_with_a_scan);
  dw_test_add ("/search/order-of-indexing", test_order_of_indexing);
  dw_test_add ("/search/signature-tells-long-words-apart", test_signature_tells_long_words_apart);
  dw_test_add ("/search/needle-at-every-place", test_needle_at_every_place);
  return g_test_run ();
}
