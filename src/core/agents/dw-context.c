#include "agents/dw-context.h"

#include "base/dw-zstd.h"
#include "config/dw-config.h"
#include "os/dw-install.h"
#include "records/dw-store.h"
#include "json/dw-bundle.h"
#include "json/dw-json-schema.h"
#include "json/dw-json-writer.h"

#include <glib/gi18n.h>
#include <glib/gstdio.h>
#include <string.h>

static gboolean
build_database (const char *path, const char *sql, GError **error)
{
  g_autoptr (sqlite3) db =
      dw_sqlite_open (path, SQLITE_OPEN_READWRITE | SQLITE_OPEN_CREATE, 0, error);

  return db != NULL && dw_sqlite_exec (db, "PRAGMA synchronous = OFF", error) &&
         dw_sqlite_exec (db, sql, error);
}

static gboolean
write_file (const char *path, const char *data, gsize size, GError **error)
{
  return g_file_set_contents_full (path, data, (gssize) size, G_FILE_SET_CONTENTS_NONE, 0600,
                                   error);
}

static gboolean
unpack_file (const char *from, const char *to, GError **error)
{
  g_autofree char *folder = g_path_get_dirname (to);
  g_autoptr (GString) path = g_string_new (to);
  g_autofree char *data = NULL;
  gsize size;

  if (!g_file_get_contents (from, &data, &size, error) ||
      !dw_files_make_private_folder (folder, error))
    return FALSE;

  if (g_str_has_suffix (to, ".sql"))
    return build_database (g_string_truncate (path, path->len - strlen (".sql"))->str, data, error);

  if (g_str_has_suffix (to, ".to-zst"))
    {
      g_autoptr (GBytes) frame = dw_zstd_compress (data, size, 3);

      g_string_append (g_string_truncate (path, path->len - strlen (".to-zst")), ".zst");
      return write_file (path->str, g_bytes_get_data (frame, NULL), g_bytes_get_size (frame),
                         error);
    }
  return write_file (to, data, size, error);
}

gboolean
dw_fixture_unpack (const char *fixture, const char *home, GError **error)
{
  g_return_val_if_fail (fixture != NULL && home != NULL, FALSE);

  g_autofree char *source = g_build_filename (fixture, "home", NULL);
  g_autoptr (DwStore) store = dw_store_new_for_folder (source);
  g_auto (GStrv) paths = store->find (store, "**/*");

  if (paths[0] == NULL)
    {
      g_set_error (error, G_IO_ERROR, G_IO_ERROR_NOT_FOUND, _ ("%s: no files"), source);
      return FALSE;
    }

  for (GStrv path = paths; *path != NULL; path++)
    {
      g_autofree char *from = g_build_filename (source, *path, NULL);
      g_autofree char *to = g_build_filename (home, *path, NULL);

      if (!unpack_file (from, to, error))
        return FALSE;
    }
  return TRUE;
}

static gboolean
unpack_once (const char *fixture, const char *home, GError **error)
{
  g_autofree char *partial = g_strconcat (home, ".partial", NULL);

  if (g_file_test (home, G_FILE_TEST_IS_DIR))
    return TRUE;

  return dw_files_remove_tree (partial, error) && dw_fixture_unpack (fixture, partial, error) &&
         (g_rename (partial, home) == 0 || dw_files_fail (error, home));
}

static gboolean
add_demo_home (GPtrArray *homes, const DwConfig *config, const char *fixtures, const char *path,
               GError **error)
{
  g_autofree char *name = g_path_get_dirname (path);
  g_autofree char *fixture = g_build_filename (fixtures, name, NULL);
  g_autofree char *description = g_build_filename (fixtures, path, NULL);
  g_autofree char *home = g_build_filename (config->cache_folder, DW_VERSION, name, NULL);
  g_autoptr (DwJson) expected = dw_json_load (description, error);

  if (expected == NULL)
    return FALSE;
  if (!dw_json_bool (expected, "demo"))
    return TRUE;

  g_ptr_array_add (homes, dw_home_new (home, NULL, NULL));
  return unpack_once (fixture, home, error);
}

/* Returns a DwHome for each fixture of the demo. */
static GPtrArray *
load_demo_homes (const DwConfig *config, GError **error)
{
  g_autoptr (GPtrArray) homes = g_ptr_array_new_with_free_func ((GDestroyNotify) dw_home_free);
  g_autofree char *fixtures = dw_install_find_data ("driftwood/fixtures");
  g_autofree char *lock_path = g_build_filename (config->cache_folder, "unpack.lock", NULL);
  g_autoptr (DwFileLock) lock = NULL;

  if (fixtures == NULL)
    {
      g_set_error_literal (error, G_IO_ERROR, G_IO_ERROR_NOT_FOUND,
                           _ ("The demo history is not installed"));
      return NULL;
    }

  lock = dw_file_lock_take (lock_path, NULL, error);
  if (lock == NULL)
    return NULL;

  g_autoptr (DwStore) store = dw_store_new_for_folder (fixtures);
  g_auto (GStrv) paths = store->find (store, "*/*/expected.json");

  for (GStrv path = paths; *path != NULL; path++)
    if (!add_demo_home (homes, config, fixtures, *path, error))
      return NULL;
  return g_steal_pointer (&homes);
}

static DwJson *
load_descriptor (DwJsonParser *parser, const char *key)
{
  g_autofree char *path = g_strdup_printf ("agents/%s.json", key);

  return dw_json_copy (dw_json_parser_parse (parser, dw_bundle_get_text (path), -1, NULL));
}

static void
warn_of_unknown_agent (const DwContext *self, const char *name)
{
  g_autoptr (GPtrArray) names = g_ptr_array_new ();
  const DwAgent *nearest;

  for (guint i = 0; i < self->agents->len; i++)
    {
      const DwAgent *agent = self->agents->pdata[i];

      g_ptr_array_add (names, (gpointer) agent->key);
      for (const char *const *alias = agent->spec->aliases; *alias != NULL; alias++)
        g_ptr_array_add (names, (gpointer) *alias);
    }

  nearest = dw_context_find_agent (self, dw_find_nearest_word (name, names));
  g_ptr_array_add (
      self->config->warnings,
      g_strdup_printf (_ ("%s: “agents.%s” names no agent and is ignored; the nearest is “%s”"),
                       self->config->path, name, nearest->key));
}

/* Validates one member of the config's "agents", and merges it with what @settings already has for
 * that agent. */
static gboolean
collect_settings (const DwContext *self, const DwJson *schema, const DwJson *member,
                  GHashTable *settings, GError **error)
{
  const DwAgent *agent = dw_context_find_agent (self, member->key);
  g_autofree char *place = g_strconcat ("agents.", member->key, NULL);
  DwValidation validation = {
    .document = schema,
    .pointer = "#/$defs/settings",
    .file = self->config->path,
    .place = place,
    .warnings = self->config->warnings,
  };
  g_autoptr (DwJson) valid = NULL;
  const DwJson *earlier;

  if (agent == NULL)
    {
      warn_of_unknown_agent (self, member->key);
      return TRUE;
    }

  valid = dw_json_validate (member, &validation, error);
  if (!dw_json_is (valid, DW_JSON_OBJECT))
    return valid != NULL;

  /* The key wins over an alias, because the window's preferences write to the key. */
  earlier = g_hash_table_lookup (settings, agent->key);
  g_hash_table_insert (settings, (gpointer) agent->key,
                       g_str_equal (member->key, agent->key) ? dw_json_merge (earlier, valid)
                                                             : dw_json_merge (valid, earlier));
  return TRUE;
}

/* Replaces each agent that the config has settings for. */
static gboolean
apply_settings (DwContext *self, DwJsonParser *parser, GError **error)
{
  g_autoptr (DwJson) schema = dw_bundle_load ("agent.schema.json");
  g_autoptr (GHashTable) settings = g_hash_table_new_full (g_str_hash, g_str_equal, NULL, g_free);

  DW_JSON_FOREACH (member, self->config->agents)
    if (!collect_settings (self, schema, member, settings, error))
      return FALSE;

  for (guint i = 0; i < self->agents->len; i++)
    {
      DwAgent *built_in = self->agents->pdata[i];
      const DwJson *own = g_hash_table_lookup (settings, built_in->key);
      g_autoptr (DwJson) descriptor = NULL;
      DwAgent *agent;

      if (own == NULL)
        continue;

      descriptor = load_descriptor (parser, built_in->key);
      agent = dw_agent_new (built_in->key, dw_json_merge (descriptor, own), built_in->reader);
      agent->has_user_prebump = dw_json_member (own, "prebump") != NULL;
      self->agents->pdata[i] = agent;
      dw_agent_free (built_in);
    }
  return TRUE;
}

static gboolean
load_agents (DwContext *self, GError **error)
{
  g_autoptr (DwJsonParser) parser = dw_json_parser_new ();

  self->agents = g_ptr_array_new_with_free_func ((GDestroyNotify) dw_agent_free);
  for (const DwRegistryEntry *entry = dw_registry_entries; entry->key != NULL; entry++)
    g_ptr_array_add (self->agents, dw_agent_new (entry->key, load_descriptor (parser, entry->key),
                                                 entry->reader));
  return self->config->agents == NULL || apply_settings (self, parser, error);
}

/* A damaged file costs only its own repairs, and the check then finds the loss again. */
static void
load_repairs (DwContext *self)
{
  g_autofree char *folder = g_build_filename (self->config->data_folder, "repairs", NULL);

  if (!g_file_test (folder, G_FILE_TEST_IS_DIR))
    return;

  for (guint i = 0; i < self->agents->len; i++)
    {
      DwAgent *agent = self->agents->pdata[i];
      g_autoptr (GError) error = NULL;
      DwRepairs *repairs = dw_repairs_load (self->config->data_folder, agent->key, &error);

      if (repairs == NULL)
        {
          g_ptr_array_add (self->config->warnings, g_strdup (error->message));
          continue;
        }
      dw_repairs_free (agent->repairs);
      agent->repairs = repairs;
      for (guint j = 0; j < repairs->roots->len; j++)
        dw_agent_add_moved_layouts (agent, repairs->roots->pdata[j]);
    }
}

static GPtrArray *
load_homes (const DwConfig *config)
{
  GPtrArray *homes = g_ptr_array_new_with_free_func ((GDestroyNotify) dw_home_free);
  DwHome *own = dw_home_new_local ();

  g_ptr_array_add (homes, own);
  for (guint i = 0; i < config->homes->len; i++)
    {
      const DwHomeSetting *home = config->homes->pdata[i];
      g_autofree char *expanded = dw_home_expand (own, home->path);
      g_autofree char *path = NULL;
      g_autofree char *name = NULL;

      if (expanded == NULL)
        continue;

      path = g_canonicalize_filename (expanded, own->path);
      name = g_filename_display_basename (path);
      g_ptr_array_add (homes,
                       dw_home_new (path, home->machine != NULL ? home->machine : name, NULL));
    }
  return homes;
}

DwContext *
dw_context_new (const char *config_path, gboolean demo, GError **error)
{
  g_autoptr (DwContext) self = g_atomic_rc_box_new0 (DwContext);

  self->config = dw_config_load (config_path, demo, error);
  if (self->config == NULL || !load_agents (self, error))
    return NULL;

  load_repairs (self);
  self->homes = demo ? load_demo_homes (self->config, error) : load_homes (self->config);
  return self->homes != NULL ? g_steal_pointer (&self) : NULL;
}

DwContext *
dw_context_ref (DwContext *self)
{
  g_return_val_if_fail (self != NULL, NULL);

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
  g_return_val_if_fail (self != NULL, NULL);

  for (guint i = 0; name != NULL && i < self->agents->len; i++)
    {
      const DwAgent *agent = self->agents->pdata[i];

      if (is_same_name (agent->key, name) || is_same_name (agent->name, name))
        return agent;
      for (const char *const *alias = agent->spec->aliases; *alias != NULL; alias++)
        if (is_same_name (*alias, name))
          return agent;
    }
  return NULL;
}
