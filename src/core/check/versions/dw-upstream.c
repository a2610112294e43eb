#include "check/versions/dw-upstream.h"

#include "base/dw-text.h"
#include "base/dw-version.h"

#include <string.h>

static void
probe_result_free (gpointer data)
{
  g_autofree DwProbeResult *self = data;

  g_free (self->label);
  g_free (self->bucket);
  g_strfreev (self->numeric_keys);
  g_strfreev (self->argv);
  g_free (self->parse);
  g_free (self->latest_version_key);
  g_free (self->output);
  g_strfreev (self->captured);
  g_free (self->stdout_file);
  g_free (self->stderr_file);
  g_free (self->log_error);
}

GPtrArray *
dw_probe_result_array_new (void)
{
  return g_ptr_array_new_with_free_func (probe_result_free);
}

DwRelease *
dw_release_new (void)
{
  return g_atomic_rc_box_new0 (DwRelease);
}

static void
release_clear (gpointer data)
{
  DwRelease *self = data;

  g_free (self->version);
  g_free (self->url);
  g_free (self->html_url);
  g_free (self->tag_name);
  g_free (self->name);
  g_free (self->body);
  g_free (self->published_at);
}

static void
release_unref (DwRelease *self)
{
  g_atomic_rc_box_release_full (self, release_clear);
}

static void
source_error_free (gpointer data)
{
  g_autofree DwSourceError *self = data;

  g_free (self->code);
  g_free (self->kind);
  g_free (self->detail);
  g_free (self->url);
}

static void
reconciliation_free (DwReconciliation *self)
{
  g_free (self->probe_label);
  g_free (self->probe_version_key);
  g_free (self->probe_version);
  g_free (self->probe_error);
  g_free (self->source_version);
  g_free (self->chosen_version);
  g_free (self);
}

DwUpstream *
dw_upstream_new (void)
{
  DwUpstream *self = g_new0 (DwUpstream, 1);

  self->errors = g_ptr_array_new_with_free_func (source_error_free);
  return self;
}

void
dw_upstream_free (DwUpstream *self)
{
  g_free (self->version);
  g_free (self->source_version);
  g_clear_pointer (&self->release, release_unref);
  g_ptr_array_unref (self->errors);
  g_free (self->cached_report);
  g_free (self->cached_timestamp);
  g_clear_pointer (&self->reconciliation, reconciliation_free);
  g_strfreev (self->schema_keywords);
  g_strfreev (self->usage_keywords);
  g_free (self);
}

void
dw_upstream_use_cache (DwUpstream *self, DwRelease *release, const char *report,
                       const char *timestamp)
{
  g_autofree char *version = NULL;

  g_return_if_fail (self != NULL && release != NULL);

  version = dw_version_find (release->version);
  dw_text_update (&self->version, version);
  dw_text_update (&self->source_version, version);
  dw_text_update (&self->cached_report, report);
  dw_text_update (&self->cached_timestamp, timestamp);
  self->provenance = DW_PROVENANCE_CACHE;
  self->is_cached = TRUE;
  g_clear_pointer (&self->release, release_unref);
  self->release = g_atomic_rc_box_acquire (release);
}

/* Returns the code for why the probe names no version, or NULL. */
static const char *
read_probe (const DwProbeResult *probe, char **version)
{
  const DwJson *value = dw_json_member (probe->output, probe->latest_version_key);

  if (!probe->ok)
    return "probe_failed";
  if (value == NULL || value->type == DW_JSON_NULL)
    return "missing_version_key";

  *version = dw_version_find (dw_json_string (value, NULL));
  return *version == NULL ? "unparseable_version" : NULL;
}

static void
reconcile (DwUpstream *self, const DwProbeResult *probe)
{
  DwReconciliation *result = g_new0 (DwReconciliation, 1);
  const char *problem = read_probe (probe, &result->probe_version);
  const char *version = result->probe_version;
  gboolean has_both = version != NULL && self->source_version != NULL;
  gboolean agree = has_both && g_str_equal (version, self->source_version);

  result->provenance = self->source_version != NULL ? DW_PROVENANCE_SOURCE : DW_PROVENANCE_NONE;
  if (agree)
    self->provenance = result->provenance = DW_PROVENANCE_BOTH;
  else if (version != NULL && (!has_both || dw_version_is_newer (version, self->source_version)))
    {
      self->provenance = result->provenance = DW_PROVENANCE_PROBE;
      dw_text_update (&self->version, version);
    }

  result->probe_label = g_strdup (probe->label);
  result->probe_version_key = g_strdup (probe->latest_version_key);
  result->probe_error = g_strdup (problem);
  result->source_version = g_strdup (self->source_version);
  result->chosen_version = g_strdup (self->version);
  result->sources_disagree = has_both && !agree;
  self->reconciliation = result;
}

void
dw_upstream_reconcile (DwUpstream *self, const GPtrArray *probes)
{
  g_return_if_fail (self != NULL && probes != NULL);

  for (guint i = 0; i < probes->len && self->reconciliation == NULL; i++)
    if (((const DwProbeResult *) probes->pdata[i])->latest_version_key != NULL)
      reconcile (self, probes->pdata[i]);
}

static gboolean
mentions (const DwRelease *release, const char *keyword)
{
  const char *const texts[] = { release->url, release->html_url, release->tag_name, release->name,
                                release->body };
  g_autofree char *folded_keyword = g_utf8_casefold (keyword, -1);

  for (gsize i = 0; i < G_N_ELEMENTS (texts); i++)
    {
      g_autofree char *folded = texts[i] != NULL ? g_utf8_casefold (texts[i], -1) : NULL;

      if (folded != NULL && strstr (folded, folded_keyword) != NULL)
        return TRUE;
    }
  return FALSE;
}

static void
find_keywords (const DwUpstream *self, const char *const *keywords, GStrv *found)
{
  g_autoptr (GStrvBuilder) hits = g_strv_builder_new ();

  for (; self->release != NULL && *keywords != NULL; keywords++)
    if (**keywords != '\0' && mentions (self->release, *keywords))
      g_strv_builder_add (hits, *keywords);
  g_strfreev (*found);
  *found = g_strv_builder_end (hits);
}

void
dw_upstream_finish (DwUpstream *self, const DwAgentSpec *spec)
{
  g_return_if_fail (self != NULL && spec != NULL);

  self->is_configured = spec->n_upstream > 0;
  find_keywords (self, spec->risk_keywords.schema, &self->schema_keywords);
  find_keywords (self, spec->risk_keywords.usage, &self->usage_keywords);
}

DwLatestStatus
dw_upstream_get_status (const DwUpstream *self)
{
  g_return_val_if_fail (self != NULL, DW_LATEST_NO_VERSION);

  if (self->version != NULL)
    return self->is_cached ? DW_LATEST_CACHED : DW_LATEST_FETCHED;
  if (!self->is_configured)
    return DW_LATEST_NOT_CONFIGURED;
  return self->errors->len > 0 ? DW_LATEST_FETCH_FAILED : DW_LATEST_NO_VERSION;
}
