/* Asks an agent's sources for its newest release. */
#include "check/versions/dw-version-check-private.h"

#include "base/dw-text.h"
#include "base/dw-version.h"
#include "check/versions/dw-npmrc-private.h"
#include "http/dw-fetch.h"
#include "os/dw-process.h"

#define GITHUB_API "https://api.github.com"
#define DEFAULT_TIMEOUT_SECONDS 12
#define NPM_TIMEOUT_MS 20000
#define MAX_ERRORS 3

const char *const dw_github_token_variables[] = { "GITHUB_TOKEN", "GH_TOKEN", NULL };

struct DwUpstreamFetcher
{
  double timeout_seconds;
  gboolean offline;

  GMutex registry_lock;
  gboolean has_sought_registry;
  char *registry; /* NULL without npm. */
};

/* The requests for one agent. */
typedef struct
{
  DwUpstreamFetcher *sources;
  DwUpstream *upstream;
  GCancellable *cancellable;
  const DwUpstreamSpec *source;
  char *url;
  guint n_failures;
  guint n_transient; /* Failures that are not the source's fault. */
} Attempt;

DwUpstreamFetcher *
dw_upstream_fetcher_new (double timeout_seconds, gboolean offline)
{
  DwUpstreamFetcher *self = g_new0 (DwUpstreamFetcher, 1);

  self->timeout_seconds = timeout_seconds > 0 ? timeout_seconds : DEFAULT_TIMEOUT_SECONDS;
  self->offline = offline;
  g_mutex_init (&self->registry_lock);
  return self;
}

void
dw_upstream_fetcher_free (DwUpstreamFetcher *self)
{
  g_mutex_clear (&self->registry_lock);
  g_free (self->registry);
  g_free (self);
}

static const char *
first_variable (const char *const *names)
{
  for (; *names != NULL; names++)
    if (!dw_text_is_blank (g_getenv (*names)))
      return g_getenv (*names);
  return NULL;
}

static char *
seek_registry (GCancellable *cancellable)
{
  static const char *const variables[] = { "npm_config_registry", "NPM_CONFIG_REGISTRY", NULL };
  static const char *const argv[] = { "npm", "config", "get", "registry", NULL };
  DwProcessOptions options = {
    .argv = argv,
    .unset = dw_github_token_variables,
    .timeout_ms = NPM_TIMEOUT_MS,
  };
  g_autoptr (DwProcessResult) result = NULL;

  if (first_variable (variables) != NULL)
    return g_strstrip (g_strdup (first_variable (variables)));

  result = dw_process_run (&options, cancellable);
  if (result->exit_code != 0 || !g_str_has_prefix (g_strstrip (result->out), "http"))
    return NULL;
  return g_steal_pointer (&result->out);
}

static const char *
get_registry (DwUpstreamFetcher *self, GCancellable *cancellable)
{
  g_mutex_lock (&self->registry_lock);
  if (!self->has_sought_registry)
    self->registry = seek_registry (cancellable);
  self->has_sought_registry = TRUE;
  g_mutex_unlock (&self->registry_lock);
  return self->registry;
}

/* A private registry's address may hold a password, and reports are passed around. */
static char *
dup_public_url (const Attempt *self)
{
  g_autoptr (GUri) uri =
      self->url != NULL ? g_uri_parse (self->url, G_URI_FLAGS_ENCODED, NULL) : NULL;

  return uri != NULL ? g_uri_to_string_partial (uri, G_URI_HIDE_USERINFO) : NULL;
}

static void
fail (Attempt *self, const char *code, const char *detail)
{
  DwSourceError *error;

  if (++self->n_failures > MAX_ERRORS)
    return;

  error = g_new (DwSourceError, 1);
  error->code = g_strdup (code);
  error->kind = g_strdup (self->source->kind_name);
  error->detail = g_strdup (detail);
  error->url = dup_public_url (self);
  g_ptr_array_add (self->upstream->errors, error);
}

static DwRelease *
succeed (Attempt *self, const char *version_text)
{
  DwUpstream *upstream = self->upstream;

  upstream->source_version = dw_version_find (version_text);
  upstream->version = g_strdup (upstream->source_version);
  upstream->provenance = upstream->version != NULL ? DW_PROVENANCE_SOURCE : DW_PROVENANCE_NONE;
  upstream->release = dw_release_new ();
  upstream->release->version = g_strdup (upstream->version);
  upstream->release->url = dup_public_url (self);
  return upstream->release;
}

static char *
fetch_text (Attempt *self, const char *authorization)
{
  g_autoptr (GError) error = NULL;
  char *body = dw_fetch (self->url, authorization, self->sources->timeout_seconds,
                         self->cancellable, &error);

  if (body == NULL)
    {
      fail (self, "fetch_failed", error->message);
      self->n_transient += g_error_matches (error, G_IO_ERROR, G_IO_ERROR_HOST_UNREACHABLE);
    }
  return body;
}

static DwJson *
fetch_object (Attempt *self, const char *authorization)
{
  g_autofree char *body = fetch_text (self, authorization);
  g_autoptr (DwJson) json = body != NULL ? dw_json_parse (body, -1, NULL) : NULL;

  if (dw_json_is (json, DW_JSON_OBJECT))
    return g_steal_pointer (&json);
  if (body != NULL)
    fail (self, "invalid_response", "the answer is not a JSON object");
  return NULL;
}

static char *
join_url (const char *base, const char *path)
{
  return g_strconcat (base, g_str_has_suffix (base, "/") ? "" : "/", path, NULL);
}

static void
ask_github (Attempt *self)
{
  const char *repo = self->source->repo;
  const char *api = self->source->api_url;
  const char *token = api == NULL ? first_variable (dw_github_token_variables) : NULL;
  g_autofree char *authorization = token != NULL ? g_strconcat ("Bearer ", token, NULL) : NULL;
  g_autofree char *path = NULL;
  g_autoptr (DwJson) release = NULL;
  DwRelease *notes;
  const char *tag;

  if (dw_text_is_blank (repo))
    {
      fail (self, "missing_repo", NULL);
      return;
    }

  path = g_strdup_printf ("repos/%s/releases/latest", repo);
  self->url = join_url (api != NULL ? api : GITHUB_API, path);
  release = fetch_object (self, authorization);
  if (release == NULL)
    return;

  tag = dw_json_string (release, "tag_name");
  notes = succeed (self, dw_text_is_blank (tag) ? dw_json_string (release, "name") : tag);
  notes->has_notes = TRUE;
  notes->html_url = g_strdup (dw_json_string (release, "html_url"));
  notes->tag_name = g_strdup (dw_json_string (release, "tag_name"));
  notes->name = g_strdup (dw_json_string (release, "name"));
  notes->body = g_strdup (dw_json_string (release, "body"));
  notes->published_at = g_strdup (dw_json_string (release, "published_at"));
}

static void
ask_npm (Attempt *self)
{
  const char *package = self->source->package;
  g_autofree char *name = NULL;
  g_autofree char *path = NULL;
  g_autofree char *authorization = NULL;
  g_autoptr (GHashTable) npmrc = dw_npmrc_load ();
  g_autoptr (DwJson) document = NULL;
  const char *registry;

  if (dw_text_is_blank (package))
    {
      fail (self, "missing_package", NULL);
      return;
    }

  registry = dw_npmrc_get_scope_registry (npmrc, package);
  if (registry == NULL)
    registry = get_registry (self->sources, self->cancellable);
  if (registry == NULL)
    return;

  name = g_uri_escape_string (package, NULL, FALSE);
  path = g_strconcat (name, "/latest", NULL);
  self->url = join_url (registry, path);
  authorization = dw_npmrc_dup_authorization (npmrc, self->url);
  document = fetch_object (self, authorization);
  if (document != NULL)
    succeed (self, dw_json_string (document, "version"));
}

static char *
find_highest (const GRegex *regex, const char *text)
{
  g_autoptr (GMatchInfo) match = NULL;
  int group = g_regex_get_capture_count (regex) > 0 ? 1 : 0;
  char *highest = NULL;

  for (g_regex_match (regex, text, 0, &match); g_match_info_matches (match);
       g_match_info_next (match, NULL))
    {
      g_autofree char *found = g_match_info_fetch (match, group);
      g_autofree char *version = dw_version_find (found);

      if (highest == NULL || dw_version_is_newer (version, highest))
        dw_text_update (&highest, version);
    }
  return highest;
}

static void
ask_page (Attempt *self)
{
  const char *pattern = self->source->pattern;
  g_autoptr (GError) error = NULL;
  g_autoptr (GRegex) regex = NULL;
  g_autofree char *page = NULL;
  g_autofree char *version = NULL;

  self->url = g_strdup (self->source->url);
  if (!dw_text_is_blank (self->url) && !dw_text_is_blank (pattern))
    regex = g_regex_new (pattern, 0, 0, &error);
  if (regex == NULL)
    {
      fail (self, "missing_url_or_pattern", error != NULL ? error->message : NULL);
      return;
    }

  page = fetch_text (self, NULL);
  if (page == NULL)
    return;

  version = find_highest (regex, page);
  if (version != NULL)
    succeed (self, version);
  else
    fail (self, "no_versions_found", NULL);
}

static void
ask (Attempt *self)
{
  if (self->sources->offline)
    {
      fail (self, "fetch_failed", "offline");
      self->n_transient++;
    }
  else if (self->source->kind == DW_UPSTREAM_GITHUB)
    ask_github (self);
  else if (self->source->kind == DW_UPSTREAM_NPM)
    ask_npm (self);
  else if (self->source->kind == DW_UPSTREAM_PAGE)
    ask_page (self);
  else
    fail (self, "unsupported_source_kind", NULL);
}

void
dw_upstream_fetcher_fetch (DwUpstreamFetcher *self, const DwAgentSpec *spec, const char *installed,
                           DwUpstream *upstream, GCancellable *cancellable)
{
  Attempt attempt = { self, upstream, cancellable };
  gboolean was_tried;

  for (guint i = 0; i < spec->n_upstream; i++)
    {
      if (spec->upstream[i].major != dw_agent_spec_get_upstream_major (spec, installed))
        continue;

      attempt.source = &spec->upstream[i];
      ask (&attempt);
      g_clear_pointer (&attempt.url, g_free);
      if (upstream->release != NULL)
        break;
    }

  was_tried = attempt.n_failures > 0 || upstream->release != NULL;
  upstream->is_degraded = attempt.n_failures > 0 && attempt.n_transient == attempt.n_failures;
  upstream->has_failed = was_tried && upstream->version == NULL && !upstream->is_degraded;
}
