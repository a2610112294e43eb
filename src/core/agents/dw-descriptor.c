#include "agents/dw-descriptor.h"

#include "agents/dw-places.h"
#include "base/dw-text.h"
#include "base/dw-version.h"
#include "records/dw-store.h"

#define DEFAULT_FRESHNESS_DAYS 14
#define MAX_FRESHNESS_DAYS 1000000

typedef struct
{
  DwAgentSpec spec; /* First, so that a pointer to it is a pointer to the whole. */
  DwJson *json;     /* Holds every string. */
  GPtrArray *blocks;
} Storage;

static const char *const evidence_names[] = { "untested", "constructed", "public_sample",
                                              "recorded", NULL };

static gpointer
allocate (Storage *self, gsize count, gsize size)
{
  gpointer block = g_malloc0_n (count + 1, size);

  g_ptr_array_add (self->blocks, block);
  return block;
}

/* Zeroed memory that lasts as long as the spec, with room for a terminator. */
#define NEW(self, Type, count) ((Type *) allocate (self, count, sizeof (Type)))

static const DwJson *
get_typed (const DwJson *json, const char *path, DwJsonType type)
{
  const DwJson *value = dw_json_get (json, path);

  return dw_json_is (value, type) ? value : NULL;
}

static guint
get_length (const DwJson *array)
{
  return array != NULL ? array->length : 0;
}

static gboolean
is_on_by_default (const DwJson *value)
{
  return !dw_json_is (value, DW_JSON_BOOL) || dw_json_bool (value, NULL);
}

/* The position in @names of the string at @path, else 0. */
static int
read_choice (const DwJson *json, const char *path, const char *const *names)
{
  for (int i = 0; names[i] != NULL; i++)
    if (dw_json_equals (json, path, names[i]))
      return i;
  return 0;
}

/* NULL if there is no array at @path. */
static const char *const *
read_optional_strings (Storage *self, const DwJson *json, const char *path)
{
  const DwJson *array = get_typed (json, path, DW_JSON_ARRAY);
  const char **strings = array != NULL ? NEW (self, const char *, array->length) : NULL;
  guint count = 0;

  DW_JSON_FOREACH (element, array)
    if (strings != NULL && element->type == DW_JSON_STRING)
      strings[count++] = element->string;
  return strings;
}

static const char *const *
read_strings (Storage *self, const DwJson *json, const char *path)
{
  static const char *const empty[] = { NULL };
  const char *const *strings = read_optional_strings (self, json, path);

  return strings != NULL ? strings : empty;
}

/* Patterns of folders, in which each name such as "{config}" is spelt out. */
static const char *const *
read_places (Storage *self, const DwJson *json, const char *path)
{
  const char *const *written = read_strings (self, json, path);
  gboolean has_name = FALSE;
  GPtrArray *patterns;

  for (const char *const *pattern = written; *pattern != NULL; pattern++)
    has_name |= **pattern == '{';
  if (!has_name)
    return written;

  patterns = g_ptr_array_new_null_terminated (32, NULL, TRUE);
  for (; *written != NULL; written++)
    dw_places_expand (*written, patterns);
  g_ptr_array_extend (self->blocks, patterns, NULL, NULL);
  g_ptr_array_add (self->blocks, patterns->pdata);
  return (const char *const *) g_ptr_array_free (patterns, FALSE);
}

/* In "bench", a table is only its condition. */
static const DwTableSpec *
read_tables (Storage *self, const DwJson *json)
{
  DwTableSpec *tables;
  guint count = 0;

  if (!dw_json_is (json, DW_JSON_OBJECT))
    return NULL;

  tables = NEW (self, DwTableSpec, json->length);
  DW_JSON_FOREACH (table, json)
    tables[count++] = (DwTableSpec){
      .name = table->key,
      .where = dw_json_string (table, table->type == DW_JSON_STRING ? NULL : "where"),
      .order = dw_json_string (table, "order"),
      .optional = dw_json_bool (table, "optional"),
      .json = read_strings (self, table, "json"),
      .splice = dw_json_string (table, "splice"),
      .rename = dw_json_member (table, "rename"),
      .omit = read_strings (self, table, "omit"),
      .entries = { dw_json_string (table, "entries.list"), dw_json_string (table, "entries.id") },
    };
  return tables;
}

static const DwJson *
get_bench_key (const DwJson *bench, const DwJson *for_layout, const char *key)
{
  const DwJson *value = dw_json_member (for_layout, key);

  return value != NULL ? value : dw_json_member (bench, key);
}

static const DwBenchSpec *
read_bench (Storage *self, const DwJson *json, const DwJson *for_layout)
{
  static const char *const traits[DW_N_TRAITS] = {
    [DW_TRAIT_TRANSCRIPT] = "transcript",
    [DW_TRAIT_BOOKKEEPING] = "bookkeeping",
    [DW_TRAIT_BORROWED_TIME] = "borrowed_time",
    [DW_TRAIT_BORROWED_MODEL] = "borrowed_model",
    [DW_TRAIT_COST] = "cost",
    [DW_TRAIT_SEALED_REASONING] = "sealed_reasoning",
    [DW_TRAIT_REASONING_TOKENS] = "reasoning_tokens",
    [DW_TRAIT_VERSION] = "version",
    [DW_TRAIT_MESSAGES] = "messages",
  };
  DwBenchSpec *bench = NEW (self, DwBenchSpec, 1);

  for (DwTrait trait = 0; trait < DW_N_TRAITS; trait++)
    bench->selectors[trait] = get_bench_key (json, for_layout, traits[trait]);
  bench->tables = read_tables (self, get_bench_key (json, for_layout, "tables"));
  bench->bookkeeping_columns = get_bench_key (json, for_layout, "bookkeeping_columns");
  bench->cited_version = dw_json_string (json, "cited_version");
  bench->reasoning = is_on_by_default (get_bench_key (json, for_layout, "reasoning"));
  bench->threads = is_on_by_default (get_bench_key (json, for_layout, "threads"));
  bench->binary = dw_json_bool (get_bench_key (json, for_layout, "binary"), NULL);
  bench->appended = dw_json_bool (get_bench_key (json, for_layout, "appended"), NULL);
  bench->streamed = dw_json_bool (get_bench_key (json, for_layout, "streamed"), NULL);
  bench->guessed_folder = dw_json_bool (get_bench_key (json, for_layout, "guessed_folder"), NULL);
  return bench;
}

static DwLayout
read_layout (Storage *self, const DwJson *json)
{
  static const char *const roles[] = { "session", "sidecar", "container", "labels",
                                       "sealed",  "ignored", NULL };
  static const char *const formats[] = { "lines", "document", "sqlite", "bytes", NULL };
  const char *written = dw_json_string (json, "name");
  const char *name = g_intern_string (written != NULL ? written : "session");
  const DwJson *bench = dw_json_member (self->json, "bench");
  const DwJson *own_bench = dw_json_member (dw_json_member (bench, "layouts"), name);

  return (DwLayout){
    .name = name,
    .glob = dw_json_string (json, "glob"),
    .role = (DwRole) read_choice (json, "role", roles),
    .format = (DwFormat) read_choice (json, "format", formats),
    .also_named_by = dw_json_string (json, "also_named_by"),
    .priority = (int) dw_json_int (json, "priority"),
    .resume = read_optional_strings (self, json, "resume"),
    .members = read_strings (self, json, "members"),
    .tables = read_tables (self, dw_json_member (json, "tables")),
    .other_tables = read_strings (self, json, "other_tables"),
    .bench = own_bench != NULL ? read_bench (self, bench, own_bench) : self->spec.bench,
  };
}

static void
read_discovery (Storage *self, const DwJson *json)
{
  DwAgentSpec *spec = &self->spec;
  const DwJson *array = get_typed (json, "layouts", DW_JSON_ARRAY);
  DwLayout *layouts = NEW (self, DwLayout, get_length (array));

  spec->roots = read_places (self, json, "roots");
  spec->extra_roots = read_places (self, json, "extra_roots");
  spec->embedded_roots = read_places (self, json, "embedded_roots");
  spec->home_variable = dw_json_string (json, "home_variable");
  spec->root_is_in_home = dw_json_bool (json, "root_is_in_home");
  spec->rebranded_roots = read_places (self, json, "rebranded_roots");
  spec->root_setting.files = read_places (self, json, "root_setting.files");
  spec->root_setting.key = dw_json_string (json, "root_setting.key");
  spec->retention = (DwRetentionSpec){
    .days = (guint) dw_json_int (json, "retention.days"),
    .count = (guint) dw_json_int (json, "retention.count"),
    .by_last_event = dw_json_bool (json, "retention.by_last_event"),
    .files = read_strings (self, json, "retention.files"),
    .project_files = read_strings (self, json, "retention.project_files"),
    .managed_files = read_strings (self, json, "retention.managed_files"),
    .age_key = dw_json_string (json, "retention.age_key"),
    .count_key = dw_json_string (json, "retention.count_key"),
    .enabled_key = dw_json_string (json, "retention.enabled_key"),
  };
  spec->own_folders = read_places (self, json, "own_folders");
  spec->shared_files = read_strings (self, json, "shared_files");
  spec->project_roots = read_strings (self, json, "project_roots");
  spec->search_projects = dw_json_bool (json, "search_projects");
  spec->likely_projects = read_places (self, json, "likely_projects");
  spec->skip_folders = read_strings (self, json, "skip_folders");
  spec->worktrees = read_strings (self, json, "worktrees");

  spec->layouts = layouts;
  DW_JSON_FOREACH (layout, array)
    if (dw_json_string (layout, "glob") != NULL)
      layouts[spec->n_layouts++] = read_layout (self, layout);
}

static void
read_version_sources (Storage *self, const DwJson *json)
{
  static const char *const kinds[] = { "", "github_latest_release", "npm_latest",
                                       "url_regex_semver_max", NULL };
  DwAgentSpec *spec = &self->spec;
  const DwJson *fallbacks = get_typed (json, "installed_version_fallback_cmds", DW_JSON_ARRAY);
  const DwJson *sources = get_typed (json, "upstream", DW_JSON_ARRAY);
  const char *const **commands = NEW (self, const char *const *, 1 + get_length (fallbacks));
  DwUpstreamSpec *upstream = NEW (self, DwUpstreamSpec, get_length (sources));

  spec->version_commands = commands;
  commands[spec->n_version_commands++] = read_strings (self, json, "installed_version_cmd");
  DW_JSON_FOREACH (command, fallbacks)
    commands[spec->n_version_commands++] = read_strings (self, command, NULL);

  spec->upstream = upstream;
  DW_JSON_FOREACH (source, sources)
    upstream[spec->n_upstream++] = (DwUpstreamSpec){
      .kind = (DwUpstreamKind) read_choice (source, "kind", kinds),
      .kind_name = dw_json_string (source, "kind"),
      .repo = dw_json_string (source, "repo"),
      .api_url = dw_json_string (source, "api_url"),
      .package = dw_json_string (source, "package"),
      .url = dw_json_string (source, "url"),
      .pattern = dw_json_string (source, "pattern"),
      .major = dw_json_member (source, "major") != NULL ? dw_json_int (source, "major") : -1,
    };
}

static void
read_probes (Storage *self, const DwJson *weekly)
{
  DwAgentSpec *spec = &self->spec;
  const DwJson *commands = get_typed (weekly, "probes", DW_JSON_ARRAY);
  const DwJson *passive = get_typed (weekly, "usage_probes", DW_JSON_ARRAY);
  DwProbeSpec *probes = NEW (self, DwProbeSpec, get_length (commands));
  DwUsageProbeSpec *usage_probes = NEW (self, DwUsageProbeSpec, get_length (passive));

  spec->probes = probes;
  DW_JSON_FOREACH (probe, commands)
    probes[spec->n_probes++] = (DwProbeSpec){
      .label = dw_json_string (probe, "label"),
      .argv = read_strings (self, probe, "argv"),
      .timeout_seconds = dw_json_double (probe, "timeout_seconds"),
      .parse = dw_json_string (probe, "parse"),
      .latest_version_key = dw_json_string (probe, "latest_version_key"),
      .asks_vendor = dw_json_bool (probe, "asks_vendor"),
    };

  spec->usage_probes = usage_probes;
  DW_JSON_FOREACH (probe, passive)
    if (dw_json_string (probe, "label") != NULL && dw_json_string (probe, "bucket") != NULL)
      usage_probes[spec->n_usage_probes++] = (DwUsageProbeSpec){
        .label = dw_json_string (probe, "label"),
        .bucket = dw_json_string (probe, "bucket"),
        .keys = read_strings (self, probe, "keys"),
      };
}

static DwSamplingSpec
read_sampling (Storage *self, const DwJson *json)
{
  return (DwSamplingSpec){
    .roots = read_optional_strings (self, json, "roots"),
    .db_roots = read_optional_strings (self, json, "db_roots"),
    .glob = dw_json_string (json, "glob"),
    .kind = dw_json_string (json, "kind"),
    .exclude_globs = read_strings (self, json, "exclude_globs"),
    .required_types = read_strings (self, json, "required_types"),
  };
}

static DwContractSpec
read_contract (Storage *self, const DwJson *json)
{
  const DwJson *files = get_typed (json, "required_companion_files", DW_JSON_ARRAY);
  DwCompanionSpec *companions = NEW (self, DwCompanionSpec, get_length (files));
  DwContractSpec contract = {
    .description = dw_json_string (json, "description"),
    .patterns = read_optional_strings (self, json, "patterns"),
    .stray_names = read_strings (self, json, "stray_names"),
    .companions = files != NULL ? companions : NULL,
  };

  DW_JSON_FOREACH (file, files)
    companions[contract.n_companions++] = (DwCompanionSpec){
      .path = dw_json_string (file, file->type == DW_JSON_STRING ? NULL : "path"),
      .layout = dw_json_string (file, "layout"),
      .must_parse = dw_json_string (file, "must_parse"),
      .reported_as = dw_json_string (file, "reported_as"),
      .note = dw_json_string (file, "note"),
    };
  return contract;
}

static void
read_check (Storage *self, const DwJson *json)
{
  DwAgentSpec *spec = &self->spec;
  const DwJson *weekly = dw_json_member (json, "weekly");
  double days = dw_json_double (weekly, "freshness_window_days");

  spec->max_verified_version = dw_json_string (json, "max_verified_version");
  spec->older_verified_versions = read_strings (self, json, "older_verified_versions");
  spec->cadence.daily = dw_json_bool (json, "cadence.daily");
  spec->cadence.weekly = is_on_by_default (dw_json_get (json, "cadence.weekly"));
  spec->risk_keywords.schema = read_strings (self, json, "risk_keywords.schema");
  spec->risk_keywords.usage = read_strings (self, json, "risk_keywords.usage");
  spec->freshness_window =
      (gint64) ((days > 0 ? MIN (days, MAX_FRESHNESS_DAYS) : DEFAULT_FRESHNESS_DAYS) * DW_TIME_DAY);
  spec->sampling = read_sampling (self, dw_json_member (weekly, "local_schema"));
  spec->contract = read_contract (self, dw_json_member (weekly, "discovery_path_contract"));
  read_version_sources (self, json);
  read_probes (self, weekly);
}

static const DwRecipeSpec *
read_recipe (Storage *self, const DwJson *json)
{
  DwRecipeSpec *recipe;

  if (!dw_json_is (json, DW_JSON_OBJECT))
    return NULL;

  recipe = NEW (self, DwRecipeSpec, 1);
  recipe->arguments = get_typed (json, "arguments", DW_JSON_ARRAY);
  recipe->setup = get_typed (json, "setup", DW_JSON_ARRAY);
  recipe->environment = get_typed (json, "environment", DW_JSON_OBJECT);
  recipe->files = get_typed (json, "files", DW_JSON_OBJECT);
  recipe->key_environment = get_typed (json, "key_environment", DW_JSON_OBJECT);
  recipe->key_files = get_typed (json, "key_files", DW_JSON_OBJECT);
  recipe->input = dw_json_string (json, "input");
  recipe->unstored = read_strings (self, json, "unstored");
  recipe->inherit = read_strings (self, json, "inherit");
  recipe->key_command = read_strings (self, json, "key_command");
  return recipe;
}

static const DwDriverSpec *
read_driver (Storage *self, const DwJson *json)
{
  static const char *const signs[] = { "", "marker", "session_id", NULL };
  DwDriverSpec *driver;

  if (!dw_json_is (json, DW_JSON_OBJECT))
    return NULL;

  driver = NEW (self, DwDriverSpec, 1);
  driver->stub = read_recipe (self, dw_json_member (json, "stub"));
  driver->subscription = read_recipe (self, dw_json_member (json, "subscription"));
  driver->live = read_recipe (self, dw_json_member (json, "live"));
  driver->environment = get_typed (json, "environment", DW_JSON_OBJECT);
  driver->known_by = (DwKnownBy) read_choice (json, "known_by", signs);
  return driver;
}

static const DwPrebumpSpec *
read_prebump (Storage *self, const DwJson *json)
{
  const DwJson *session = dw_json_member (json, "discover_session");
  DwPrebumpSpec *prebump;

  if (!dw_json_is (json, DW_JSON_OBJECT))
    return NULL;

  prebump = NEW (self, DwPrebumpSpec, 1);
  prebump->driver_name = dw_json_string (json, "driver");
  prebump->driver =
      read_driver (self, dw_json_member (dw_json_member (json, "drivers"), prebump->driver_name));
  prebump->discover_session.roots = read_strings (self, session, "roots");
  prebump->discover_session.globs = read_strings (self, session, "globs");
  prebump->discover_session.required_types = read_strings (self, session, "required_types");
  prebump->timeout_seconds = dw_json_double (json, "timeout_seconds");
  prebump->prompt = dw_json_string (json, "prompt");
  prebump->model = dw_json_string (json, "model");
  prebump->env_vars = read_strings (self, json, "env_vars");
  prebump->credential_files = read_strings (self, json, "credential_files");
  prebump->support_files = read_strings (self, json, "support_files");
  prebump->guarded = read_strings (self, json, "guarded");
  prebump->shared_with = read_strings (self, json, "shared_with");
  prebump->real_home_session = dw_json_bool (json, "real_home_session");
  return prebump;
}

DwAgentSpec *
dw_agent_spec_new (DwJson *descriptor)
{
  Storage *self;
  DwAgentSpec *spec;

  g_return_val_if_fail (descriptor != NULL, NULL);

  self = g_new0 (Storage, 1);
  self->json = descriptor;
  self->blocks = g_ptr_array_new_with_free_func (g_free);

  spec = &self->spec;
  spec->json = descriptor;
  spec->name = dw_json_string (descriptor, "name");
  spec->aliases = read_strings (self, descriptor, "aliases");
  spec->colour = dw_json_string (descriptor, "colour");
  spec->limits = dw_json_string (descriptor, "limits");
  spec->evidence = (DwEvidence) read_choice (descriptor, "evidence", evidence_names);
  spec->enabled = is_on_by_default (dw_json_member (descriptor, "enabled"));
  spec->legacy = dw_json_bool (descriptor, "legacy");
  spec->orchestrator = dw_json_bool (descriptor, "orchestrator");
  spec->sums_usage = dw_json_bool (descriptor, "sums_usage");
  spec->resume = read_strings (self, descriptor, "resume");
  spec->fingerprint = dw_json_member (descriptor, "fingerprint");
  spec->bench = read_bench (self, dw_json_member (descriptor, "bench"), NULL);
  spec->prebump = read_prebump (self, dw_json_member (descriptor, "prebump"));
  read_discovery (self, descriptor);
  read_check (self, descriptor);
  return spec;
}

void
dw_agent_spec_free (DwAgentSpec *self)
{
  g_autofree Storage *storage = (Storage *) self;

  g_ptr_array_unref (storage->blocks);
  g_free (storage->json);
}

static guint64
hash_json (const DwJson *json, guint64 hash)
{
  for (const DwJson *value = json; json != NULL && value < json + json->span; value++)
    {
      hash += value->span;
      if (value->key != NULL)
        hash = dw_hash (value->key, value->key_length, hash);
      if (value->type == DW_JSON_STRING)
        hash = dw_hash (value->string, value->length, hash);
      else if (value->type == DW_JSON_BOOL || value->type == DW_JSON_INT)
        hash += (guint64) value->integer;
    }
  return hash;
}

guint64
dw_agent_spec_hash_rules (const DwAgentSpec *self)
{
  static const char *const used_later[] = { "read",          "skipped", "migrated",
                                            "second_format", "counts",  NULL };
  guint64 hash = 0;

  g_return_val_if_fail (self != NULL, 0);

  DW_JSON_FOREACH (rule, self->fingerprint)
    if (!g_strv_contains (used_later, rule->key))
      hash = hash_json (rule, hash);
  hash = hash_json (dw_json_member (self->json, "rules"), hash);
  return hash_json (dw_json_member (self->json, "layouts"), hash);
}

const char *
dw_evidence_to_string (DwEvidence evidence)
{
  g_return_val_if_fail (evidence <= DW_EVIDENCE_RECORDED, NULL);

  return evidence_names[evidence];
}

const char *
dw_agent_spec_get_verified (const DwAgentSpec *self, const char *version)
{
  gint64 major = dw_version_get_major (version);

  g_return_val_if_fail (self != NULL, NULL);

  if (dw_version_get_major (self->max_verified_version) != major)
    for (const char *const *older = self->older_verified_versions; *older != NULL; older++)
      if (dw_version_get_major (*older) == major)
        return *older;
  return self->max_verified_version;
}

gint64
dw_agent_spec_get_upstream_major (const DwAgentSpec *self, const char *version)
{
  gint64 major = dw_version_get_major (version);

  g_return_val_if_fail (self != NULL, -1);

  for (guint i = 0; i < self->n_upstream; i++)
    if (self->upstream[i].major == major)
      return major;
  return -1;
}
