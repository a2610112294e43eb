/* The entry points for libFuzzer; build-aux/fuzz runs them. */
#include "dw-mutate.h"
#include "dw-targets.h"
#include "records/dw-store.h"

#include <string.h>

int LLVMFuzzerInitialize (int *argc, char ***argv);
int LLVMFuzzerTestOneInput (const guint8 *data, size_t size);
size_t LLVMFuzzerCustomMutator (guint8 *data, size_t size, size_t max_size, unsigned int seed);
size_t LLVMFuzzerMutate (guint8 *data, size_t size, size_t max_size);

static const DwFuzzTarget *target;
static DwSpecimens *specimens;

static void
write_seeds (const char *fixture, const char *corpus)
{
  const DwSpecimen *specimen = dw_specimens_get (specimens, fixture);

  for (guint i = 0; i < specimen->pieces->len; i++)
    {
      const DwSpecimenPiece *piece = specimen->pieces->pdata[i];
      g_autoptr (GString) seed = g_string_new (NULL);
      g_autofree char *path = g_strdup_printf ("%s/seed-%08x-%u", corpus, g_str_hash (fixture), i);

      if (!g_regex_match_simple (target->seeds, piece->name, 0, 0))
        continue;
      if (target->has_header)
        g_string_printf (seed, "%s %s\n", fixture, piece->name);
      g_string_append_len (seed, g_bytes_get_data (piece->original, NULL),
                           (gssize) g_bytes_get_size (piece->original));
      g_file_set_contents_full (path, seed->str, (gssize) seed->len, G_FILE_SET_CONTENTS_NONE, 0600,
                                NULL);
    }
}

/* The script gives each run a home of its own, so the cache starts empty. */
int
LLVMFuzzerInitialize (int *argc, char ***argv)
{
  g_autoptr (DwStore) store = dw_store_new_for_folder (DW_FIXTURES);
  g_auto (GStrv) found = store->find (store, "*/*/expected.json", NULL);
  g_autoptr (DwContext) context = dw_context_new (NULL, FALSE, NULL);
  g_autofree char *scratch = g_build_filename (g_get_user_cache_dir (), "driftwood-fuzz", NULL);
  const char *corpus = g_getenv ("DW_FUZZ_CORPUS");

  for (target = dw_targets; g_strcmp0 (target->name, g_getenv ("DW_FUZZ_TARGET")) != 0; target++)
    if (target->name == NULL)
      break;
  if (target->name == NULL || corpus == NULL || context == NULL)
    g_error ("Run this through build-aux/fuzz, with the name of a target");

  g_log_set_always_fatal (G_LOG_LEVEL_CRITICAL | G_LOG_LEVEL_WARNING);
  specimens = dw_specimens_new (context, DW_FIXTURES, scratch);
  for (GStrv path = found; *path != NULL && target->seeds != NULL; path++)
    {
      g_autofree char *fixture = g_path_get_dirname (*path);

      write_seeds (fixture, corpus);
    }
  return 0;
}

int
LLVMFuzzerTestOneInput (const guint8 *data, size_t size)
{
  target->run (specimens, data, size);
  return 0;
}

/* Leaves a header alone, and for the readers mostly keeps JSON valid. */
size_t
LLVMFuzzerCustomMutator (guint8 *data, size_t size, size_t max_size, unsigned int seed)
{
  const guint8 *newline = target->has_header ? memchr (data, '\n', size) : NULL;
  size_t start = newline != NULL ? (size_t) (newline + 1 - data) : 0;
  g_autoptr (GRand) rand = NULL;
  g_autoptr (GString) body = NULL;

  if (start >= max_size)
    return max_size;
  if (start == 0 || seed % 4 == 0)
    return start + LLVMFuzzerMutate (data + start, size - start, max_size - start);

  rand = g_rand_new_with_seed (seed);
  body = g_string_new_len ((const char *) data + start, (gssize) (size - start));
  dw_mutate (body, rand);
  g_string_truncate (body, max_size - start);
  memcpy (data + start, body->str, body->len);
  return start + body->len;
}
