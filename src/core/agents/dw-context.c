#include "agents/dw-context.h"

#include "agents/dw-fixture.h"
#include "agents/dw-registry.h"
#include "json/dw-bundle.h"
#include "json/dw-json-writer.h"

static GPtrArray *
load_agents (const DwConfig *config)
{
  GPtrArray *agents = g_ptr_array_new_with_free_func ((GDestroyNotify) dw_agent_free);
  g_autoptr (DwJsonParser) parser = dw_json_parser_new ();

  for (const DwRegistryEntry *entry = dw_registry_entries; entry->key != NULL; entry++)
    {
      g_autofree char *path = g_strdup_printf ("agents/%s.json", entry->key);
      const DwJson *built_in = dw_json_parser_parse (parser, dw_bundle_get_text (path), -1, NULL);
      const DwJson *user = dw_json_member (dw_json_get (config->settings, "agents"), entry->key);
      DwJson *descriptor =
          dw_json_merge (built_in, dw_json_is (user, DW_JSON_OBJECT) ? user : NULL);

      g_ptr_array_add (agents, dw_agent_new (entry->key, descriptor, entry->reader));
    }
  return agents;
}

static GPtrArray *
load_homes (const DwConfig *config)
{
  GPtrArray *homes = g_ptr_array_new_with_free_func ((GDestroyNotify) dw_home_free);
  DwHome *own = dw_home_new_local ();

  g_ptr_array_add (homes, own);
  DW_JSON_FOREACH (home, dw_json_get (config->settings, "homes"))
    {
      g_autofree char *expanded = dw_home_expand (own, dw_json_string (home, "path"));
      g_autofree char *path = NULL;
      g_autofree char *name = NULL;
      const char *machine = dw_json_string (home, "machine");

      if (expanded == NULL)
        continue;

      path = g_canonicalize_filename (expanded, own->path);
      name = g_filename_display_basename (path);
      g_ptr_array_add (homes, dw_home_new (path, machine && *machine ? machine : name, NULL));
    }
  return homes;
}

DwContext *
dw_context_new (const char *config_path, gboolean demo, GError **error)
{
  g_autoptr (DwContext) self = g_atomic_rc_box_new0 (DwContext);

  self->config = dw_config_load (config_path, demo, error);
  if (self->config == NULL)
    return NULL;

  self->agents = load_agents (self->config);
  self->homes = demo ? dw_fixture_unpack_demo (self->config, error) : load_homes (self->config);
  return self->homes != NULL ? g_steal_pointer (&self) : NULL;
}

DwContext *
dw_context_ref (DwContext *self)
{
  return g_atomic_rc_box_acquire (self);
}

static void
clear (gpointer data)
{
  DwContext *self = data;

  g_clear_pointer (&self->config, dw_config_free);
  g_clear_pointer (&self->agents, g_ptr_array_unref);
  g_clear_pointer (&self->homes, g_ptr_array_unref);
}

void
dw_context_unref (DwContext *self)
{
  g_atomic_rc_box_release_full (self, clear);
}

/* "Claude Code", "claude-code" and "claudecode" are one name. */
static gboolean
is_same_name (const char *a, const char *b)
{
  for (;; a++, b++)
    {
      while (*a == ' ' || *a == '-' || *a == '_')
        a++;
      while (*b == ' ' || *b == '-' || *b == '_')
        b++;
      if (*a == '\0' || g_ascii_tolower (*a) != g_ascii_tolower (*b))
        return *a == *b;
    }
}

const DwAgent *
dw_context_find_agent (const DwContext *self, const char *name)
{
  for (guint i = 0; name != NULL && i < self->agents->len; i++)
    {
      const DwAgent *agent = self->agents->pdata[i];

      if (is_same_name (agent->key, name) || is_same_name (agent->name, name))
        return agent;
      DW_JSON_FOREACH (alias, dw_json_get (agent->descriptor, "aliases"))
        if (alias->type == DW_JSON_STRING && is_same_name (alias->string, name))
          return agent;
    }
  return NULL;
}
