#include "check/sessions/dw-sampling-private.h"

#include "base/dw-time.h"
#include "base/dw-version.h"
#include "fingerprint/dw-fingerprint.h"
#include "fingerprint/dw-rules.h"

#include <string.h>

#define MIN_SESSIONS 20
#define PROBED_SESSIONS 3

/* How far back to look for the token counts that a model used to have. */
#define YIELD_HISTORY_SESSIONS 200

typedef struct
{
  DwSampling *sampling;
  DwSample *probed;
  guint n_proper;
  guint n_walked; /* The entries after these are history. */
} Run;

static gboolean
is_proper (const DwInventory *inventory, const DwInventoryEntry *entry, DwFingerprint *fingerprint)
{
  const char *const *types = inventory->agent->spec->sampling.required_types;

  if (dw_fingerprint_count_records (fingerprint) == 0)
    return FALSE;
  if (entry->session_id != NULL || types[0] == NULL)
    return TRUE;

  for (; *types != NULL; types++)
    if (dw_fingerprint_count_bucket (fingerprint, *types) > 0)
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
  if (run->sampling->baseline->made_at <= dw_time_now ())
    origin.baseline_time = run->sampling->baseline->made_at;
  return origin;
}

static void
describe_newest (DwSampling *self, const DwInventoryEntry *entry, DwFingerprint *fingerprint)
{
  DwSampleSummary *summary = self->summary;

  self->newest = entry;
  summary->n_records = (gint64) dw_fingerprint_count_records (fingerprint);
  summary->n_bad_records = (gint64) dw_fingerprint_count_bad_records (fingerprint);
  g_array_set_size (summary->counts, 0);
  DW_JSON_FOREACH (rule, dw_json_member (self->inventory->rules, "counts"))
    {
      DwRecordCount count = { g_intern_string (rule->key) };

      DW_JSON_FOREACH (pattern, rule)
        if (pattern->type == DW_JSON_STRING)
          count.count += (gint64) dw_fingerprint_count_bucket (fingerprint, pattern->string);
      if (count.name != NULL)
        g_array_append_val (summary->counts, count);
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
  dw_sample_add (self->summary->shapes, fingerprint, &origin);
  g_ptr_array_add (self->entries, entry);
}

static void
offer_entry (Run *run, DwInventoryEntry *entry, gboolean admit_all)
{
  DwInventory *inventory = run->sampling->inventory;
  g_autoptr (DwFingerprint) fingerprint = dw_inventory_load (inventory, entry);

  if (fingerprint == NULL || !(admit_all ? dw_fingerprint_count_records (fingerprint) > 0
                                         : dw_sampling_admits (inventory, entry, fingerprint)))
    return;

  dw_inventory_measure_loss (inventory, entry, &fingerprint);
  add_entry (run, entry, fingerprint);
}

/* An older session is sampled too if something in it is unread, since a loss is never old news. */
static void
take_sample (Run *run, gboolean admit_all)
{
  DwInventory *inventory = run->sampling->inventory;
  gint64 since = dw_time_now () - inventory->agent->spec->freshness_window;

  for (guint i = 0;
       i < inventory->entries->len && !g_cancellable_is_cancelled (inventory->cancellable); i++)
    {
      DwInventoryEntry *entry = inventory->entries->pdata[i];

      if (run->n_proper < MIN_SESSIONS || entry->changed_at >= since)
        run->n_walked = i + 1;
      if (i < run->n_walked || entry->has_unread)
        offer_entry (run, entry, admit_all);
    }
}

/* A harmless change is no drift if an older session has it too. */
static gboolean
may_have_baseline_gaps (const DwDiff *diff)
{
  for (guint i = 0; i < diff->findings->len; i++)
    if (((const DwFinding *) diff->findings->pdata[i])->impact == DW_IMPACT_ADDITIVE)
      return TRUE;
  return FALSE;
}

static void
add_history (Run *run, guint max_sessions)
{
  DwInventory *inventory = run->sampling->inventory;
  guint end = run->n_walked + MIN (inventory->entries->len - run->n_walked, max_sessions);

  for (guint i = run->n_walked; i < end && !g_cancellable_is_cancelled (inventory->cancellable);
       i++)
    {
      DwInventoryEntry *entry = inventory->entries->pdata[i];
      g_autoptr (DwFingerprint) fingerprint =
          entry->has_unread ? NULL : dw_inventory_load (inventory, entry);
      DwOrigin origin = get_origin (run, entry);

      origin.is_history = TRUE;
      if (fingerprint != NULL)
        dw_sample_add (run->sampling->summary->shapes, fingerprint, &origin);
    }
}

static DwDiff *
make_diff (const DwSampling *self)
{
  const DwInventory *inventory = self->inventory;
  guint64 newest = dw_sample_get_newest_build (self->summary->shapes);
  g_autofree char *writer = NULL;
  guint64 verified;

  for (guint i = 0; i < inventory->entries->len; i++)
    newest =
        MAX (newest,
             dw_version_pack (((DwInventoryEntry *) inventory->entries->pdata[i])->writer_version));
  writer = dw_version_unpack (newest);
  verified = dw_version_pack (dw_agent_spec_get_verified (inventory->agent->spec, writer));
  return dw_diff_new (inventory->rules, dw_sample_get_shapes (self->summary->shapes),
                      self->baseline, MAX (verified, 1));
}

static void
compare_with_baseline (Run *run)
{
  DwSampling *self = run->sampling;

  self->diff = make_diff (self);
  if (may_have_baseline_gaps (self->diff))
    add_history (run, G_MAXUINT);
  else if (dw_sample_wants_history (self->summary->shapes))
    add_history (run, YIELD_HISTORY_SESSIONS);
  else
    return;

  dw_diff_free (self->diff);
  self->diff = make_diff (self);
}

static void
describe_sample (DwSampling *self)
{
  DwSampleSummary *summary = self->summary;
  g_autoptr (GStrvBuilder) files = g_strv_builder_new ();
  g_autoptr (GHashTable) listed = g_hash_table_new (g_str_hash, g_str_equal);

  for (guint i = 0; i < self->entries->len; i++)
    {
      DwInventoryEntry *entry = self->entries->pdata[i];

      if (g_hash_table_add (listed, entry->path))
        g_strv_builder_add (files, entry->path);
    }

  summary->n_sessions = self->entries->len;
  summary->files = g_strv_builder_end (files);
  summary->opaque_keys = dw_json_dup_strv (self->inventory->rules, "opaque");
  summary->newest_file = g_strdup (self->newest->path);
  summary->newest_time = dw_inventory_entry_get_file_time (self->newest);
  self->writer_version = dw_version_unpack (dw_sample_get_newest_build (summary->shapes));
}

static void
describe_absence (DwSampling *self)
{
  const DwAgent *agent = self->inventory->agent;
  const DwSamplingSpec *settings = &agent->spec->sampling;
  DwSampleSummary *summary = self->summary;
  g_autoptr (GString) plain = g_string_new (agent->n_layouts > 0 ? agent->layouts[0].glob : "");

  g_string_replace (plain, "{", "", 0);
  g_string_replace (plain, "}", "", 0);
  summary->glob = g_strdup (settings->glob != NULL ? settings->glob : plain->str);
  summary->kind = g_strdup (settings->kind != NULL ? settings->kind : "layouts");
  summary->roots = dw_inventory_dup_own_roots (self->inventory);
  if (summary->roots == NULL)
    summary->roots = dw_agent_dup_roots (agent, self->inventory->home, FALSE);
}

static gboolean
has_number (const DwShapes *shapes, const char *pattern, const char *key)
{
  for (guint i = 0; i < shapes->facts->len; i++)
    {
      const DwFact *fact = shapes->facts->pdata[i];

      if (fact->kind == DW_FACT_TYPE && g_str_equal (fact->key, key) &&
          g_str_equal (fact->detail, "number") && dw_rules_match (pattern, fact->bucket, NULL))
        return TRUE;
    }
  return FALSE;
}

static gboolean
has_bucket (const DwShapes *shapes, const char *pattern)
{
  for (guint i = 0; i < shapes->facts->len; i++)
    {
      const DwFact *fact = shapes->facts->pdata[i];

      if (fact->kind == DW_FACT_BUCKET && dw_rules_match (pattern, fact->bucket, NULL))
        return TRUE;
    }
  return FALSE;
}

static gboolean
explains (const DwDiff *diff, const char *bucket_pattern)
{
  for (guint i = 0; diff != NULL && i < diff->findings->len; i++)
    {
      const DwFinding *finding = diff->findings->pdata[i];

      if (finding->impact == DW_IMPACT_BREAKING ||
          dw_rules_match (bucket_pattern, finding->bucket, NULL))
        return TRUE;
    }
  return FALSE;
}

/* Whether the newest sessions' token and rate-limit records still give numbers. Counts that stopped
 * being numbers are drift, and a finding says so more exactly than a probe. */
static void
run_usage_probe (DwSampling *self, const DwUsageProbeSpec *spec, const DwShapes *newest)
{
  g_autoptr (GStrvBuilder) numeric = g_strv_builder_new ();
  DwProbeResult *probe;

  if (spec->bucket == NULL || spec->label == NULL || !has_bucket (newest, spec->bucket))
    return;

  for (const char *const *key = spec->keys; *key != NULL; key++)
    if (has_number (newest, spec->bucket, *key))
      g_strv_builder_add (numeric, *key);

  probe = g_new0 (DwProbeResult, 1);
  probe->label = g_strdup (spec->label);
  probe->is_passive = TRUE;
  probe->bucket = g_strdup (spec->bucket);
  probe->numeric_keys = g_strv_builder_end (numeric);
  probe->ok = probe->numeric_keys[0] != NULL;
  probe->is_explained_by_drift = !probe->ok && explains (self->diff, spec->bucket);
  g_ptr_array_add (self->probes, probe);
}

DwSampling *
dw_sampling_new (DwInventory *inventory, const DwBaseline *baseline)
{
  const DwAgentSpec *spec = inventory->agent->spec;
  DwSampling *self = g_new0 (DwSampling, 1);
  g_autoptr (DwSample) probed = dw_sample_new (inventory->rules);
  Run run = { self, probed };

  self->inventory = inventory;
  self->baseline = baseline;
  self->entries = g_ptr_array_new ();
  self->summary = dw_sample_summary_new ();
  self->summary->shapes = dw_sample_new (inventory->rules);
  self->probes = dw_probe_result_array_new ();

  /* Where nothing at all looks like a session, whatever is there may be one that changed. */
  take_sample (&run, FALSE);
  if (self->newest == NULL)
    take_sample (&run, TRUE);
  if (self->newest == NULL)
    {
      describe_absence (self);
      return self;
    }

  describe_sample (self);
  if (baseline->is_usable)
    compare_with_baseline (&run);
  for (guint i = 0; i < spec->n_usage_probes; i++)
    run_usage_probe (self, &spec->usage_probes[i], dw_sample_get_shapes (probed));
  return self;
}

void
dw_sampling_free (DwSampling *self)
{
  g_ptr_array_unref (self->entries);
  g_clear_pointer (&self->summary, dw_sample_summary_free);
  g_free (self->writer_version);
  g_clear_pointer (&self->diff, dw_diff_free);
  g_clear_pointer (&self->probes, g_ptr_array_unref);
  g_free (self);
}
