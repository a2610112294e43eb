#include "live/dw-hooks.h"

#include "base/dw-shell.h"
#include "json/dw-json-builder.h"
#include "json/dw-json-writer.h"

#include <string.h>

typedef struct
{
  const DwMarkerRules *agent;
  const DwJson *hooks;
  const char *program;
  const DwJson *event; /* Its key is the agent's name for it, and its value ours. May be NULL. */
} Scope;

static char *
dup_value (const Scope *scope, const char *name)
{
  g_autofree char *program = dw_shell_quote (scope->program);

  if (g_str_equal (name, "path"))
    return g_strdup (scope->program);
  if (g_str_equal (name, "program"))
    return g_steal_pointer (&program);
  if (g_str_equal (name, "event") && scope->event != NULL)
    return g_strdup (scope->event->key);
  if (g_str_equal (name, "command") && scope->event != NULL)
    return g_strdup_printf ("%s mark --agent %s --event %s >/dev/null 2>&1 || true", program,
                            scope->agent->agent, scope->event->string);
  return NULL;
}

static gboolean
replace_cb (const GMatchInfo *match, GString *out, gpointer data)
{
  g_autofree char *whole = g_match_info_fetch (match, 0);
  g_autofree char *name = g_match_info_fetch (match, 2);
  g_autofree char *value = dup_value (data, name);

  if (value != NULL && whole[0] == '"')
    dw_json_append_string (out, value, -1);
  else
    g_string_append (out, value != NULL ? value : whole);
  return FALSE;
}

/* A placeholder in double quotes becomes a string that JSON, TOML and JavaScript all read. */
static char *
fill (const Scope *scope, const char *text)
{
  g_autoptr (GRegex) placeholder = g_regex_new ("(\"?)\\{([a-z]+)\\}\\1", G_REGEX_RAW, 0, NULL);

  return g_regex_replace_eval (placeholder, text, -1, 0, 0, replace_cb, (gpointer) scope, NULL);
}

static void
append_lines (GString *out, const Scope *scope, const char *key)
{
  DW_JSON_FOREACH (line, dw_json_member (scope->hooks, key))
    {
      g_autofree char *filled = fill (scope, line->string);

      g_string_append_printf (out, "%s\n", filled);
    }
}

static char *
dup_text (Scope scope)
{
  GString *out = g_string_new (NULL);

  append_lines (out, &scope, "lines");
  DW_JSON_FOREACH (event, dw_json_member (scope.hooks, "events"))
    {
      scope.event = event;
      append_lines (out, &scope, "lines_per_event");
    }
  return g_string_free (out, FALSE);
}

static char *
dup_settings (Scope scope)
{
  g_autofree char *entry = dw_json_to_text (dw_json_member (scope.hooks, "entry"));
  g_autoptr (JsonObject) settings = json_object_new ();
  JsonObject *events = dw_object_add_object (settings, "hooks");

  DW_JSON_FOREACH (member, dw_json_member (scope.hooks, "settings"))
    json_object_set_member (settings, member->key, dw_json_to_node (member));

  DW_JSON_FOREACH (event, dw_json_member (scope.hooks, "events"))
    {
      g_autofree char *filled = NULL;
      g_autoptr (DwJson) json = NULL;

      scope.event = event;
      filled = fill (&scope, entry);
      json = dw_json_parse (filled, -1, NULL);
      json_array_add_element (dw_object_add_array (events, event->key), dw_json_to_node (json));
    }
  return dw_object_to_text (settings);
}

static void
hook_file_free (gpointer data)
{
  DwHookFile *file = data;

  g_free (file->path);
  g_free (file->text);
  g_free (file);
}

static void
add_file (GPtrArray *files, const Scope *scope)
{
  DwHookFile *file = g_new0 (DwHookFile, 1);

  file->path = fill (scope, dw_json_string (scope->hooks, "file"));
  file->text = dw_json_member (scope->hooks, "entry") ? dup_settings (*scope) : dup_text (*scope);
  file->is_executable = g_str_has_prefix (file->text, "#!");
  g_ptr_array_add (files, file);
}

GPtrArray *
dw_hooks_build (const DwMarkerRules *agent, const char *program)
{
  GPtrArray *files = g_ptr_array_new_with_free_func (hook_file_free);
  Scope scope = { agent, dw_json_member (agent->block, "hooks"), program, NULL };
  const char *path = dw_json_string (scope.hooks, "file");

  if (path == NULL)
    return files;
  if (strstr (path, "{event}") == NULL)
    {
      add_file (files, &scope);
      return files;
    }

  DW_JSON_FOREACH (event, dw_json_member (scope.hooks, "events"))
    {
      scope.event = event;
      add_file (files, &scope);
    }
  return files;
}
