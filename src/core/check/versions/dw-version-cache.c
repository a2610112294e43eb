#include "check/versions/dw-version-cache.h"

#include "base/dw-text.h"
#include "base/dw-time.h"
#include "json/dw-object-view.h"

/* After the first, an answer counts as cached; after the second, not at all. */
#define CURRENT_FOR DW_TIME_DAY
#define CACHED_FOR (30 * DW_TIME_DAY)

char *
dw_installed_dup_stamp (const DwInstalled *installed)
{
  if (installed->program == NULL)
    return NULL;
  return g_strdup_printf ("%016" G_GINT64_MODIFIER "x",
                          dw_hash (&installed->program->stamp, sizeof (DwStamp), 0));
}

static void
recall_installed (DwInstalled *self, const DwJson *saved)
{
  g_autofree char *stamp = dw_installed_dup_stamp (self);

  if (self->version != NULL || !dw_json_equals (saved, "stamp", stamp))
    return;

  self->exit_code = (int) dw_json_int (saved, "exit_code");
  g_clear_pointer (&self->err, g_free);
  self->err =
      g_strdup (dw_json_string (saved, "stderr") != NULL ? dw_json_string (saved, "stderr") : "");
  dw_text_update (&self->out, dw_json_string (saved, "stdout"));
  dw_text_update (&self->version, dw_json_string (saved, "parsed_version"));
  dw_text_update (&self->prerelease, dw_json_string (saved, "prerelease"));
}

static void
recall_binary (DwInstalled *self, const DwJson *binary)
{
  if (self->version != NULL)
    return;

  self->version = g_strdup (dw_json_string (binary, "version"));
  self->prerelease = g_strdup (dw_json_string (binary, "prerelease"));
  if (!dw_installed_is_binary (self, binary, NULL))
    {
      g_clear_pointer (&self->version, g_free);
      g_clear_pointer (&self->prerelease, g_free);
    }
}

static void
copy_objects (JsonArray *to, const DwJson *from)
{
  DW_JSON_FOREACH (element, from)
    if (element->type == DW_JSON_OBJECT && !dw_json_bool (element, "passive"))
      json_array_add_object_element (to, dw_view_copy_object (element));
}

static void
recall_upstream (DwUpstream *self, const DwSavedReport *report, const DwJson *result)
{
  const DwJson *saved = dw_json_member (result, "upstream");
  const char *provenance = dw_json_string (saved, "parsed_version_provenance");
  gint64 age = dw_time_now () - report->time;

  if (age > CURRENT_FOR)
    {
      if (age <= CACHED_FOR)
        dw_upstream_use_cache (self, saved, report->path,
                               dw_json_string (report->json, "timestamp_utc"));
      return;
    }

  self->version = g_strdup (dw_json_string (saved, "parsed_version"));
  self->source_version = g_strdup (dw_json_string (saved, "source_used.version"));
  self->provenance = provenance != NULL ? g_intern_string (provenance) : self->provenance;
  self->is_cached =
      dw_json_equals (saved, "source_status", "cached_prior_report") &&
      dw_json_is (dw_json_get (saved, "source_used.cached_source_used"), DW_JSON_OBJECT);
  self->monitoring_failed = dw_json_bool (result, "risk.monitoring_failed");
  self->source_used = dw_view_copy_object (dw_json_member (saved, "source_used"));
  self->reconciliation = dw_view_copy_object (dw_json_member (saved, "reconciliation"));
  copy_objects (self->errors, dw_json_member (saved, "errors"));
}

gint64
dw_version_check_use_cache (DwVersionCheck *versions, GPtrArray *weekly_reports,
                            GPtrArray *prebump_reports)
{
  const DwAgent *agent = versions->agent;
  gint64 time = DW_TIME_UNKNOWN;

  versions->installed = dw_installed_new (agent->descriptor, TRUE, NULL);
  versions->upstream = dw_upstream_new (agent->descriptor);
  versions->probes = json_array_new ();
  versions->is_present = versions->has_history || versions->installed->program != NULL;

  for (guint i = 0; i < weekly_reports->len; i++)
    {
      const DwSavedReport *report = weekly_reports->pdata[i];
      const DwJson *result = dw_saved_report_get_result (report, agent->key);

      recall_installed (versions->installed, dw_json_member (result, "installed"));
      if (result != NULL && time == DW_TIME_UNKNOWN &&
          dw_json_equals (report->json, "mode", "weekly"))
        {
          time = report->time;
          recall_upstream (versions->upstream, report, result);
          copy_objects (versions->probes, dw_json_get (result, "weekly.probes"));
        }
    }

  for (guint i = 0; i < prebump_reports->len; i++)
    recall_binary (versions->installed, dw_json_member (dw_saved_report_get_result (
                                                            prebump_reports->pdata[i], agent->key),
                                                        "binary"));
  return time;
}
