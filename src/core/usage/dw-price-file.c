#include "usage/dw-price-file.h"

#include "base/dw-text.h"
#include "config/dw-home.h"
#include "http/dw-fetch.h"
#include "os/dw-files.h"

#include <glib/gi18n.h>

#define USUAL_URL                                                                                  \
  "https://raw.githubusercontent.com/BerriAI/litellm/main/model_prices_and_context_window.json"
#define TIMEOUT_SECONDS 60

static char *
dup_fetched_path (const DwConfig *config)
{
  return g_build_filename (config->data_folder, "prices.json", NULL);
}

/* A relative one starts at the config's folder, so that it is the same from anywhere. */
static char *
dup_configured_path (const DwConfig *config)
{
  const char *pattern = dw_json_string (config->settings, "price_list");
  g_autoptr (DwHome) home = dw_home_new_local ();
  g_autofree char *folder = g_path_get_dirname (config->path);
  g_autofree char *expanded = NULL;

  if (dw_text_is_blank (pattern))
    return NULL;

  expanded = dw_home_expand (home, pattern);
  return g_canonicalize_filename (expanded != NULL ? expanded : pattern, folder);
}

DwPriceFile *
dw_price_file_load (const DwConfig *config, const char *path)
{
  DwPriceFile *self = g_new0 (DwPriceFile, 1);
  DwStamp stamp;
  DwJson *root;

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
  const char *configured = dw_json_string (config->settings, "price_list_url");
  const char *url = dw_text_is_blank (configured) ? USUAL_URL : configured;
  g_autofree char *path = dup_fetched_path (config);
  g_autofree char *text = NULL;
  g_autoptr (DwPriceList) list = NULL;
  DwJson *root;

  if (dw_json_bool (config->settings, "offline"))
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
