#include "check/report/dw-report-store.h"

#include "base/dw-text.h"
#include "base/dw-time.h"
#include "base/dw-version.h"
#include "os/dw-files.h"

#include <errno.h>
#include <glib/gstdio.h>
#include <string.h>

#define STAMP_FORMAT "%Y%m%d-%H%M%SZ"
#define OWN_FOLDER "^[0-9]{8}-[0-9]{6}Z(" DW_PREBUMP_SUFFIX "|" DW_STEWARD_SUFFIX ")?$"
#define KEEP_REPORTS_FOR (90 * DW_TIME_DAY)

#define CACHE_FILE "report-cache.json"
#define CACHE_FORMAT 1

/* For each agent. A user may switch between builds, or have cron find another than the desktop. */
#define MAX_BUILDS 4

struct DwReportCache
{
  GPtrArray *reports; /* DwSavedReport, newest first, with only the results that are evidence. */
};

static char *
dup_folder_name (const DwSavedReport *report)
{
  g_autofree char *folder = g_path_get_dirname (report->path);

  return g_path_get_basename (folder);
}

/* It was written while the clock was wrong, and is no evidence until its time has come. */
static gboolean
is_from_future (const DwSavedReport *report)
{
  return report->time > dw_time_now () + DW_TIME_DAY;
}

static gboolean
is_weekly (const DwSavedResult *saved)
{
  return saved->report->is_weekly;
}

static gboolean
is_fetch (const DwSavedResult *saved)
{
  const DwUpstream *upstream = saved->upstream;

  return upstream != NULL && !upstream->is_cached && upstream->release != NULL &&
         dw_version_pack (upstream->release->version) != 0;
}

/* Offers @saved for one of the agent's @limit places of a @role, of which each holds one @variant.
 * Results come newest first, so the first to ask gets the place. */
static gboolean
claim (GHashTable *places, const DwSavedResult *saved, const char *role, const char *variant,
       guint limit)
{
  g_autofree char *key = g_strjoin (" ", saved->agent, role, NULL);
  GPtrArray *variants = g_hash_table_lookup (places, key);

  if (variants == NULL)
    {
      variants = g_ptr_array_new_with_free_func (g_free);
      g_hash_table_insert (places, g_steal_pointer (&key), variants);
    }
  if (variants->len == limit ||
      g_ptr_array_find_with_equal_func (variants, variant, g_str_equal, NULL))
    return FALSE;

  g_ptr_array_add (variants, g_strdup (variant));
  return TRUE;
}

/* A run that an older build wrote may prove nothing, so it does not displace one that does. */
static gboolean
claim_for_prebump (GHashTable *places, const DwSavedResult *saved)
{
  const DwPrebumpResult *prebump = saved->prebump;
  const DwBinary *binary = prebump->binary;
  g_autofree char *build = NULL;

  if (prebump->failure != DW_FAILURE_NONE)
    return claim (places, saved, "failure", "", 1);

  build =
      g_strjoin (" ", "", binary->path, binary->sha256, binary->version, binary->prerelease, NULL);
  return claim (places, saved, prebump->freshness->is_stale ? "stale run" : "run", build,
                MAX_BUILDS);
}

static gboolean
is_evidence (GHashTable *places, const DwSavedResult *saved)
{
  gboolean is_claimed = FALSE;

  if (is_from_future (saved->report))
    return TRUE;
  if (saved->prebump != NULL)
    return claim_for_prebump (places, saved);

  if (is_weekly (saved))
    is_claimed |= claim (places, saved, "weekly", "", 1);
  if (is_fetch (saved))
    is_claimed |= claim (places, saved, "fetch", "", 1);
  if (saved->installed->version != NULL && saved->installed->stamp != NULL)
    is_claimed |= claim (places, saved, "installed", saved->installed->stamp, MAX_BUILDS);
  return is_claimed;
}

static void
keep_only_evidence (DwReportCache *self)
{
  g_autoptr (GHashTable) places =
      g_hash_table_new_full (g_str_hash, g_str_equal, g_free, (GDestroyNotify) g_ptr_array_unref);

  for (guint i = 0; i < self->reports->len; i++)
    {
      GPtrArray *results = ((DwSavedReport *) self->reports->pdata[i])->results;

      for (guint j = results->len; j > 0; j--)
        if (!is_evidence (places, results->pdata[j - 1]))
          g_ptr_array_remove_index (results, j - 1);
    }
}

static int
compare_newest_first (gconstpointer left, gconstpointer right)
{
  const DwSavedReport *a = *(const DwSavedReport *const *) left;
  const DwSavedReport *b = *(const DwSavedReport *const *) right;

  if (a->time != b->time)
    return a->time > b->time ? -1 : 1;
  return strcmp (b->path, a->path);
}

/* From the name of each folder that has a report to that file's stamp. */
static GHashTable *
list_reports (const char *root)
{
  GHashTable *stamps = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, g_free);
  g_autoptr (GDir) listing = g_dir_open (root, 0, NULL);
  const char *name;

  while (listing != NULL && (name = g_dir_read_name (listing)) != NULL)
    {
      g_autofree char *path = g_build_filename (root, name, DW_REPORT_FILE, NULL);
      DwStamp stamp;

      if (g_utf8_validate (name, -1, NULL) && dw_stamp_take (&stamp, path))
        g_hash_table_insert (
            stamps, g_strdup (name),
            g_strdup_printf ("%016" G_GINT64_MODIFIER "x", dw_hash (&stamp, sizeof stamp, 0)));
    }
  return stamps;
}

/* @json is the report or its entry in the cache. One with no time of its own has its folder's, so
 * that a copied or touched file keeps its place in the order. */
static DwSavedReport *
add_report (DwReportCache *self, const char *root, const char *name, const char *stamp,
            const DwJson *json)
{
  g_autofree char *path = g_build_filename (root, name, DW_REPORT_FILE, NULL);
  g_autofree char *compact = g_strdelimit (g_strdup (name), "-", 'T');
  g_autoptr (GDateTime) named = g_date_time_new_from_iso8601 (compact, NULL);
  DwSavedReport *report = dw_saved_report_new (path, json);

  report->stamp = g_strdup (stamp);
  if (report->time == DW_TIME_UNKNOWN && named != NULL)
    report->time = g_date_time_to_unix (named) * 1000;
  report->is_weekly &= !g_str_has_suffix (name, DW_STEWARD_SUFFIX);
  g_ptr_array_add (self->reports, report);
  return report;
}

/* Evidence that is gone must be replaced by older results, which only the reports have. */
static gboolean
is_valid (const DwJson *file, GHashTable *stamps)
{
  const DwJson *entries = dw_json_member (file, "reports");

  if (dw_json_int (file, "format") != CACHE_FORMAT || !dw_json_is (entries, DW_JSON_OBJECT))
    return FALSE;

  DW_JSON_FOREACH (entry, entries)
    {
      const char *stamp = g_hash_table_lookup (stamps, entry->key);

      if (dw_json_bool (entry, "is_evidence") &&
          (stamp == NULL || !dw_json_equals (entry, "stamp", stamp)))
        return FALSE;
    }
  return TRUE;
}

/* Takes the reports that the file has off @stamps. Returns FALSE if it has any that are gone. */
static gboolean
read_cache (DwReportCache *self, const char *path, const char *root, GHashTable *stamps)
{
  g_autoptr (DwJson) file = dw_json_load (path, NULL);
  gboolean is_current = TRUE;

  if (!is_valid (file, stamps))
    return file == NULL;

  DW_JSON_FOREACH (entry, dw_json_member (file, "reports"))
    {
      const char *stamp = g_hash_table_lookup (stamps, entry->key);

      if (stamp == NULL || !dw_json_equals (entry, "stamp", stamp))
        {
          is_current = FALSE;
          continue;
        }
      add_report (self, root, entry->key, stamp, dw_json_member (entry, "report"))->is_own =
          dw_json_bool (entry, "is_own");
      g_hash_table_remove (stamps, entry->key);
    }
  return is_current;
}

/* The cache only saves time, so a check goes on without it. */
static void
write_cache (const DwReportCache *self, const char *path)
{
  g_autoptr (JsonObject) file = json_object_new ();
  JsonObject *entries = dw_object_add_object (file, "reports");
  g_autoptr (GError) error = NULL;
  g_autofree char *text = NULL;

  json_object_set_int_member (file, "format", CACHE_FORMAT);
  for (guint i = 0; i < self->reports->len; i++)
    {
      const DwSavedReport *report = self->reports->pdata[i];
      g_autofree char *name = dup_folder_name (report);
      JsonObject *entry = dw_object_add_object (entries, name);

      json_object_set_string_member (entry, "stamp", report->stamp);
      json_object_set_boolean_member (entry, "is_own", report->is_own);
      json_object_set_boolean_member (entry, "is_evidence", report->results->len > 0);
      json_object_set_object_member (entry, "report", dw_saved_report_to_json (report));
    }

  text = dw_object_to_text (file);
  if (!dw_files_write_private (path, text, -1, &error))
    g_debug ("Cannot save the cache of reports: %s", error->message);
}

DwReportCache *
dw_report_cache_load (const DwConfig *config)
{
  g_autofree char *cache_path = NULL;
  g_autoptr (GHashTable) stamps = NULL;
  DwReportCache *self;
  GHashTableIter iter;
  gpointer name;
  gpointer stamp;
  gboolean is_current;

  g_return_val_if_fail (config != NULL, NULL);

  self = g_new0 (DwReportCache, 1);
  self->reports = g_ptr_array_new_with_free_func ((GDestroyNotify) dw_saved_report_free);
  cache_path = g_build_filename (config->state_folder, CACHE_FILE, NULL);
  stamps = list_reports (config->report_root);
  is_current = read_cache (self, cache_path, config->report_root, stamps);

  g_hash_table_iter_init (&iter, stamps);
  while (g_hash_table_iter_next (&iter, &name, &stamp))
    {
      g_autofree char *path = g_build_filename (config->report_root, name, DW_REPORT_FILE, NULL);
      g_autoptr (DwJson) json = dw_json_load (path, NULL);

      /* One that cannot be read just now is tried again next time. */
      if (json != NULL)
        add_report (self, config->report_root, name, stamp, json);
      is_current &= json == NULL;
    }

  g_ptr_array_sort (self->reports, compare_newest_first);
  keep_only_evidence (self);
  if (!is_current)
    write_cache (self, cache_path);
  return self;
}

void
dw_report_cache_free (DwReportCache *self)
{
  g_ptr_array_unref (self->reports);
  g_free (self);
}

GPtrArray *
dw_report_cache_list (const DwReportCache *self, const char *agent)
{
  GPtrArray *list;

  g_return_val_if_fail (self != NULL && agent != NULL, NULL);

  list = g_ptr_array_new ();
  for (guint i = 0; i < self->reports->len; i++)
    {
      const DwSavedReport *report = self->reports->pdata[i];

      for (guint j = 0; j < report->results->len; j++)
        if (g_str_equal (((DwSavedResult *) report->results->pdata[j])->agent, agent) &&
            !is_from_future (report))
          g_ptr_array_add (list, report->results->pdata[j]);
    }
  return list;
}

static DwSavedResult *
find_newest (const DwReportCache *self, const char *agent,
             gboolean (*test) (const DwSavedResult *saved))
{
  g_autoptr (GPtrArray) list = dw_report_cache_list (self, agent);

  for (guint i = 0; i < list->len; i++)
    if (test (list->pdata[i]))
      return list->pdata[i];
  return NULL;
}

DwSavedResult *
dw_report_cache_find_weekly (const DwReportCache *self, const char *agent)
{
  return find_newest (self, agent, is_weekly);
}

DwSavedResult *
dw_report_cache_find_fetch (const DwReportCache *self, const char *agent)
{
  return find_newest (self, agent, is_fetch);
}

/* A folder that was renamed, or that another program wrote, is the user's to delete. */
static void
prune (const DwConfig *config)
{
  g_autoptr (DwReportCache) cache = dw_report_cache_load (config);

  for (guint i = 0; i < cache->reports->len; i++)
    {
      const DwSavedReport *report = cache->reports->pdata[i];
      g_autofree char *folder = g_path_get_dirname (report->path);
      g_autofree char *name = dup_folder_name (report);
      g_autoptr (GError) error = NULL;

      if (report->is_own && report->results->len == 0 && report->time != DW_TIME_UNKNOWN &&
          report->time < dw_time_now () - KEEP_REPORTS_FOR &&
          g_regex_match_simple (OWN_FOLDER, name, 0, 0) && !dw_files_remove_tree (folder, &error))
        g_debug ("Cannot delete an old report: %s", error->message);
    }
}

static char *
make_folder (const char *report_root, const char *suffix, GError **error)
{
  if (!dw_files_make_private_folder (report_root, error))
    return NULL;

  for (gint64 second = dw_time_now () / 1000;; second++)
    {
      g_autoptr (GDateTime) time = g_date_time_new_from_unix_utc (second);
      g_autofree char *stamp = g_date_time_format (time, STAMP_FORMAT);
      g_autofree char *name = g_strconcat (stamp, suffix, NULL);
      g_autofree char *folder = g_build_filename (report_root, name, NULL);

      if (g_mkdir (folder, 0700) == 0)
        return g_steal_pointer (&folder);
      if (errno != EEXIST)
        {
          dw_files_fail (error, folder);
          return NULL;
        }
    }
}

gboolean
dw_report_begin (DwReportHeader *header, const DwConfig *config, const char *suffix, GError **error)
{
  g_autoptr (GDateTime) epoch = g_date_time_new_from_unix_utc (0);
  g_autoptr (GDateTime) now = g_date_time_add (epoch, dw_time_now () * G_TIME_SPAN_MILLISECOND);

  g_return_val_if_fail (header != NULL && suffix != NULL, FALSE);

  header->timestamp = g_date_time_format (now, "%Y-%m-%dT%H:%M:%S.%f+00:00");
  if (config == NULL)
    return TRUE;

  header->folder = make_folder (config->report_root, suffix, error);
  if (header->folder != NULL)
    header->path = g_build_filename (header->folder, DW_REPORT_FILE, NULL);
  return header->folder != NULL;
}

gboolean
dw_report_save (const DwReportHeader *header, JsonObject *json, const DwConfig *config,
                GError **error)
{
  g_autofree char *text = NULL;

  g_return_val_if_fail (header != NULL && header->path != NULL && json != NULL, FALSE);

  text = dw_object_to_text (json);
  if (!dw_files_write_private (header->path, text, -1, error))
    return FALSE;

  prune (config);
  return TRUE;
}

void
dw_report_discard (const DwReportHeader *header)
{
  g_return_if_fail (header != NULL);

  if (header->folder != NULL)
    dw_files_remove_tree (header->folder, NULL);
}

gboolean
dw_report_export (JsonObject *json, const char *path, GError **error)
{
  g_autofree char *text = NULL;
  g_autoptr (GFile) file = NULL;

  g_return_val_if_fail (json != NULL && path != NULL, FALSE);

  text = dw_object_to_text (json);
  file = g_file_new_for_path (path);
  return g_file_replace_contents (file, text, strlen (text), NULL, FALSE, G_FILE_CREATE_PRIVATE,
                                  NULL, NULL, error);
}
