#include "index/search/dw-word-cache-private.h"

#define MAX_WORDS 64

static void
word_clear (gpointer data)
{
  g_array_unref (((DwCachedWord *) data)->chances);
}

static void
word_unref (gpointer data)
{
  if (data != NULL)
    g_rc_box_release_full (data, word_clear);
}

static DwCachedWord *
ref_word (GHashTable *words, const char *key)
{
  DwCachedWord *word = g_hash_table_lookup (words, key);

  if (word == NULL)
    {
      word = g_rc_box_new0 (DwCachedWord);
      word->chances = g_array_new (FALSE, TRUE, sizeof (guint8));
      g_hash_table_insert (words, g_strdup (key), word);
    }
  return g_rc_box_acquire (word);
}

GPtrArray *
dw_word_cache_look_up (DwIndex *index, GPtrArray *needles, guint tiers)
{
  GPtrArray *words = g_ptr_array_new_with_free_func (word_unref);
  gint64 revision = dw_index_get_revision (index);

  if (index->words == NULL)
    index->words = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, word_unref);
  if (g_hash_table_size (index->words) >= MAX_WORDS)
    g_hash_table_remove_all (index->words);

  for (guint i = 0; i < needles->len; i++)
    {
      const DwNeedle *needle = needles->pdata[i];
      g_autofree char *key = needle->text != NULL && needle->mode != DW_NEEDLE_WHOLE
                                 ? g_strdup_printf ("%" G_GINT64_FORMAT " %u %d %s", revision,
                                                    tiers, needle->mode, needle->text)
                                 : NULL;

      g_ptr_array_add (words, key != NULL ? ref_word (index->words, key) : NULL);
    }
  return words;
}

void
dw_cached_word_set_chance (DwCachedWord *self, guint chunk, DwFit fit)
{
  if (chunk >= self->chances->len)
    g_array_set_size (self->chances, chunk + 1);
  g_array_index (self->chances, guint8, chunk) = (guint8) fit;
}
