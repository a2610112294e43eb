#include "check/sessions/dw-sampling.h"

#include "base/dw-time.h"
#include "base/dw-version.h"
#include "check/report/dw-report-json.h"
#include "check/sessions/dw-freshness.h"
#include "check/sessions/dw-usage-probes.h"
#include "fingerprint/dw-diff.h"
#include "fingerprint/dw-finding.h"
#include "fingerprint/dw-rules.h"
#include "json/dw-object-view.h"

#include <string.h>

#define MIN_SESSIONS 20
#define PROBED_SESSIONS 3

typedef struct
{
  DwSampling *sampling;
  DwSample *probed;
  guint n_proper;
  guint n_walked; /* The entries after these are history. */
} Run;

static const DwJson *
get_setting (const DwInventory *inventory, const char *key)
{
  return dw_json_member (dw_json_get (inventory->agent->descriptor, "weekly.local_schema"), key);
}

static gboolean
is_proper (const DwInventory *inventory, const DwInventoryEntry *entry, DwFingerprint *fingerprint)
{
  const DwJson *types = get_setting (inventory, "required_types");

  if (dw_fingerprint_count_records (fingerprint) == 0)
    return FALSE;
  if (entry->session_id != NULL || dw_json_first (types) == NULL)
    return TRUE;

  DW_JSON_FOREACH (type, types)
    if (type->type == DW_JSON_STRING && dw_fingerprint_count_bucket (fingerprint, type->string) > 0)
      return TRUE;
  return FALSE;
}

/* A session whose every kind of record was renamed is still named like one. */
gboolean
dw_sampling_admits (const DwInventory *inventory, const DwInventoryEntry *entry,
                    DwFingerprint *fingerprint)
{
  const char *name = strrchr (entry->path, '/');

  return is_proper (inventory, entry, fingerprint) || dw_fingerprint_has_failed (fingerprint) ||
         (dw_fingerprint_count_records (fingerprint) > 0 &&
          (entry->format != DW_FORMAT_LINES || entry->is_member ||
           (name != NULL && dw_rules_has_uuid (name, strlen (name)))));
}

static DwOrigin
get_origin (const Run *run, const DwInventoryEntry *entry)
{
  DwOrigin origin = dw_inventory_entry_get_origin (entry);

  /* On a clock that has not reached the baseline's date, every session would predate it. */
  origin.predates_baseline = entry->changed_at < run->sampling->baseline->made_at &&
                             run->sampling->baseline->made_at <= dw_time_now ();
  return origin;
}

static void
describe_newest (DwSampling *self, const DwInventoryEntry *entry, DwFingerprint *fingerprint)
{
  self->newest = entry;
  json_object_set_int_member (self->schema, "parsed_lines",
                              (gint64) dw_fingerprint_count_records (fingerprint));
  json_object_set_int_member (self->schema, "parse_errors",
                              (gint64) dw_fingerprint_count_bad_records (fingerprint));
  DW_JSON_FOREACH (count, dw_json_member (self->inventory->rules, "counts"))
    {
      guint64 sum = 0;

      DW_JSON_FOREACH (pattern, count)
        if (pattern->type == DW_JSON_STRING)
          sum += dw_fingerprint_count_bucket (fingerprint, pattern->string);
      if (count->key != NULL)
        json_object_set_int_member (self->schema, count->key, (gint64) sum);
    }
}

static void
add_entry (Run *run, DwInventoryEntry *entry, DwFingerprint *fingerprint)
{
  DwSampling *self = run->sampling;
  DwOrigin origin = get_origin (run, entry);
  gboolean proper = is_proper (self->inventory, entry, fingerprint);

  if (self->newest == NULL || (proper && run->n_proper == 0))
    describe_newest (self, entry, fingerprint);
  if (proper && run->n_proper++ < PROBED_SESSIONS)
    dw_sample_add (run->probed, fingerprint, &origin);
  dw_sample_add (self->sample, fingerprint, &origin);
  g_ptr_array_add (self->entries, entry);
}

static void
take_sample (Run *run, gboolean admit_all)
{
  DwInventory *inventory = run->sampling->inventory;
  gint64 since = dw_time_now () - dw_freshness_get_window (inventory->agent->descriptor);

  for (run->n_walked = 0; run->n_walked < inventory->entries->len; run->n_walked++)
    {
      DwInventoryEntry *entry = inventory->entries->pdata[run->n_walked];
      g_autoptr (DwFingerprint) fingerprint = NULL;

      if ((run->n_proper >= MIN_SESSIONS && entry->changed_at < since) ||
          g_cancellable_is_cancelled (inventory->cancellable))
        return;

      fingerprint = dw_inventory_load (inventory, entry);
      if (fingerprint != NULL && (admit_all ? dw_fingerprint_count_records (fingerprint) > 0
                                            : dw_sampling_admits (inventory, entry, fingerprint)))
        add_entry (run, entry, fingerprint);
    }
}

static gboolean
may_be_old_news (JsonObject *diff)
{
  JsonArray *findings = json_object_get_array_member (diff, "findings");

  for (guint i = 0; i < json_array_get_length (findings); i++)
    if (g_str_has_prefix (dw_view_string (json_array_get_object_element (findings, i), "kind"),
                          "unknown_"))
      return TRUE;
  return FALSE;
}

static void
add_history (Run *run)
{
  DwInventory *inventory = run->sampling->inventory;

  for (guint i = run->n_walked;
       i < inventory->entries->len && !g_cancellable_is_cancelled (inventory->cancellable); i++)
    {
      g_autoptr (DwFingerprint) fingerprint =
          dw_inventory_load (inventory, inventory->entries->pdata[i]);
      DwOrigin origin = get_origin (run, inventory->entries->pdata[i]);

      origin.is_history = TRUE;
      if (fingerprint != NULL)
        dw_sample_add (run->sampling->sample, fingerprint, &origin);
    }
}

/* Old news comes from a build below both the verified one and the newest in the store. */
static JsonObject *
make_diff (const Run *run)
{
  DwSampling *self = run->sampling;
  const DwInventory *inventory = self->inventory;
  guint64 verified =
      dw_version_pack (dw_json_string (inventory->agent->descriptor, "max_verified_version"));
  guint64 newest = dw_sample_get_newest_build (self->sample);

  for (guint i = 0; i < inventory->entries->len; i++)
    newest =
        MAX (newest,
             dw_version_pack (((DwInventoryEntry *) inventory->entries->pdata[i])->writer_version));
  return dw_diff_json_new (inventory->rules, dw_sample_get_shapes (self->sample),
                           run->sampling->baseline,
                           MAX (verified != 0 ? MIN (verified, newest) : newest, 1));
}

static void
describe_sample (DwSampling *self)
{
  DwShapes *shapes = dw_sample_get_shapes (self->sample);
  JsonArray *files = dw_object_add_array (self->schema, "sampled_files");
  g_autoptr (GHashTable) listed = g_hash_table_new (g_str_hash, g_str_equal);
  g_auto (GStrv) opaque = dw_json_dup_strv (self->inventory->rules, "opaque");

  for (guint i = 0; i < self->entries->len; i++)
    {
      DwInventoryEntry *entry = self->entries->pdata[i];

      if (g_hash_table_add (listed, entry->path))
        json_array_add_string_element (files, entry->path);
    }

  json_object_set_string_member (self->schema, "file", self->newest->path);
  json_object_set_int_member (self->schema, "sampled_sessions", self->entries->len);
  json_object_set_double_member (self->schema, "mtime_epoch", (double) self->time / 1000);
  dw_object_set_time (self->schema, "mtime_utc", self->time);
  json_object_set_int_member (self->schema, "nested_depth", DW_MAX_BUCKET_DEPTH);
  dw_object_set_strv (self->schema, "nested_opaque_keys", (const char *const *) opaque);
  json_object_set_object_member (self->schema, "type_keys", dw_shapes_get_type_keys (shapes));
  json_object_set_object_member (self->schema, "type_counts", dw_shapes_get_type_counts (shapes));
}

static void
describe_absence (DwSampling *self)
{
  const DwInventory *inventory = self->inventory;
  const DwAgent *agent = inventory->agent;
  const char *glob = dw_json_string (get_setting (inventory, "glob"), NULL);
  const char *kind = dw_json_string (get_setting (inventory, "kind"), NULL);
  g_auto (GStrv) roots = dw_inventory_dup_own_roots (inventory);
  g_autoptr (GString) plain = g_string_new (agent->n_layouts > 0 ? agent->layouts[0].glob : "");

  if (roots == NULL)
    roots = dw_agent_dup_roots (agent, inventory->home, FALSE);
  g_string_replace (plain, "{", "", 0);
  g_string_replace (plain, "}", "", 0);

  json_object_set_string_member (self->schema, "error", "no_files_found");
  dw_object_set_strv (self->schema, "roots", (const char *const *) roots);
  json_object_set_string_member (self->schema, "glob", glob != NULL ? glob : plain->str);
  json_object_set_string_member (self->schema, "kind", kind != NULL ? kind : "layouts");
}

DwSampling *
dw_sampling_new (DwInventory *inventory, const DwBaseline *baseline)
{
  DwSampling *self = g_new0 (DwSampling, 1);
  g_autoptr (DwSample) probed = dw_sample_new (inventory->rules);
  Run run = { self, probed };

  self->inventory = inventory;
  self->baseline = baseline;
  self->sample = dw_sample_new (inventory->rules);
  self->entries = g_ptr_array_new ();
  self->schema = json_object_new ();

  /* Where nothing at all looks like a session, whatever is there may be one that changed. */
  take_sample (&run, FALSE);
  if (self->newest == NULL)
    take_sample (&run, TRUE);

  self->probes = dw_usage_probes_run (inventory->agent->descriptor, dw_sample_get_shapes (probed));
  if (self->newest == NULL)
    {
      describe_absence (self);
      return self;
    }

  self->time = dw_inventory_entry_get_file_time (self->newest);
  self->writer_version = dw_version_unpack (dw_sample_get_newest_build (self->sample));
  describe_sample (self);
  if (!baseline->is_usable)
    return self;

  self->diff = make_diff (&run);
  if (run.n_walked < inventory->entries->len && may_be_old_news (self->diff))
    {
      add_history (&run);
      json_object_unref (self->diff);
      self->diff = make_diff (&run);
    }
  return self;
}

void
dw_sampling_free (DwSampling *self)
{
  dw_sample_free (self->sample);
  g_ptr_array_unref (self->entries);
  g_free (self->writer_version);
  json_object_unref (self->schema);
  g_clear_pointer (&self->diff, json_object_unref);
  json_array_unref (self->probes);
  g_free (self);
}
