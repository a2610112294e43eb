/* Finds the text in the parts of a record that the baseline does not know, and judges whether it
 * looks like conversation. */
#include "fingerprint/dw-fingerprint-private.h"

#include "fingerprint/dw-names.h"
#include "fingerprint/dw-rules.h"

/* A longer string with no space in it is an id, a path or encoded data. */
#define MAX_WORD_LENGTH 40
#define MAX_EMBEDDING 2

/* The words in the names of keys and kinds that say what their text is. */
#define SPEECH_WORDS                                                                               \
  "text content message body reply answer response output result thinking thought reasoning "      \
  "prompt question transcript speech spoken said utterance summary refusal stdout"
#define BOOKKEEPING_WORDS                                                                          \
  "system developer hook telemetry debug log trace snapshot request instruction context config "   \
  "setting state status reminder metadata meta schema diagnostic cache signature encrypted id "    \
  "uuid name path url hash title label description type kind format mode reason error usage "      \
  "policy memory todo progress preview"
#define SPEAKER_KEYS "role author speaker sender from"
#define SPEAKERS "user human assistant model agent ai"

typedef struct
{
  DwFingerprint *fingerprint;
  DwUnknownTextFunc func;
  gpointer data;
  const DwJson *record;
  const DwJson *position; /* The string in the record that is being looked at. */
  guint32 node;
  const DwSetting *setting;
  guint n_embeddings;
} Search;

/* What the path from the novelty down to a value says of the value. */
typedef struct
{
  const char *key;
  gboolean has_speaker;
  gboolean is_bookkeeping;
} Path;

/* Settings */

static gboolean
yields_text (const DwFingerprint *self, const char *bucket, const char *key)
{
  return (dw_profile_get_use (self->baseline->profile, bucket, key) & DW_YIELDS_TEXT) != 0;
}

/* Whether the reader gets text from @bucket, or from the buckets below it. Their "type" alone does
 * not count: bookkeeping that begins a turn has one too. */
static gboolean
holds_conversation (const DwFingerprint *self, const char *bucket)
{
  DW_JSON_FOREACH (key, dw_json_member (dw_json_member (self->baseline->profile, "uses"), bucket))
    if (!g_str_equal (key->key, "type") && (dw_profile_read_yields (key) & DW_YIELDS_TEXT) != 0)
      return TRUE;
  return FALSE;
}

static void
judge_key (const DwFingerprint *self, const char *bucket, const char *key, DwSetting *setting)
{
  const DwFact *known = dw_shapes_find (self->baseline->shapes, DW_FACT_BUCKET, bucket, NULL, NULL);

  setting->prior = holds_conversation (self, bucket) ? DW_PRIOR_POSSIBLE : DW_PRIOR_UNLIKELY;
  for (guint i = 0; known != NULL && i < known->members->len; i++)
    {
      const char *known_key = ((const DwFact *) known->members->pdata[i])->key;

      if (dw_names_compare (key, known_key) != DW_NAMES_SAME)
        continue;
      setting->prior = yields_text (self, bucket, known_key) ? DW_PRIOR_LIKELY : DW_PRIOR_NEVER;
      setting->is_named_like_text =
          setting->prior == DW_PRIOR_LIKELY &&
          dw_shapes_find (self->baseline->shapes, DW_FACT_KEY, bucket, key, NULL) == NULL;
      if (setting->prior == DW_PRIOR_LIKELY)
        return;
    }
}

/* A new kind is judged by the kinds beside it. @n_shared is the length of what their names share.
 */
static void
judge_kind (const DwFingerprint *self, const char *bucket, gsize n_shared, DwSetting *setting)
{
  const GPtrArray *facts = self->baseline->shapes->facts;
  guint n_siblings = 0;
  guint n_speaking = 0;

  for (guint i = 0; i < facts->len; i++)
    {
      const DwFact *fact = facts->pdata[i];

      if (fact->kind != DW_FACT_BUCKET || strncmp (fact->bucket, bucket, n_shared) != 0)
        continue;
      if (dw_names_compare (fact->bucket + n_shared, bucket + n_shared) == DW_NAMES_SAME)
        {
          setting->is_named_like_text = holds_conversation (self, fact->bucket);
          setting->prior = setting->is_named_like_text ? DW_PRIOR_LIKELY : DW_PRIOR_NEVER;
          return;
        }
      if (strchr (fact->bucket + n_shared, '.') == NULL)
        {
          n_siblings++;
          n_speaking += holds_conversation (self, fact->bucket);
        }
    }

  if (dw_rules_is_content (self->rules, bucket))
    setting->prior = DW_PRIOR_LIKELY;
  else
    setting->prior = n_shared == 0 || n_speaking * 4 >= MAX (n_siblings, 1) ? DW_PRIOR_POSSIBLE
                                                                            : DW_PRIOR_UNLIKELY;
}

static void
judge_value (const DwFingerprint *self, const char *bucket, const char *key, DwSetting *setting)
{
  gboolean is_content =
      dw_rules_classify_values (self->rules, bucket, key, FALSE) == DW_VALUES_CONTENT;

  if (!holds_conversation (self, bucket))
    setting->prior = DW_PRIOR_UNLIKELY;
  else
    setting->prior = is_content ? DW_PRIOR_LIKELY : DW_PRIOR_POSSIBLE;
}

static DwSetting *
setting_new (DwFingerprint *self, guint32 node)
{
  const DwTrie *trie = &self->trie;
  guint tag = trie->nodes[node].tag;
  guint32 key = dw_trie_find_key (trie, node);
  DwSetting *setting = g_new0 (DwSetting, 1);
  GString *bucket = self->bucket;

  if (dw_tag_is_record (tag) || tag == DW_TAG_SPLIT)
    {
      dw_trie_name_bucket (trie, node, bucket);
      judge_kind (self, bucket->str, bucket->len - trie->nodes[node].length, setting);
      setting->label = g_strdup (bucket->str);
      return setting;
    }

  dw_trie_name_bucket (trie, trie->nodes[key].parent, bucket);
  setting->label = g_strconcat (bucket->str, ".", dw_trie_get_name (trie, key), NULL);
  if (tag == DW_TAG_VALUE)
    judge_value (self, bucket->str, dw_trie_get_name (trie, key), setting);
  else if (tag < DW_TAG_ELEMENT &&
           dw_shapes_find (self->baseline->shapes, DW_FACT_BUCKET, bucket->str, NULL, NULL) == NULL)
    {
      g_autofree char *siblings = g_strconcat (bucket->str, ":", NULL);

      setting->is_in_unknown_object = TRUE;
      judge_kind (self, siblings, strlen (siblings), setting);
    }
  else
    judge_key (self, bucket->str, dw_trie_get_name (trie, key), setting);

  if (tag < DW_TAG_ELEMENT && setting->prior != DW_PRIOR_NEVER &&
      yields_text (self, bucket->str, NULL))
    setting->bucket = g_strdup (bucket->str);
  return setting;
}

void
dw_setting_free (DwSetting *self)
{
  g_free (self->label);
  g_free (self->bucket);
  g_free (self);
}

const DwSetting *
dw_fingerprint_get_setting (DwFingerprint *self, guint32 node)
{
  DwSetting *setting = g_hash_table_lookup (self->settings, GUINT_TO_POINTER (node));

  if (setting == NULL)
    {
      setting = setting_new (self, node);
      g_hash_table_insert (self->settings, GUINT_TO_POINTER (node), setting);
    }
  return setting;
}

/* Texts */

/* Counts up to three. In a script without spaces, two characters count as a word. */
static guint
count_words (const DwJson *string)
{
  guint n_words = 0;
  guint n_letters = 0;
  guint n_wide = 0;

  for (const char *at = string->string; n_words + n_wide / 2 < 3; at++)
    {
      if (*at == '\0' || g_ascii_isspace (*at))
        {
          n_words += n_letters > 0;
          n_letters = 0;
        }
      if (*at == '\0')
        break;
      n_letters += g_ascii_isalpha (*at) || ((guchar) *at >= 0xc2 && (guchar) *at < 0xe0);
      n_wide += (guchar) *at >= 0xe0;
    }
  return n_words + n_wide / 2;
}

static gboolean
is_plain_word (const DwJson *string)
{
  return string->length <= MAX_WORD_LENGTH && strpbrk (string->string, "/\\_") == NULL;
}

static gboolean
is_conversation (DwPrior prior, const Path *path, gboolean is_speech, guint n_words)
{
  if (prior == DW_PRIOR_NEVER || path->is_bookkeeping)
    return FALSE;
  if (prior == DW_PRIOR_LIKELY || path->has_speaker)
    return TRUE;
  return prior == DW_PRIOR_POSSIBLE && is_speech && n_words >= 3;
}

static void
offer_string (const Search *search, DwPrior prior, const Path *path, const DwJson *string)
{
  guint n_words = count_words (string);
  gboolean is_about = n_words > 0 && dw_name_has_word (path->key, BOOKKEEPING_WORDS);
  gboolean is_speech = n_words > 0 && !is_about && dw_name_has_word (path->key, SPEECH_WORDS);
  DwUnknownText text = {
    .text = string->string,
    .length = string->length,
    .label = search->setting->label,
    .position = (guint) (search->position - search->record),
    .node = search->node,
    .is_conversation = !is_about && is_conversation (prior, path, is_speech, n_words),
  };

  /* Sound or a picture is named by its media type. */
  if (text.is_conversation && g_str_has_prefix (text.text, "data:"))
    text.length = MIN (strcspn (text.text, ";,"), MAX_WORD_LENGTH);
  else if (n_words < 2 && !(is_speech && is_plain_word (string)))
    return;
  search->func (&text, search->data);
}

/* A role says who speaks, and a role or a kind may say that nobody does. */
static void
read_signs (const DwJson *object, Path *path)
{
  DW_JSON_FOREACH (member, object)
    {
      gboolean names_speaker;

      if (member->type != DW_JSON_STRING || member->length > MAX_WORD_LENGTH)
        continue;

      names_speaker = dw_name_has_word (member->key, SPEAKER_KEYS);
      path->has_speaker |= names_speaker && dw_name_has_word (member->string, SPEAKERS);
      if (names_speaker || dw_name_has_word (member->key, "type subtype kind"))
        path->is_bookkeeping |= dw_name_has_word (member->string, BOOKKEEPING_WORDS);
    }
}

static void
search_value (Search *search, DwPrior prior, Path path, const DwJson *value)
{
  g_autoptr (DwJson) embedded = NULL;

  /* A wrapper such as {"value": …} says nothing of what it holds. */
  if (value->key != NULL && !g_str_equal (value->key, "value"))
    path.key = value->key;
  if (search->n_embeddings == 0)
    search->position = value;

  if (value->type == DW_JSON_STRING && value->string[0] == '{' &&
      search->n_embeddings < MAX_EMBEDDING)
    embedded = dw_json_parse (value->string, value->length, NULL);
  if (embedded != NULL)
    {
      search->n_embeddings++;
      search_value (search, prior, path, embedded);
      search->n_embeddings--;
      return;
    }
  if (value->type == DW_JSON_STRING)
    offer_string (search, prior, &path, value);
  if (value->type < DW_JSON_ARRAY)
    return;

  if (value->type == DW_JSON_OBJECT)
    read_signs (value, &path);
  DW_JSON_FOREACH (child, value)
    {
      Path inner = path;

      /* A renamed "state" or "metadata" may still hold what a known one did. */
      if (child->key != NULL && child->type >= DW_JSON_ARRAY && prior != DW_PRIOR_LIKELY)
        inner.is_bookkeeping |= dw_name_has_word (child->key, BOOKKEEPING_WORDS);
      if (child->type >= DW_JSON_STRING)
        search_value (search, prior, inner, child);
    }
}

/* Novelties */

static gboolean
lacks_need (const DwJson *needs, const DwNovelty *novelty)
{
  DW_JSON_FOREACH (need, needs)
    {
      const DwJson *member = dw_json_member (novelty->object, need->key);

      if ((member == NULL || member == novelty->value) &&
          (dw_profile_read_yields (need) & DW_YIELDS_TEXT) != 0)
        return TRUE;
    }
  return FALSE;
}

/* A new key beside the gap of a needed one has likely taken its place. And without a key such as
 * "role", the reader drops the text under the keys that it does know. */
static gboolean
breaks_object (const DwFingerprint *self, const DwSetting *setting, const DwNovelty *novelty)
{
  static const char *const sorting_keys[] = { "type", "role" };
  const DwJson *profile = self->baseline->profile;

  if (setting->bucket == NULL)
    return FALSE;

  for (guint i = 0; i < G_N_ELEMENTS (sorting_keys); i++)
    {
      const char *kind = dw_json_string (novelty->object, sorting_keys[i]);
      g_autofree char *scope =
          kind != NULL ? g_strconcat (setting->bucket, "[", sorting_keys[i], "=", kind, "]", NULL)
                       : NULL;

      if (lacks_need (dw_profile_get_needs (profile, scope), novelty))
        return TRUE;
    }
  return lacks_need (dw_profile_get_needs (profile, setting->bucket), novelty);
}

/* Too little is known of an open bucket to call its text lost, but it is kept for search. */
static DwPrior
get_prior (const DwFingerprint *self, const DwNovelty *novelty, const DwSetting *setting)
{
  if (self->trie.nodes[novelty->node].novelty == DW_NODE_OPEN)
    return DW_PRIOR_NEVER;
  return novelty->is_broken ? DW_PRIOR_LIKELY : setting->prior;
}

/* Outer values first. */
static int
compare_novelties (gconstpointer left, gconstpointer right)
{
  const DwNovelty *a = left;
  const DwNovelty *b = right;

  if (a->value != b->value)
    return a->value < b->value ? -1 : 1;
  return (int) a->node - (int) b->node;
}

void
dw_fingerprint_foreach_unknown_text (DwFingerprint *self, const DwJson *record,
                                     DwUnknownTextFunc func, gpointer data)
{
  const DwJson *end = record;

  for (guint i = 0; i < self->novelties->len; i++)
    {
      DwNovelty *novelty = &g_array_index (self->novelties, DwNovelty, i);
      const DwSetting *setting = dw_fingerprint_get_setting (self, novelty->node);

      novelty->is_broken = breaks_object (self, setting, novelty);
      if (novelty->is_broken || setting->is_in_unknown_object)
        novelty->value = novelty->object;
    }
  g_array_sort (self->novelties, compare_novelties);

  for (guint i = 0; i < self->novelties->len; i++)
    {
      const DwNovelty *novelty = &g_array_index (self->novelties, DwNovelty, i);
      const DwSetting *setting = dw_fingerprint_get_setting (self, novelty->node);
      DwPrior prior = get_prior (self, novelty, setting);
      Search search = { self, func, data, record, .node = novelty->node, .setting = setting };
      Path path = { dw_trie_get_name (&self->trie, dw_trie_find_key (&self->trie, novelty->node)) };

      if (novelty->value < end || novelty->value->type < DW_JSON_STRING)
        continue;

      end = novelty->value + novelty->value->span;
      path.is_bookkeeping = prior != DW_PRIOR_LIKELY && novelty->object != NULL &&
                            novelty->value != novelty->object &&
                            dw_name_has_word (path.key, BOOKKEEPING_WORDS);
      search_value (&search, prior, path, novelty->value);
    }
  g_array_set_size (self->novelties, 0);
}

void
dw_foreach_unknown_text (const DwJson *value, const char *label, DwUnknownTextFunc func,
                         gpointer data)
{
  DwSetting setting = { .label = (char *) label };
  Search search = { NULL, func, data, value, .node = DW_NO_NOVELTY, .setting = &setting };
  Path path = { value->key != NULL ? value->key : "content" };

  path.is_bookkeeping =
      value->type != DW_JSON_STRING && dw_name_has_word (path.key, BOOKKEEPING_WORDS);
  search_value (&search, DW_PRIOR_POSSIBLE, path, value);
}
