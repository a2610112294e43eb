#include "check/sessions/dw-layout-check.h"

#include "base/dw-glob.h"
#include "check/sessions/dw-moved-sessions.h"
#include "records/dw-records.h"
#include "json/dw-object-view.h"

#define MAX_COMPANIONS 20

static void
add_glob (GStrvBuilder *patterns, const char *glob)
{
  g_autofree char *regex = dw_glob_to_regex (glob);

  g_strv_builder_add (patterns, regex);
}

static GStrv
list_patterns (const DwInventory *inventory, const DwJson *settings)
{
  g_autoptr (GStrvBuilder) patterns = g_strv_builder_new ();
  const char *glob = dw_json_string (inventory->overrides, "glob");

  if (dw_json_member (settings, "patterns") != NULL)
    return dw_json_dup_strv (settings, "patterns");

  for (guint i = 0; i < inventory->agent->n_layouts; i++)
    {
      const DwLayout *layout = &inventory->agent->layouts[i];

      if (layout->role == DW_ROLE_SESSION || layout->role == DW_ROLE_CONTAINER)
        add_glob (patterns, layout->glob);
    }

  if (dw_json_member (inventory->overrides, "roots") != NULL)
    add_glob (patterns, glob != NULL ? glob : "*.jsonl");
  return g_strv_builder_end (patterns);
}

static const char *
match_patterns (GStrv patterns, const char *path)
{
  g_autofree char *text = g_utf8_make_valid (path, -1);

  for (; *patterns != NULL; patterns++)
    if (g_regex_match_simple (*patterns, text, 0, 0))
      return *patterns;
  return NULL;
}

static const char *
find_companion_error (const char *path, const DwJson *must_parse)
{
  g_autoptr (GBytes) content = NULL;
  g_autoptr (GInputStream) stream = NULL;
  g_autoptr (DwJson) json = NULL;

  if (!g_file_test (path, G_FILE_TEST_EXISTS))
    return "missing";
  if (must_parse == NULL || must_parse->type == DW_JSON_NULL)
    return NULL;
  if (!dw_json_equals (must_parse, NULL, "json_object"))
    return "unsupported_must_parse";

  stream = dw_files_open (path, NULL);
  content = stream != NULL ? dw_records_read_all (stream, NULL) : NULL;
  if (content == NULL)
    return "unreadable";

  json = dw_json_parse (g_bytes_get_size (content) > 0 ? g_bytes_get_data (content, NULL) : "",
                        (gssize) g_bytes_get_size (content), NULL);
  if (json == NULL)
    return "invalid_json";
  return json->type == DW_JSON_OBJECT ? NULL : "not_json_object";
}

static JsonObject *
check_companion (const DwJson *rule, const char *session_path)
{
  const char *path = dw_json_string (rule, rule->type == DW_JSON_STRING ? NULL : "path");
  JsonObject *result = json_object_new ();
  const char *error = "invalid_companion_entry";

  if (path != NULL && *path != '\0')
    {
      g_autofree char *folder = g_path_get_dirname (session_path);
      g_autofree char *resolved = g_canonicalize_filename (path, folder);

      error = find_companion_error (resolved, dw_json_member (rule, "must_parse"));
      json_object_set_string_member (result, "path", path);
      json_object_set_string_member (result, "resolved", resolved);
      if (dw_json_string (rule, "must_parse") != NULL)
        json_object_set_string_member (result, "must_parse", dw_json_string (rule, "must_parse"));
      if (dw_json_string (rule, "note") != NULL)
        json_object_set_string_member (result, "note", dw_json_string (rule, "note"));
    }

  json_object_set_boolean_member (result, "ok", error == NULL);
  if (error != NULL)
    json_object_set_string_member (result, "error", error);
  return result;
}

/* Scripts look for some companions in "local_schema", as NAME_file and NAME_error. */
static void
add_to_schema (JsonObject *schema, const char *name, JsonObject *result)
{
  g_autofree char *file_key = g_strconcat (name, "_file", NULL);
  g_autofree char *error_key = g_strconcat (name, "_error", NULL);
  gboolean is_missing = dw_view_equals (result, "error", "missing");

  json_object_set_string_member (schema, file_key,
                                 is_missing ? NULL : dw_view_string (result, "resolved"));
  json_object_set_string_member (schema, error_key, dw_view_string (result, "error"));
}

/* Lists the newest session's companions, and of the others those that are unsound. */
static gboolean
check_companions (const DwSampling *sampling, const DwJson *rules, JsonArray *results)
{
  gboolean ok = rules->type == DW_JSON_ARRAY;

  if (!ok)
    json_array_add_object_element (results, check_companion (&(DwJson){ .span = 1 }, ""));

  for (guint i = 0; rules->type == DW_JSON_ARRAY && i < sampling->entries->len; i++)
    {
      const DwInventoryEntry *entry = sampling->entries->pdata[i];

      DW_JSON_FOREACH (rule, rules)
        {
          const char *layout = dw_json_string (rule, "layout");
          g_autoptr (JsonObject) result = NULL;
          gboolean is_sound;

          if (layout != NULL && g_strcmp0 (layout, entry->stream) != 0)
            continue;

          result = check_companion (rule, entry->path);
          is_sound = json_object_get_boolean_member (result, "ok");
          ok &= is_sound;
          if (entry == sampling->newest && dw_json_string (rule, "reported_as") != NULL)
            add_to_schema (sampling->schema, dw_json_string (rule, "reported_as"), result);
          if (entry == sampling->newest || (!is_sound && json_object_has_member (result, "path") &&
                                            json_array_get_length (results) < MAX_COMPANIONS))
            json_array_add_object_element (results, g_steal_pointer (&result));
        }
    }
  return ok;
}

JsonObject *
dw_layout_check_run (const DwSampling *sampling)
{
  const DwJson *settings =
      dw_json_get (sampling->inventory->agent->descriptor, "weekly.discovery_path_contract");
  const DwJson *companions = dw_json_member (settings, "required_companion_files");
  g_auto (GStrv) patterns = list_patterns (sampling->inventory, settings);
  g_auto (GStrv) strays = dw_moved_sessions_find (sampling);
  JsonObject *contract = json_object_new ();
  const char *error = "no_local_file";
  gboolean ok = FALSE;

  dw_object_set_strv (contract, "patterns", (const char *const *) patterns);
  json_object_set_string_member (contract, "description", dw_json_string (settings, "description"));

  if (sampling->newest != NULL)
    {
      const char *matched = match_patterns (patterns, sampling->newest->path);

      json_object_set_string_member (contract, "file", sampling->newest->path);
      json_object_set_string_member (contract, "matched_pattern", matched);
      ok = matched != NULL;
      error = patterns[0] == NULL ? "missing_patterns" : NULL;
      if (companions != NULL && companions->type != DW_JSON_NULL)
        ok &= check_companions (sampling, companions,
                                dw_object_add_array (contract, "required_companion_files"));
    }

  if (strays[0] != NULL)
    {
      dw_object_set_strv (contract, "stray_files", (const char *const *) strays);
      error = "store_moved";
    }

  json_object_set_boolean_member (contract, "ok", ok && error == NULL);
  if (error != NULL)
    json_object_set_string_member (contract, "error", error);
  return contract;
}

gboolean
dw_layout_check_has_failed (JsonObject *contract)
{
  return contract != NULL && !json_object_get_boolean_member_with_default (contract, "ok", FALSE) &&
         g_strcmp0 (json_object_get_string_member_with_default (contract, "error", NULL),
                    "no_local_file") != 0;
}
