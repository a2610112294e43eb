#include "fingerprint/dw-baseline.h"

#include "base/dw-time.h"
#include "json/dw-bundle.h"

#include <glib/gi18n.h>

#define FORMAT 1

DwBaseline *
dw_baseline_new (void)
{
  DwBaseline *self = g_new0 (DwBaseline, 1);

  self->shapes = dw_shapes_new ();
  self->evidence = json_array_new ();
  self->sources = g_ptr_array_new_null_terminated (2, g_free, TRUE);
  return self;
}

void
dw_baseline_free (DwBaseline *self)
{
  if (self == NULL)
    return;

  dw_shapes_free (self->shapes);
  json_array_unref (self->evidence);
  g_ptr_array_unref (self->sources);
  g_free (self);
}

static JsonObject *
ensure_evidence (DwBaseline *self, const char *kind, const char *note)
{
  JsonObject *entry;

  for (guint i = 0; i < json_array_get_length (self->evidence); i++)
    {
      entry = json_array_get_object_element (self->evidence, i);
      if (g_strcmp0 (json_object_get_string_member (entry, "kind"), kind) == 0 &&
          g_strcmp0 (json_object_get_string_member_with_default (entry, "note", NULL), note) == 0)
        return entry;
    }

  entry = dw_array_add_object (self->evidence);
  json_object_set_string_member (entry, "kind", kind);
  dw_object_add_array (entry, "builds");
  if (note != NULL)
    json_object_set_string_member (entry, "note", note);
  return entry;
}

void
dw_baseline_add_evidence (DwBaseline *self, const char *kind, const char *const *builds,
                          const char *note)
{
  JsonObject *entry = ensure_evidence (self, kind, note);

  for (; builds != NULL && *builds != NULL; builds++)
    dw_array_ensure_string (json_object_get_array_member (entry, "builds"), *builds);
  self->is_usable |= g_str_equal (kind, "recorded") || g_str_equal (kind, "public_sample") ||
                     g_str_equal (kind, "documented");
}

static void
add_layer (DwBaseline *self, const DwJson *layer, const char *source)
{
  guint first_new = self->shapes->facts->len;
  const char *made = dw_json_string (layer, "made");

  dw_shapes_read_json (self->shapes, layer);
  for (guint i = first_new; i < self->shapes->facts->len; i++)
    {
      DwFact *fact = self->shapes->facts->pdata[i];

      if (fact->kind == DW_FACT_BUCKET)
        fact->is_rare = !dw_json_contains (layer, "common", fact->bucket);
    }

  DW_JSON_FOREACH (entry, dw_json_member (layer, "evidence"))
    {
      g_auto (GStrv) builds = dw_json_dup_strv (entry, "builds");

      if (dw_json_string (entry, "kind") != NULL)
        dw_baseline_add_evidence (self, dw_json_string (entry, "kind"),
                                  (const char *const *) builds, dw_json_string (entry, "note"));
    }

  if (made != NULL && self->made_at == DW_TIME_UNKNOWN)
    {
      g_autofree char *midnight = g_strconcat (made, "T00:00:00Z", NULL);

      self->made_at = dw_time_parse (midnight);
    }
  g_ptr_array_add (self->sources, g_strdup (source));
}

gboolean
dw_baseline_add_file (DwBaseline *self, const char *path, GError **error)
{
  g_autoptr (GError) failure = NULL;
  g_autoptr (DwJson) layer = dw_json_load (path, &failure);

  if (g_error_matches (failure, G_FILE_ERROR, G_FILE_ERROR_NOENT))
    return TRUE;
  if (layer == NULL)
    {
      g_propagate_error (error, g_steal_pointer (&failure));
      return FALSE;
    }
  if (dw_json_int (layer, "format") != FORMAT ||
      !dw_json_is (dw_json_member (layer, "buckets"), DW_JSON_OBJECT))
    {
      g_set_error (error, G_IO_ERROR, G_IO_ERROR_INVALID_DATA,
                   _ ("%s: not a baseline that this version of Driftwood can read"), path);
      return FALSE;
    }

  add_layer (self, layer, path);
  return TRUE;
}

char *
dw_baseline_dup_user_path (const char *agent, const char *data_folder)
{
  g_autofree char *name = g_strconcat (agent, ".json", NULL);

  return g_build_filename (data_folder, "baselines", name, NULL);
}

DwBaseline *
dw_baseline_load (const char *agent, const char *data_folder, GError **error)
{
  g_autoptr (DwBaseline) self = dw_baseline_new ();
  g_autofree char *name = g_strdup_printf ("baselines/%s.json", agent);
  g_autoptr (DwJson) built_in = dw_bundle_load (name);
  g_autofree char *path = NULL;
  guint n_sources;

  if (built_in != NULL)
    add_layer (self, built_in, name);
  if (data_folder == NULL)
    return g_steal_pointer (&self);

  n_sources = self->sources->len;
  path = dw_baseline_dup_user_path (agent, data_folder);
  if (!dw_baseline_add_file (self, path, error))
    return NULL;
  self->has_accepted = self->sources->len > n_sources;
  return g_steal_pointer (&self);
}

static int
compare_buckets (gconstpointer a, gconstpointer b)
{
  return g_strcmp0 (*(const char *const *) a, *(const char *const *) b);
}

char *
dw_baseline_to_text (const DwBaseline *self)
{
  g_autoptr (JsonObject) object = json_object_new ();
  g_autoptr (GPtrArray) common = g_ptr_array_new_null_terminated (1, NULL, TRUE);
  g_autofree char *made = dw_time_format (self->made_at);

  for (guint i = 0; i < self->shapes->facts->len; i++)
    {
      const DwFact *fact = self->shapes->facts->pdata[i];

      if (fact->kind == DW_FACT_BUCKET && !fact->is_rare)
        g_ptr_array_add (common, (gpointer) fact->bucket);
    }
  g_ptr_array_sort (common, compare_buckets);

  json_object_set_int_member (object, "format", FORMAT);
  if (made != NULL)
    json_object_set_string_member (object, "made", g_strdelimit (made, "T", '\0'));
  json_object_set_array_member (object, "evidence", json_array_ref (self->evidence));
  dw_object_set_strv (object, "common", (const char *const *) common->pdata);
  dw_shapes_write_json (self->shapes, object);
  return dw_object_to_text (object);
}
