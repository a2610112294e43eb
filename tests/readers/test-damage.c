/* Every fixture, cut, mutated and saved by an editor; and all that the fuzzer has found. */
#include "base/dw-text.h"
#include "dw-mutate.h"
#include "dw-soundness.h"
#include "dw-targets.h"
#include "support/dw-test.h"

#include <string.h>

#define CHANGES_A_ROUND 4

static const DwSpecimenPiece *
pick_piece (const DwSpecimen *specimen, GRand *rand)
{
  return specimen->pieces->pdata[g_rand_int_range (rand, 0, (gint32) specimen->pieces->len)];
}

static GString *
copy_piece (const DwSpecimenPiece *piece)
{
  return g_string_new_len (g_bytes_get_data (piece->original, NULL),
                           (gssize) g_bytes_get_size (piece->original));
}

static char *
read_with (const DwSpecimen *specimen, const DwSpecimenPiece *piece, const char *data, gsize size)
{
  char *reading;

  dw_piece_replace (piece, (const guint8 *) data, size);
  reading = dw_read_soundly (specimen);
  dw_piece_restore (piece);
  return reading;
}

static void
assert_same (const char *actual, const char *expected, const char *what)
{
  gsize at = 0;

  while (actual[at] == expected[at] && actual[at] != '\0')
    at++;
  if (actual[at] != expected[at])
    g_error ("%s reads as\n%.400s\nand not as\n%.400s", what, actual + at - MIN (at, 100),
             expected + at - MIN (at, 100));
}

/* A line that is still being written is not there yet. */
static void
cut (const DwSpecimen *specimen, const DwSpecimenPiece *piece, GRand *rand)
{
  g_autoptr (GString) data = copy_piece (piece);
  gsize size = (gsize) g_rand_int_range (rand, 0, (gint32) data->len + 1);
  g_autofree char *torn = read_with (specimen, piece, data->str, size);
  g_autofree char *whole = NULL;

  if (!g_str_has_suffix (piece->name, ".jsonl") || strchr ("\r\n", data->str[size]) != NULL)
    return;

  while (size > 0 && data->str[size - 1] != '\n')
    size--;
  whole = read_with (specimen, piece, data->str, size);
  assert_same (torn, whole, piece->name);
}

static void
mutate (const DwSpecimen *specimen, const DwSpecimenPiece *piece, GRand *rand)
{
  g_autoptr (GString) data = copy_piece (piece);

  for (guint i = 0; i < CHANGES_A_ROUND; i++)
    dw_mutate (data, rand);
  g_free (read_with (specimen, piece, data->str, data->len));
}

static void
save_in_editor (const DwSpecimenPiece *piece)
{
  g_autoptr (GString) data = copy_piece (piece);
  gboolean counts_lines = strstr (data->str, "\"line\":") != NULL;
  gboolean is_lines = g_str_has_suffix (piece->name, ".jsonl");

  if (!g_regex_match_simple ("\\.(jsonl?|md|yaml)$", piece->name, 0, 0) || data->len == 0 ||
      !g_utf8_validate_len (data->str, data->len, NULL) || strchr (data->str, '\r') != NULL)
    return;

  /* A record that names another by its line would mean something else among blank ones. */
  g_string_replace (data, "\n", is_lines && !counts_lines ? "\r\n\r\n" : "\r\n", 0);
  if (!g_str_has_prefix (data->str, DW_BYTE_ORDER_MARK))
    g_string_prepend (data, DW_BYTE_ORDER_MARK);
  dw_piece_replace (piece, (const guint8 *) data->str, data->len);
}

static guint
get_setting (const char *variable, guint usual)
{
  const char *text = g_getenv (variable);

  return text != NULL ? (guint) g_ascii_strtoull (text, NULL, 10) : usual;
}

static void
test_fixture (gconstpointer name)
{
  g_autoptr (DwContext) context = dw_test_new_context ();
  g_autoptr (DwSpecimen) specimen =
      dw_specimen_new (context, dw_test_source_path ("fixtures"), name, dw_test_path ("other"));
  g_autoptr (GRand) rand =
      g_rand_new_with_seed (g_str_hash (name) + get_setting ("DW_TEST_SEED", 0));
  g_autofree char *clean = dw_read_soundly (specimen);
  g_autofree char *saved = NULL;

  for (guint round = get_setting ("DW_TEST_ROUNDS", 12); round > 0; round--)
    (round % 4 == 0 ? cut : mutate) (specimen, pick_piece (specimen, rand), rand);

  for (guint i = 0; i < specimen->pieces->len; i++)
    save_in_editor (specimen->pieces->pdata[i]);
  saved = dw_read_soundly (specimen);
  assert_same (saved, clean, "The copy with byte order marks and CRLF");
}

/* Continue's documents come as records, and Amp's reader decodes its own. */
static void
test_truncated_documents (void)
{
  static const char *const ids[] = { "continue:cut", "amp:T-cut" };

  dw_test_write (".continue/sessions/cut.json",
                 "{\"sessionId\":\"cut\",\"history\":["
                 "{\"message\":{\"role\":\"user\",\"content\":\"Wind it\"}},"
                 "{\"message\":{\"role\":\"assistant\",\"content\":\"It is wou");
  dw_test_write (".local/share/amp/threads/T-cut.json",
                 "{\"id\":\"T-cut\",\"messages\":["
                 "{\"role\":\"user\",\"content\":[{\"type\":\"text\",\"text\":\"Wind it\"}]},"
                 "{\"role\":\"assistant\",\"content\":[{\"type\":\"text\",\"text\":\"It is wou");

  for (guint i = 0; i < G_N_ELEMENTS (ids); i++)
    {
      g_autoptr (DwTestRun) run =
          dw_test_run_expect (dw_test_run ("show", "--json", ids[i], NULL), 0);

      dw_test_assert_json (run->json, "{\"unreadable_records\": 1, \"events\": ["
                                      "{\"text\": \"Wind it\"}, {\"text\": \"It is wou…\"}]}");
    }
}

static void
test_finds (void)
{
  g_autoptr (DwContext) context = dw_test_new_context ();
  g_autoptr (DwSpecimens) specimens =
      dw_specimens_new (context, dw_test_source_path ("fixtures"), dw_test_path ("other"));
  guint n_finds = 0;

  for (const DwFuzzTarget *target = dw_targets; target->name != NULL; target++)
    {
      g_autofree char *folder =
          g_build_filename (dw_test_source_path ("fuzz/finds"), target->name, NULL);
      g_autoptr (GDir) finds = g_dir_open (folder, 0, NULL);
      const char *name;

      for (; finds != NULL && (name = g_dir_read_name (finds)) != NULL; n_finds++)
        {
          g_autofree char *path = g_build_filename (folder, name, NULL);
          g_autofree char *data = NULL;
          gsize size = 0;

          g_test_message ("%s", path);
          g_assert_true (g_file_get_contents (path, &data, &size, NULL));
          g_assert_true (target->run (specimens, (const guint8 *) data, size));
        }
    }
  g_assert_cmpuint (n_finds, >, 0);
}

int
main (int argc, char **argv)
{
  dw_test_init (&argc, &argv);
  dw_test_add_for_each_fixture ("/damage", test_fixture);
  dw_test_add ("/truncated-documents", test_truncated_documents);
  dw_test_add ("/finds", test_finds);
  return g_test_run ();
}
