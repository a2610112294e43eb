#include "check/report/dw-report-store.h"

#include "base/dw-time.h"
#include "os/dw-files.h"

#include <errno.h>
#include <glib/gstdio.h>
#include <string.h>

#define STAMP_FORMAT "%Y%m%d-%H%M%SZ"
#define STAMP_LENGTH 16

JsonObject *
dw_report_new_unsaved (const char *mode)
{
  g_autoptr (GDateTime) now = g_date_time_new_now_utc ();
  g_autofree char *timestamp = g_date_time_format (now, "%Y-%m-%dT%H:%M:%S.%f+00:00");
  JsonObject *report = json_object_new ();

  json_object_set_string_member (report, "timestamp_utc", timestamp);
  json_object_set_string_member (report, "mode", mode);
  json_object_set_null_member (report, "report_dir");
  dw_object_add_object (report, "results");
  return report;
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

JsonObject *
dw_report_new (const char *report_root, const char *mode, const char *suffix, GError **error)
{
  g_autofree char *folder = make_folder (report_root, suffix, error);
  JsonObject *report;

  if (folder == NULL)
    return NULL;

  report = dw_report_new_unsaved (mode);
  json_object_set_string_member (report, "report_dir", folder);
  return report;
}

char *
dw_report_dup_path (JsonObject *report)
{
  const char *folder = json_object_get_string_member_with_default (report, "report_dir", NULL);

  return folder != NULL ? g_build_filename (folder, DW_REPORT_FILE, NULL) : NULL;
}

gboolean
dw_report_save (JsonObject *report, GError **error)
{
  g_autofree char *path = dw_report_dup_path (report);
  g_autofree char *text = dw_object_to_text (report);

  g_return_val_if_fail (path != NULL, FALSE);
  return dw_files_write_private (path, text, -1, error);
}

gboolean
dw_report_export (JsonObject *report, const char *path, GError **error)
{
  g_autofree char *text = dw_object_to_text (report);
  g_autoptr (GFile) file = g_file_new_for_path (path);

  return g_file_replace_contents (file, text, strlen (text), NULL, FALSE, G_FILE_CREATE_PRIVATE,
                                  NULL, NULL, error);
}

void
dw_report_discard (JsonObject *report)
{
  const char *folder = json_object_get_string_member_with_default (report, "report_dir", NULL);

  if (folder != NULL)
    dw_files_remove_tree (folder, NULL);
}

static int
compare_newest_first (gconstpointer a, gconstpointer b)
{
  return strcmp (*(const char *const *) b, *(const char *const *) a);
}

GStrv
dw_reports_list (const char *report_root, const char *suffix)
{
  g_autoptr (GDir) root = g_dir_open (report_root, 0, NULL);
  GPtrArray *paths = g_ptr_array_new ();
  const char *name;

  while (root != NULL && (name = g_dir_read_name (root)) != NULL)
    if (*suffix != '\0' ? g_str_has_suffix (name, suffix)
                        : strlen (name) == STAMP_LENGTH && g_str_has_suffix (name, "Z"))
      g_ptr_array_add (paths, g_build_filename (report_root, name, DW_REPORT_FILE, NULL));

  g_ptr_array_sort (paths, compare_newest_first);
  g_ptr_array_add (paths, NULL);
  return (GStrv) g_ptr_array_free (paths, FALSE);
}

static void
free_saved (gpointer data)
{
  DwSavedReport *self = data;

  g_free (self->path);
  g_free (self->json);
  g_free (self);
}

static int
compare_saved (gconstpointer left, gconstpointer right)
{
  const DwSavedReport *a = *(const DwSavedReport *const *) left;
  const DwSavedReport *b = *(const DwSavedReport *const *) right;

  return (a->time < b->time) - (a->time > b->time);
}

GPtrArray *
dw_saved_reports_load (const char *report_root, const char *suffix, guint limit)
{
  g_auto (GStrv) paths = dw_reports_list (report_root, suffix);
  GPtrArray *reports = g_ptr_array_new_with_free_func (free_saved);

  for (GStrv path = paths; *path != NULL && reports->len < limit; path++)
    {
      g_autoptr (DwJson) json = dw_json_load (*path, NULL);
      DwSavedReport *saved;

      if (!dw_json_is (dw_json_member (json, "results"), DW_JSON_OBJECT))
        continue;

      saved = g_new (DwSavedReport, 1);
      saved->path = g_strdup (*path);
      saved->time = dw_json_time (json, "timestamp_utc");
      saved->json = g_steal_pointer (&json);
      g_ptr_array_add (reports, saved);
    }

  g_ptr_array_sort (reports, compare_saved);
  return reports;
}

const DwJson *
dw_saved_report_get_result (const DwSavedReport *self, const char *agent)
{
  const DwJson *result = dw_json_member (dw_json_member (self->json, "results"), agent);

  return dw_json_is (result, DW_JSON_OBJECT) ? result : NULL;
}
