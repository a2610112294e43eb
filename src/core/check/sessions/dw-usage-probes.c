#include "check/sessions/dw-usage-probes.h"

#include "fingerprint/dw-rules.h"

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

/* It has the keys of a command's entry too, for scripts that expect them of every probe. */
static void
run_probe (JsonObject *entry, const DwJson *probe, const char *bucket, const DwShapes *newest)
{
  JsonObject *parsed = dw_object_add_object (entry, "parsed");
  JsonArray *numeric = dw_object_add_array (parsed, "numeric_keys");

  DW_JSON_FOREACH (key, dw_json_member (probe, "keys"))
    if (key->type == DW_JSON_STRING && has_number (newest, bucket, key->string))
      json_array_add_string_element (numeric, key->string);

  json_object_set_string_member (parsed, "bucket", bucket);
  json_object_set_string_member (entry, "label", dw_json_string (probe, "label"));
  json_object_set_boolean_member (entry, "ok", json_array_get_length (numeric) > 0);
  json_object_set_boolean_member (entry, "passive", TRUE);
  json_object_set_string_member (entry, "parse", "session_records");
  dw_object_add_array (entry, "argv");
  json_object_set_int_member (entry, "exit_code", 0);
  json_object_set_string_member (entry, "stdout_file", "");
  json_object_set_string_member (entry, "stderr_file", "");
}

JsonArray *
dw_usage_probes_run (const DwJson *descriptor, const DwShapes *newest)
{
  JsonArray *entries = json_array_new ();

  DW_JSON_FOREACH (probe, dw_json_get (descriptor, "weekly.usage_probes"))
    {
      const char *bucket = dw_json_string (probe, "bucket");

      if (bucket != NULL && dw_json_string (probe, "label") != NULL && has_bucket (newest, bucket))
        run_probe (dw_array_add_object (entries), probe, bucket, newest);
    }
  return entries;
}
