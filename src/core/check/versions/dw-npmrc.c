#include "check/versions/dw-npmrc-private.h"

#include "base/dw-text.h"
#include "config/dw-config.h"

#include <string.h>

/* "KEY = VALUE", where the value is quoted or ends at a comment. */
#define SETTING                                                                                    \
  "^(?:\xef\xbb\xbf)?[ \t]*([^\\s=#;]+)[ \t]*=[ \t]*"                                              \
  "(?|\"([^\"\r\n]*)\"|'([^'\r\n]*)'|([^#;\r\n]*))"

static gboolean
append_variable_cb (const GMatchInfo *match, GString *result, gpointer data)
{
  g_autofree char *name = g_match_info_fetch (match, 1);
  const char *value = g_getenv (name);

  g_string_append (result, value != NULL ? value : "");
  return FALSE;
}

static char *
dup_expanded (const GMatchInfo *setting, int group, const GRegex *variable)
{
  g_autofree char *text = g_match_info_fetch (setting, group);

  return g_regex_replace_eval (variable, g_strstrip (text), -1, 0, 0, append_variable_cb, NULL,
                               NULL);
}

static char *
dup_path (void)
{
  g_autoptr (DwHome) home = dw_home_new_local ();
  char *path = dw_home_expand (home, "$npm_config_userconfig");

  if (path == NULL)
    path = dw_home_expand (home, "$NPM_CONFIG_USERCONFIG");
  return path != NULL ? path : dw_home_expand (home, "~/.npmrc");
}

GHashTable *
dw_npmrc_load (void)
{
  GHashTable *npmrc = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, g_free);
  g_autoptr (GRegex) setting = g_regex_new (SETTING, G_REGEX_MULTILINE | G_REGEX_RAW, 0, NULL);
  g_autoptr (GRegex) variable = g_regex_new ("\\$\\{([^${}?]+)\\??\\}", G_REGEX_RAW, 0, NULL);
  g_autofree char *path = dup_path ();
  g_autofree char *text = NULL;
  g_autoptr (GMatchInfo) match = NULL;

  if (!g_file_get_contents (path, &text, NULL, NULL))
    return npmrc;

  for (g_regex_match (setting, text, 0, &match); g_match_info_matches (match);
       g_match_info_next (match, NULL))
    g_hash_table_replace (npmrc, dup_expanded (match, 1, variable),
                          dup_expanded (match, 2, variable));
  return npmrc;
}

static const char *
get_setting (GHashTable *npmrc, const char *owner, const char *name)
{
  g_autofree char *key = g_strconcat (owner, ":", name, NULL);
  const char *value = g_hash_table_lookup (npmrc, key);

  return dw_text_is_blank (value) ? NULL : value;
}

const char *
dw_npmrc_get_scope_registry (GHashTable *npmrc, const char *package)
{
  g_autofree char *scope = g_strndup (package, strcspn (package, "/"));

  return *scope == '@' ? get_setting (npmrc, scope, "registry") : NULL;
}

/* npm stores the password in base64. */
static char *
dup_basic (const char *user, const char *password)
{
  gsize size;
  g_autofree guchar *plain = g_base64_decode (password, &size);
  g_autofree char *pair = g_strdup_printf ("%s:%.*s", user, (int) size, (const char *) plain);
  g_autofree char *encoded = g_base64_encode ((const guchar *) pair, strlen (pair));

  return g_strconcat ("Basic ", encoded, NULL);
}

static char *
dup_login (GHashTable *npmrc, const char *registry)
{
  const char *token = get_setting (npmrc, registry, "_authToken");
  const char *pair = get_setting (npmrc, registry, "_auth");
  const char *user = get_setting (npmrc, registry, "username");
  const char *password = get_setting (npmrc, registry, "_password");

  if (token != NULL)
    return g_strconcat ("Bearer ", token, NULL);
  if (pair != NULL)
    return g_strconcat ("Basic ", pair, NULL);
  return user != NULL && password != NULL ? dup_basic (user, password) : NULL;
}

/* "//HOST:PORT/PATH", without a port that is the scheme's own. */
static char *
dup_registry_key (GUri *uri)
{
  int usual_port = g_str_equal (g_uri_get_scheme (uri), "https") ? 443 : 80;
  int port = g_uri_get_port (uri);
  g_autofree char *host = g_ascii_strdown (g_uri_get_host (uri), -1);

  return g_uri_join (G_URI_FLAGS_ENCODED, NULL, NULL, host, port != usual_port ? port : -1,
                     g_uri_get_path (uri), NULL, NULL);
}

char *
dw_npmrc_dup_authorization (GHashTable *npmrc, const char *url)
{
  g_autoptr (GUri) uri = g_uri_parse (url, G_URI_FLAGS_ENCODED, NULL);
  g_autofree char *key =
      uri != NULL && g_uri_get_host (uri) != NULL ? dup_registry_key (uri) : NULL;
  char *login = NULL;
  char *slash;

  /* The longest path wins. A key may end with a slash or without. */
  while (key != NULL && login == NULL && (slash = strrchr (key + strlen ("//"), '/')) != NULL)
    {
      slash[1] = '\0';
      login = dup_login (npmrc, key);
      slash[0] = '\0';
      if (login == NULL)
        login = dup_login (npmrc, key);
    }
  return login;
}
