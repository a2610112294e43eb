#include "usage/dw-price-list.h"
#include "base/dw-text.h"
#include "base/dw-time.h"
#include "config/dw-config.h"
#include "http/dw-fetch.h"
#include "os/dw-files.h"
#include "json/dw-bundle.h"

#include <glib/gi18n.h>
#include <string.h>

#define USUAL_URL                                                                                  \
  "https://raw.githubusercontent.com/BerriAI/litellm/main/model_prices_and_context_window.json"
#define TIMEOUT_SECONDS 60

/* The list has many models only under their maker's name. Resellers charge their own prices, so
 * theirs are used only for a model that is named with the reseller. */
static const char *const maker_prefixes[] = {
  "",     "anthropic/", "openai/",   "gemini/",  "xai/",     "deepseek/",
  "zai/", "dashscope/", "moonshot/", "mistral/", "minimax/",
};

/* Each turns a name into a plainer one of the same model. They are applied in turn. */
static const struct
{
  const char *pattern;
  const char *replacement;
  DwRateTier implied;
} respellings[] = {
  /* The context's size, as in "[1m]", or Copilot's "-1m". */
  { "(\\[\\w+\\]|-1m)$", "" },
  /* Bedrock's "us.anthropic.NAME-v1:0". One region costs more by the same factor as Anthropic's
   * own inference in the United States does. */
  { "(^|/)(?!global)[a-z-]+\\.anthropic\\.", "\\1", DW_RATE_TIER_US },
  { "(^|/)([a-z-]+\\.)?(anthropic|openai)\\.", "\\1" },
  { "(claude.*)-v\\d+(:\\d+)?($|@)", "\\1\\3" },
  /* A snapshot's date, which Vertex puts after an "@". */
  { "([-@](20\\d{6}|20\\d\\d-\\d\\d-\\d\\d)|@default)$", "" },
  /* "claude-4.5-sonnet", and the alias "claude-opus-4-0". */
  { "claude-([\\d.-]+)-(opus|sonnet|haiku)$", "claude-\\2-\\1" },
  { "(claude-[a-z]+-\\d+)[-.]0$", "\\1" },
};

struct DwPriceList
{
  DwJson *root;
  GHashTable *entries; /* The members of the root that have a price, by lower-case name. */
  GHashTable *found;   /* Caches each lookup: a DwPrice or NULL, by the name asked for. */
};

static gboolean
has_price (const DwJson *entry)
{
  /* That entry documents the format, with rates of zero. */
  return !g_str_equal (entry->key, "sample_spec") && dw_price_is_in_entry (entry);
}

DwPriceList *
dw_price_list_new (DwJson *root, GError **error)
{
  g_autoptr (DwPriceList) self = g_new0 (DwPriceList, 1);

  self->root = root;
  self->entries = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL);
  self->found =
      g_hash_table_new_full (g_str_hash, g_str_equal, g_free, (GDestroyNotify) dw_price_free);
  DW_JSON_FOREACH (entry, dw_json_is (root, DW_JSON_OBJECT) ? root : NULL)
    if (has_price (entry))
      g_hash_table_insert (self->entries, g_ascii_strdown (entry->key, -1), (gpointer) entry);

  if (g_hash_table_size (self->entries) > 0)
    return g_steal_pointer (&self);

  g_set_error (error, G_IO_ERROR, G_IO_ERROR_INVALID_DATA,
               _ ("not a price list: no model has “%s” and “%s”"), "input_cost_per_token",
               "output_cost_per_token");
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
static DwPrice *
find_price (DwPriceList *self, const char *model)
{
  g_autofree char *name = g_ascii_strdown (model, -1);
  DwRateTier implied = DW_RATE_TIER_STANDARD;

  for (guint i = 0;; i++)
    {
      g_autofree char *dashed = g_strdelimit (g_strdup (name), ".@", '-');
      const DwJson *entry = find_spelling (self, name);
      g_autoptr (GRegex) regex = NULL;
      char *plainer;

      if (entry == NULL)
        entry = find_spelling (self, dashed);
      if (entry != NULL)
        return dw_price_new (entry, implied);
      if (i == G_N_ELEMENTS (respellings))
        return NULL;

      regex = g_regex_new (respellings[i].pattern, G_REGEX_RAW, 0, NULL);
      plainer = g_regex_replace (regex, name, -1, 0, respellings[i].replacement, 0, NULL);
      if (plainer == NULL)
        return NULL;
      if (!g_str_equal (plainer, name))
        implied |= respellings[i].implied;
      g_free (name);
      name = plainer;
    }
}

const DwPrice *
dw_price_list_find (DwPriceList *self, const char *model)
{
  gpointer price = NULL;

  if (model == NULL || g_hash_table_lookup_extended (self->found, model, NULL, &price))
    return price;

  price = find_price (self, model);
  g_hash_table_insert (self->found, g_strdup (model), price);
  return price;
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

static void
load_built_in (DwPriceFile *self)
{
  DwJson *root = dw_bundle_load ("prices.json");

  self->built_in_date = dw_json_time (root, "about.updated_at");
  self->built_in = dw_price_list_new (root, NULL);
}

DwPriceFile *
dw_price_file_load (const DwConfig *config, const char *path)
{
  DwPriceFile *self;
  DwStamp stamp;
  DwJson *root;

  g_return_val_if_fail (config != NULL, NULL);

  self = g_new0 (DwPriceFile, 1);
  load_built_in (self);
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
  dw_price_list_free (self->built_in);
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
