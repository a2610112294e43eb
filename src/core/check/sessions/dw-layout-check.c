/* Whether sessions lie where the reader looks, with the files that it needs beside them. */
#include "check/sessions/dw-sampling-private.h"

#include "base/dw-glob.h"
#include "index/dw-omissions.h"
#include "records/dw-records.h"

#define MAX_COMPANIONS 20

static void
add_glob (GStrvBuilder *patterns, const char *glob)
{
  g_autofree char *regex = dw_glob_to_regex (glob);

  g_strv_builder_add (patterns, regex);
}

static GStrv
list_patterns (const DwInventory *inventory)
{
  g_autoptr (GStrvBuilder) patterns = g_strv_builder_new ();
  const char *glob = inventory->agent->spec->sampling.glob;

  if (inventory->agent->spec->contract.patterns != NULL)
    return g_strdupv ((GStrv) inventory->agent->spec->contract.patterns);

  for (guint i = 0; i < inventory->agent->n_layouts; i++)
    {
      const DwLayout *layout = &inventory->agent->layouts[i];

      if (layout->role == DW_ROLE_SESSION || layout->role == DW_ROLE_CONTAINER)
        add_glob (patterns, layout->glob);
    }

  if (inventory->agent->spec->sampling.roots != NULL)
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

static DwCompanionState
check_file (const char *path, const char *must_parse)
{
  g_autoptr (GBytes) content = NULL;
  g_autoptr (GInputStream) stream = NULL;
  g_autoptr (DwJson) json = NULL;

  if (!g_file_test (path, G_FILE_TEST_EXISTS))
    return DW_COMPANION_MISSING;
  if (must_parse == NULL)
    return DW_COMPANION_OK;
  if (!g_str_equal (must_parse, "json_object"))
    return DW_COMPANION_UNSUPPORTED_RULE;

  stream = dw_files_open (path, NULL);
  content = stream != NULL ? dw_records_read_all (stream, NULL) : NULL;
  if (content == NULL)
    return DW_COMPANION_UNREADABLE;

  json = dw_json_parse (g_bytes_get_size (content) > 0 ? g_bytes_get_data (content, NULL) : "",
                        (gssize) g_bytes_get_size (content), NULL);
  if (json == NULL)
    return DW_COMPANION_INVALID_JSON;
  return json->type == DW_JSON_OBJECT ? DW_COMPANION_OK : DW_COMPANION_NOT_AN_OBJECT;
}

static DwCompanion *
check_companion (const DwCompanionSpec *rule, const char *session_path)
{
  DwCompanion *companion = g_new0 (DwCompanion, 1);
  g_autofree char *folder = g_path_get_dirname (session_path);

  if (rule->path == NULL || *rule->path == '\0')
    {
      companion->state = DW_COMPANION_INVALID_RULE;
      return companion;
    }

  companion->path = g_strdup (rule->path);
  companion->resolved = g_canonicalize_filename (rule->path, folder);
  companion->must_parse = g_strdup (rule->must_parse);
  companion->note = g_strdup (rule->note);
  companion->state = check_file (companion->resolved, rule->must_parse);
  return companion;
}

/* Lists the newest session's companions, and of the others those that are unsound. */
static void
check_companions (DwLayoutCheck *self, const DwSampling *sampling, const DwInventoryEntry *entry)
{
  const DwContractSpec *contract = &sampling->inventory->agent->spec->contract;

  for (guint i = 0; i < contract->n_companions; i++)
    {
      const DwCompanionSpec *rule = &contract->companions[i];
      g_autoptr (DwCompanion) companion = NULL;

      if (rule->layout != NULL && g_strcmp0 (rule->layout, entry->stream) != 0)
        continue;

      companion = check_companion (rule, entry->path);
      if (companion->state != DW_COMPANION_OK && self->state == DW_LAYOUT_OK)
        self->state = DW_LAYOUT_MISMATCH;
      if (entry == sampling->newest)
        companion->reported_as = g_strdup (rule->reported_as);
      if (entry == sampling->newest ||
          (companion->state != DW_COMPANION_OK && companion->path != NULL &&
           self->companions->len < MAX_COMPANIONS))
        g_ptr_array_add (self->companions, g_steal_pointer (&companion));
    }
}

static void
check_sample (DwLayoutCheck *self, const DwSampling *sampling)
{
  self->file = g_strdup (sampling->newest->path);
  self->matched_pattern = g_strdup (match_patterns (self->patterns, self->file));
  if (self->matched_pattern == NULL)
    self->state = self->patterns[0] == NULL ? DW_LAYOUT_NO_PATTERNS : DW_LAYOUT_MISMATCH;
  if (sampling->inventory->agent->spec->contract.companions == NULL)
    return;

  self->companions = g_ptr_array_new_with_free_func ((GDestroyNotify) dw_companion_free);
  for (guint i = 0; i < sampling->entries->len; i++)
    check_companions (self, sampling, sampling->entries->pdata[i]);
}

static GPtrArray *
list_omissions (const DwInventory *inventory, DwOmissionCause cause)
{
  g_autoptr (DwFilter) filter = dw_filter_new ();
  GPtrArray *omissions;

  if (inventory->index == NULL)
    return NULL;

  dw_filter_set (filter, DW_FILTER_STORE, inventory->agent->key);
  dw_filter_set (filter, DW_FILTER_MACHINE, "");
  omissions = dw_index_list_omissions (inventory->index, filter, NULL);
  for (guint i = omissions != NULL ? omissions->len : 0; i-- > 0;)
    if (((const DwOmission *) omissions->pdata[i])->cause != cause)
      g_ptr_array_remove_index (omissions, i);
  return omissions;
}

DwLayoutCheck *
dw_layout_check_run (const DwSampling *sampling)
{
  DwLayoutCheck *self = g_new0 (DwLayoutCheck, 1);

  self->patterns = list_patterns (sampling->inventory);
  self->description = g_strdup (sampling->inventory->agent->spec->contract.description);
  self->moved_files = dw_moved_sessions_find (sampling);
  self->new_roots = dw_moved_sessions_find_roots (sampling, self->moved_files);
  if (sampling->newest != NULL)
    check_sample (self, sampling);
  else
    self->state = DW_LAYOUT_NO_SESSIONS;
  self->omissions = list_omissions (sampling->inventory, DW_OMISSION_TABLES);
  self->unreadable = list_omissions (sampling->inventory, DW_OMISSION_UNREADABLE);
  if (self->moved_files[0] != NULL || (self->omissions != NULL && self->omissions->len > 0))
    self->state = DW_LAYOUT_STORE_MOVED;
  return self;
}
