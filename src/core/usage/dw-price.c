#include "usage/dw-price.h"

#include <string.h>

/* Far above any real rate, and low enough that no sum overflows. */
#define MAX_RATE 1e3
#define NO_RATE (-1.0)

/* Anthropic's rule for a one-hour cache write, as a multiple of input. Many entries omit it. */
#define HOUR_WRITE_FACTOR 2

enum
{
  INPUT,
  OUTPUT,
  CACHE_READ,
  CACHE_WRITE,
  CACHE_WRITE_1H,
  N_RATES,
};

static const char *const rate_keys[N_RATES] = {
  "input_cost_per_token",
  "output_cost_per_token",
  "cache_read_input_token_cost",
  "cache_creation_input_token_cost",
  "cache_creation_input_token_cost_above_1hr",
};

/* The tiers whose rates have keys of their own, which end like this. */
enum
{
  STANDARD,
  PRIORITY,
  FLEX,
  BATCH,
  N_TIERS,
};

static const char *const tier_suffixes[N_TIERS] = { "", "_priority", "_flex", "_batches" };

/* The rates for a range of prompt lengths. */
typedef struct
{
  double above; /* Tokens in the prompt. */
  double rates[N_TIERS][N_RATES];
} Band;

struct DwPrice
{
  const char *name;
  GArray *bands; /* Ascending. The first has the usual rates. */
  DwRateTier implied;
  double fast_factor; /* Negative, like the next, if the entry has none. */
  double us_factor;
};

static double
get_rate (const DwJson *object, const char *key)
{
  const DwJson *value = dw_json_member (object, key);
  double rate = dw_json_double (value, NULL);

  return dw_json_is_number (value) && rate >= 0 && rate < MAX_RATE ? rate : NO_RATE;
}

/* @suffix follows each key, as "_above_200k_tokens" does. */
static Band
read_band (const DwJson *object, const char *suffix, double above)
{
  Band band = { .above = above };

  for (guint tier = 0; tier < N_TIERS; tier++)
    for (guint i = 0; i < N_RATES; i++)
      {
        g_autofree char *key = g_strconcat (rate_keys[i], suffix, tier_suffixes[tier], NULL);

        band.rates[tier][i] = get_rate (object, key);
      }
  return band;
}

static void
fill (double *rate, double value)
{
  if (*rate < 0)
    *rate = value;
}

/* Cached tokens with no rate of their own are ordinary input. */
static void
fill_cache_rates (double *rates)
{
  fill (&rates[CACHE_WRITE_1H], rates[INPUT] * (rates[CACHE_WRITE] > 0 ? HOUR_WRITE_FACTOR : 1));
  fill (&rates[CACHE_READ], rates[INPUT]);
  fill (&rates[CACHE_WRITE], rates[INPUT]);
}

/* A rate that a tier lacks is to the standard one as it is in @usual, or else as its input is. */
static void
fill_tier (Band *band, const Band *usual, guint tier)
{
  const double *own = usual->rates[tier];
  const double *standard = usual->rates[STANDARD];

  for (guint i = 0; own[INPUT] >= 0 && i < N_RATES; i++)
    {
      guint like = own[i] >= 0 && standard[i] > 0 ? i : INPUT;

      fill (&band->rates[tier][i],
            band->rates[STANDARD][i] * (standard[like] > 0 ? own[like] / standard[like] : 1));
    }
}

/* @usual has the rates that are stated for a short prompt. */
static void
add_band (GArray *bands, Band band, const Band *usual)
{
  double *rates = band.rates[STANDARD];
  guint position = 0;

  for (guint i = 0; i < CACHE_WRITE_1H; i++)
    fill (&rates[i], usual->rates[STANDARD][i]);
  if (rates[INPUT] < 0 || rates[OUTPUT] < 0)
    return;

  fill_cache_rates (rates);
  for (guint tier = PRIORITY; tier < N_TIERS; tier++)
    fill_tier (&band, usual, tier);

  while (position < bands->len && g_array_index (bands, Band, position).above <= band.above)
    position++;
  g_array_insert_val (bands, position, band);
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

static GArray *
read_bands (const DwJson *entry)
{
  GArray *bands = g_array_new (FALSE, FALSE, sizeof (Band));
  Band usual = read_band (entry, "", 0);

  DW_JSON_FOREACH (row, dw_json_member (entry, "tiered_pricing"))
    {
      const DwJson *start = dw_json_element (dw_json_member (row, "range"), 0);
      Band band = read_band (row, "", dw_json_double (start, NULL));

      fill (&band.rates[STANDARD][OUTPUT], usual.rates[STANDARD][OUTPUT]);
      add_band (bands, band, &band);
    }
  if (bands->len > 0 || usual.rates[STANDARD][INPUT] < 0 || usual.rates[STANDARD][OUTPUT] < 0)
    return bands;

  add_band (bands, usual, &usual);
  DW_JSON_FOREACH (member, entry)
    {
      double above = parse_threshold (member->key);

      if (above > 0)
        add_band (bands, read_band (entry, member->key + strlen (rate_keys[INPUT]), above), &usual);
    }
  return bands;
}

gboolean
dw_price_is_in_entry (const DwJson *entry)
{
  g_autoptr (GArray) bands = NULL;

  if (get_rate (entry, rate_keys[INPUT]) >= 0 && get_rate (entry, rate_keys[OUTPUT]) >= 0)
    return TRUE;
  if (dw_json_member (entry, "tiered_pricing") == NULL)
    return FALSE;

  bands = read_bands (entry);
  return bands->len > 0;
}

DwPrice *
dw_price_new (const DwJson *entry, DwRateTier implied)
{
  const DwJson *factors = dw_json_member (entry, "provider_specific_entry");
  DwPrice *self = g_new0 (DwPrice, 1);

  self->name = entry->key;
  self->bands = read_bands (entry);
  self->implied = implied;
  self->fast_factor = get_rate (factors, "fast");
  self->us_factor = get_rate (factors, "us");
  return self;
}

void
dw_price_free (DwPrice *self)
{
  if (self == NULL)
    return;

  g_array_unref (self->bands);
  g_free (self);
}

const char *
dw_price_get_name (const DwPrice *self)
{
  return self->name;
}

/* Anthropic's fast mode is a factor on the standard rates. OpenAI's is its priority tier. */
static const double *
get_rates (const DwPrice *self, const Band *band, DwRateTier tier)
{
  if ((tier & DW_RATE_TIER_FAST) != 0)
    return band->rates[self->fast_factor >= 0 ? STANDARD : PRIORITY];
  if ((tier & DW_RATE_TIER_PRIORITY) != 0)
    return band->rates[PRIORITY];
  if ((tier & DW_RATE_TIER_FLEX) != 0)
    return band->rates[FLEX];
  return band->rates[(tier & DW_RATE_TIER_BATCH) != 0 ? BATCH : STANDARD];
}

double
dw_price_estimate (const DwPrice *self, const DwTokens *tokens, DwRateTier tier, gboolean is_sum)
{
  double prompt = (double) (tokens->input + tokens->cache_read + tokens->cache_write);
  const Band *band = &g_array_index (self->bands, Band, 0);
  const double *rates;
  double dollars;

  for (guint i = 1; !is_sum && i < self->bands->len; i++)
    if (prompt > g_array_index (self->bands, Band, i).above)
      band = &g_array_index (self->bands, Band, i);

  tier |= self->implied;
  rates = get_rates (self, band, tier);
  for (guint i = 0; i < N_RATES; i++)
    if (rates[i] < 0)
      return DW_COST_UNKNOWN;

  dollars = (double) tokens->input * rates[INPUT] + (double) tokens->output * rates[OUTPUT] +
            (double) tokens->cache_read * rates[CACHE_READ] +
            (double) (tokens->cache_write - tokens->cache_write_1h) * rates[CACHE_WRITE] +
            (double) tokens->cache_write_1h * rates[CACHE_WRITE_1H];
  if ((tier & DW_RATE_TIER_FAST) != 0 && self->fast_factor >= 0)
    dollars *= self->fast_factor;
  if ((tier & DW_RATE_TIER_US) != 0 && self->us_factor >= 0)
    dollars *= self->us_factor;
  return dollars;
}
