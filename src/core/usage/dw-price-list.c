#include "usage/dw-price-list.h"
#include "base/dw-text.h"
#include "config/dw-config.h"
#include "http/dw-fetch.h"
#include "os/dw-files.h"

#include <glib/gi18n.h>
#include <string.h>

#define USUAL_URL                                                                                  \
  "https://raw.githubusercontent.com/BerriAI/litellm/main/model_prices_and_context_window.json"
#define TIMEOUT_SECONDS 60

/* Far above any real rate, and low enough that no sum overflows. */
#define MAX_RATE 1e3
#define NO_RATE (-1.0)

enum
{
  INPUT,
  OUTPUT,
  CACHE_READ,
  CACHE_WRITE,
  N_RATES,
};

static const char *const rate_keys[N_RATES] = {
  "input_cost_per_token",
  "output_cost_per_token",
  "cache_read_input_token_cost",
  "cache_creation_input_token_cost",
};

/* The list has many models only under their maker's name. Resellers charge their own prices, so
 * theirs are used only for a model that is named with the reseller. */
static const char *const maker_prefixes[] = {
  "",     "anthropic/", "openai/",   "gemini/",  "xai/",     "deepseek/",
  "zai/", "dashscope/", "moonshot/", "mistral/", "minimax/",
};

typedef struct
{
  double above; /* Tokens in the prompt. */
  double rates[N_RATES];
} Tier;

struct DwPrice
{
  const char *name;
  GArray *tiers; /* Ascending. The first has the usual rates. */
};

struct DwPriceList
{
  DwJson *root;
  GHashTable *entries; /* The members of the root that have a price, by lower-case name. */
  GHashTable *found;   /* Caches each lookup: a DwPrice or NULL, by the name asked for. */
};

static double
get_rate (const DwJson *object, const char *key)
{
  const DwJson *value = dw_json_member (object, key);
  double rate = dw_json_double (value, NULL);

  return dw_json_is_number (value) && rate >= 0 && rate < MAX_RATE ? rate : NO_RATE;
}

/* Rates that @object lacks stay as they are in @tier. */
static Tier
read_tier (Tier tier, const DwJson *object, const char *suffix, double above)
{
  tier.above = above;
  for (guint i = 0; i < N_RATES; i++)
    {
      g_autofree char *key = g_strconcat (rate_keys[i], suffix, NULL);
      double rate = get_rate (object, key);

      if (rate >= 0)
        tier.rates[i] = rate;
    }
  return tier;
}

static void
add_tier (GArray *tiers, Tier tier)
{
  guint position = 0;

  if (tier.rates[INPUT] < 0 || tier.rates[OUTPUT] < 0)
    return;

  /* Where there is no price for the cache, its tokens are ordinary input. */
  for (guint i = CACHE_READ; i < N_RATES; i++)
    if (tier.rates[i] < 0)
      tier.rates[i] = tier.rates[INPUT];

  while (position < tiers->len && g_array_index (tiers, Tier, position).above <= tier.above)
    position++;
  g_array_insert_val (tiers, position, tier);
}

/* Of a key such as "input_cost_per_token_above_200k_tokens"; 0 for any other. */
static double
parse_threshold (const char *key)
{
  static const char start[] = "input_cost_per_token_above_";
  char *end;
  double number;

  if (!g_str_has_prefix (key, start))
    return 0;

  number = (double) g_ascii_strtoull (key + strlen (start), &end, 10);
  if (g_str_equal (end, "k_tokens"))
    return number * 1000;
  return g_str_equal (end, "_tokens") ? number : 0;
}

/* Empty for an entry with no price by the token, such as an image model's. */
static GArray *
read_tiers (const DwJson *entry)
{
  static const Tier none = { 0, { NO_RATE, NO_RATE, NO_RATE, NO_RATE } };
  GArray *tiers = g_array_new (FALSE, FALSE, sizeof (Tier));
  Tier usual = read_tier (none, entry, "", 0);
  Tier only_output = { 0, { NO_RATE, usual.rates[OUTPUT], NO_RATE, NO_RATE } };

  DW_JSON_FOREACH (row, dw_json_member (entry, "tiered_pricing"))
    {
      const DwJson *start = dw_json_element (dw_json_member (row, "range"), 0);

      add_tier (tiers, read_tier (only_output, row, "", dw_json_double (start, NULL)));
    }
  if (tiers->len > 0 || usual.rates[INPUT] < 0 || usual.rates[OUTPUT] < 0)
    return tiers;

  add_tier (tiers, usual);
  DW_JSON_FOREACH (member, entry)
    {
      double above = parse_threshold (member->key);

      if (above > 0)
        add_tier (tiers, read_tier (usual, entry, member->key + strlen (rate_keys[INPUT]), above));
    }
  return tiers;
}

static gboolean
has_price (const DwJson *entry)
{
  g_autoptr (GArray) tiers = NULL;

  /* That entry documents the format, with rates of zero. */
  if (g_str_equal (entry->key, "sample_spec"))
    return FALSE;
  if (get_rate (entry, rate_keys[INPUT]) >= 0 && get_rate (entry, rate_keys[OUTPUT]) >= 0)
    return TRUE;

  tiers = read_tiers (entry);
  return tiers->len > 0;
}

static void
price_free (gpointer data)
{
  g_autofree DwPrice *price = data;

  if (price != NULL)
    g_array_unref (price->tiers);
}

DwPriceList *
dw_price_list_new (DwJson *root, GError **error)
{
  g_autoptr (DwPriceList) self = g_new0 (DwPriceList, 1);

  self->root = root;
  self->entries = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL);
  self->found = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, price_free);
  DW_JSON_FOREACH (entry, dw_json_is (root, DW_JSON_OBJECT) ? root : NULL)
    if (has_price (entry))
      g_hash_table_insert (self->entries, g_ascii_strdown (entry->key, -1), (gpointer) entry);

  if (g_hash_table_size (self->entries) > 0)
    return g_steal_pointer (&self);

  g_set_error (error, G_IO_ERROR, G_IO_ERROR_INVALID_DATA,
               _ ("not a price list: no model has “%s” and “%s”"), rate_keys[INPUT],
               rate_keys[OUTPUT]);
  return NULL;
}

void
dw_price_list_free (DwPriceList *self)
{
  g_hash_table_unref (self->found);
  g_hash_table_unref (self->entries);
  g_free (self->root);
  g_free (self);
}

guint
dw_price_list_count_models (const DwPriceList *self)
{
  return g_hash_table_size (self->entries);
}

/* "gateway/maker/model" is tried whole, then as "maker/model", then as "model". */
static const DwJson *
find_spelling (DwPriceList *self, const char *name)
{
  while (TRUE)
    {
      for (guint i = 0; i < G_N_ELEMENTS (maker_prefixes); i++)
        {
          g_autofree char *key = g_strconcat (maker_prefixes[i], name, NULL);
          const DwJson *entry = g_hash_table_lookup (self->entries, key);

          if (entry != NULL)
            return entry;
        }

      name = strchr (name, '/');
      if (name++ == NULL)
        return NULL;
    }
}

/* Only other spellings of one model are tried. A name that is merely alike may cost ten times as
 * much. */
static const DwJson *
find_entry (DwPriceList *self, const char *model)
{
  static const char *const endings[] = {
    "\\[\\w+\\]$",                            /* The context's size, as in "[1m]". */
    "[-@](20\\d{6}|20\\d\\d-\\d\\d-\\d\\d)$", /* A snapshot's date. */
  };
  g_autofree char *name = g_ascii_strdown (model, -1);

  for (guint i = 0;; i++)
    {
      g_autofree char *dashed = g_strdelimit (g_strdup (name), ".@", '-');
      const DwJson *entry = find_spelling (self, name);
      g_autoptr (GRegex) ending = NULL;
      g_autoptr (GMatchInfo) match = NULL;
      int start;

      if (entry == NULL)
        entry = find_spelling (self, dashed);
      if (entry != NULL || i == G_N_ELEMENTS (endings))
        return entry;

      ending = g_regex_new (endings[i], G_REGEX_RAW, 0, NULL);
      if (g_regex_match (ending, name, 0, &match) &&
          g_match_info_fetch_pos (match, 0, &start, NULL))
        name[start] = '\0';
    }
}

const DwPrice *
dw_price_list_find (DwPriceList *self, const char *model)
{
  gpointer price = NULL;
  const DwJson *entry;

  if (model == NULL || g_hash_table_lookup_extended (self->found, model, NULL, &price))
    return price;

  entry = find_entry (self, model);
  if (entry != NULL)
    price = g_memdup2 (&(DwPrice){ entry->key, read_tiers (entry) }, sizeof (DwPrice));
  g_hash_table_insert (self->found, g_strdup (model), price);
  return price;
}

const char *
dw_price_get_name (const DwPrice *self)
{
  return self->name;
}

double
dw_price_estimate (const DwPrice *self, const DwTokens *tokens, gboolean is_sum)
{
  double prompt = (double) (tokens->input + tokens->cache_read + tokens->cache_write);
  const double *rates = g_array_index (self->tiers, Tier, 0).rates;

  for (guint i = 1; !is_sum && i < self->tiers->len; i++)
    if (prompt > g_array_index (self->tiers, Tier, i).above)
      rates = g_array_index (self->tiers, Tier, i).rates;

  return (double) tokens->input * rates[INPUT] + (double) tokens->output * rates[OUTPUT] +
         (double) tokens->cache_read * rates[CACHE_READ] +
         (double) tokens->cache_write * rates[CACHE_WRITE];
}

static char *
dup_fetched_path (const DwConfig *config)
{
  return g_build_filename (config->data_folder, "prices.json", NULL);
}

/* A relative path starts at the config's folder, so that it is the same from anywhere. */
static char *
dup_configured_path (const DwConfig *config)
{
  const char *pattern = config->price_list;
  g_autoptr (DwHome) home = dw_home_new_local ();
  g_autofree char *folder = g_path_get_dirname (config->path);
  g_autofree char *expanded = NULL;

  if (pattern == NULL)
    return NULL;

  expanded = dw_home_expand (home, pattern);
  return g_canonicalize_filename (expanded != NULL ? expanded : pattern, folder);
}

DwPriceFile *
dw_price_file_load (const DwConfig *config, const char *path)
{
  DwPriceFile *self;
  DwStamp stamp;
  DwJson *root;

  g_return_val_if_fail (config != NULL, NULL);

  self = g_new0 (DwPriceFile, 1);
  self->path = path != NULL ? g_canonicalize_filename (path, NULL) : dup_configured_path (config);
  self->is_fetched = self->path == NULL;
  if (self->is_fetched)
    self->path = dup_fetched_path (config);
  if (!dw_stamp_take (&stamp, self->path) && self->is_fetched)
    return self;

  self->updated_at = dw_stamp_get_time (&stamp);
  root = dw_json_load (self->path, &self->error);
  if (root == NULL)
    return self;

  self->list = dw_price_list_new (root, &self->error);
  g_prefix_error (&self->error, "%s: ", self->path);
  return self;
}

void
dw_price_file_free (DwPriceFile *self)
{
  g_clear_pointer (&self->list, dw_price_list_free);
  g_clear_error (&self->error);
  g_free (self->path);
  g_free (self);
}

gboolean
dw_price_file_fetch (const DwConfig *config, GCancellable *cancellable, GError **error)
{
  const char *url = config->price_list_url != NULL ? config->price_list_url : USUAL_URL;
  g_autofree char *path = dup_fetched_path (config);
  g_autofree char *text = NULL;
  g_autoptr (DwPriceList) list = NULL;
  DwJson *root;

  if (config->offline)
    {
      g_set_error (error, G_IO_ERROR, G_IO_ERROR_PERMISSION_DENIED,
                   _ ("Prices are not fetched, because “offline” is on in %s"), config->path);
      return FALSE;
    }

  text = dw_fetch (url, NULL, TIMEOUT_SECONDS, cancellable, error);
  root = text != NULL ? dw_json_parse (text, -1, error) : NULL;
  list = root != NULL ? dw_price_list_new (root, error) : NULL;
  if (list == NULL)
    {
      g_prefix_error (error, "%s: ", url);
      return FALSE;
    }
  return dw_files_write_private (path, text, -1, error);
}
