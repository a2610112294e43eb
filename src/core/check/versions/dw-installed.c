#include "check/versions/dw-installed.h"

#include "base/dw-text.h"
#include "base/dw-version.h"
#include "check/versions/dw-upstream-fetch.h"
#include "os/dw-process.h"

#define TIMEOUT_MS 10000
#define PATIENT_TIMEOUT_MS 30000
#define OUTPUT_LIMIT ((gsize) 16 * 1024)

static void
run_command (DwInstalled *self, gint64 timeout_ms, GCancellable *cancellable)
{
  DwProcessOptions options = {
    .argv = (const char *const *) self->argv,
    .unset = dw_github_token_variables,
    .output_limit = OUTPUT_LIMIT,
    .timeout_ms = timeout_ms,
  };
  g_autoptr (DwProcessResult) result = dw_process_run (&options, cancellable);
  const char *texts[] = { result->out, result->err };

  self->exit_code = result->exit_code;
  self->out = g_strstrip (g_strdup (result->out));
  self->err = g_strstrip (g_strdup (result->err));

  for (gsize i = 0; i < G_N_ELEMENTS (texts) && self->exit_code == 0 && self->version == NULL; i++)
    {
      g_autofree char *plain = dw_text_strip_controls (texts[i]);

      self->version = dw_version_find (plain);
      self->prerelease = dw_version_find_prerelease (plain);
    }
}

static DwInstalled *
try_command (const DwJson *command, gboolean skip, gint64 timeout_ms, GCancellable *cancellable)
{
  DwInstalled *self = g_new0 (DwInstalled, 1);

  self->argv = dw_json_dup_strv (command, NULL);
  if (self->argv[0] == NULL)
    g_clear_pointer (&self->argv, g_strfreev);
  else
    self->program = dw_program_find (self->argv[0]);

  if (self->argv != NULL && !skip)
    {
      run_command (self, timeout_ms, cancellable);
      return self;
    }

  self->exit_code = skip ? 0 : DW_PROCESS_NOT_FOUND;
  self->out = g_strdup ("");
  self->err = g_strdup (skip ? "skipped" : "no version command is configured");
  return self;
}

static gboolean
is_answer (const DwInstalled *self, gboolean skip)
{
  return skip ? self->program != NULL : self->version != NULL;
}

static DwInstalled *
try_commands (const DwJson *descriptor, gboolean skip, gint64 timeout_ms, GCancellable *cancellable)
{
  g_autoptr (DwInstalled) first = try_command (dw_json_get (descriptor, "installed_version_cmd"),
                                               skip, timeout_ms, cancellable);

  if (is_answer (first, skip))
    return g_steal_pointer (&first);

  DW_JSON_FOREACH (command, dw_json_get (descriptor, "installed_version_fallback_cmds"))
    {
      g_autoptr (DwInstalled) next = try_command (command, skip, timeout_ms, cancellable);

      if (is_answer (next, skip))
        return g_steal_pointer (&next);
      if (first->program == NULL)
        first->program = g_steal_pointer (&next->program);
    }
  return g_steal_pointer (&first);
}

DwInstalled *
dw_installed_new (const DwJson *descriptor, gboolean skip, GCancellable *cancellable)
{
  return try_commands (descriptor, skip, TIMEOUT_MS, cancellable);
}

DwInstalled *
dw_installed_new_patiently (const DwJson *descriptor, GCancellable *cancellable)
{
  return try_commands (descriptor, FALSE, PATIENT_TIMEOUT_MS, cancellable);
}

void
dw_installed_free (DwInstalled *self)
{
  g_strfreev (self->argv);
  g_free (self->out);
  g_free (self->err);
  g_free (self->version);
  g_free (self->prerelease);
  g_clear_pointer (&self->program, dw_program_free);
  g_free (self->sha256);
  g_free (self);
}

JsonObject *
dw_installed_to_json (const DwInstalled *self)
{
  JsonObject *json = json_object_new ();

  dw_object_set_strv (json, "argv", (const char *const *) self->argv);
  json_object_set_int_member (json, "exit_code", self->exit_code);
  json_object_set_string_member (json, "stdout", self->out);
  json_object_set_string_member (json, "stderr", self->err);
  json_object_set_string_member (json, "parsed_version", self->version);
  json_object_set_string_member (json, "prerelease", self->prerelease);
  return json;
}

static const char *
get_hash (DwInstalled *self, GCancellable *cancellable)
{
  if (self->sha256 == NULL)
    self->sha256 = dw_program_hash (self->program, cancellable);
  return self->sha256;
}

/* Says that a file with this inode and change time had this hash. No write leaves the change time
 * as it was, so while the stamp holds, hundreds of megabytes need not be read again. */
static char *
dup_stamp (const DwProgram *program, const char *sha256)
{
  guint64 hash = dw_hash (&program->stamp, sizeof program->stamp, g_str_hash (sha256));

  return g_strdup_printf ("%016" G_GINT64_MODIFIER "x", hash);
}

JsonObject *
dw_installed_describe_binary (DwInstalled *self, GCancellable *cancellable)
{
  g_autofree char *stamp = NULL;
  JsonObject *json;

  if (self->program == NULL || get_hash (self, cancellable) == NULL)
    return NULL;

  stamp = dup_stamp (self->program, self->sha256);
  json = json_object_new ();
  json_object_set_string_member (json, "path", self->program->real_path);
  json_object_set_string_member (json, "version", self->version);
  json_object_set_string_member (json, "prerelease", self->prerelease);
  json_object_set_int_member (json, "size", self->program->stamp.size);
  json_object_set_string_member (json, "sha256", self->sha256);
  json_object_set_string_member (json, "stamp", stamp);
  return json;
}

gboolean
dw_installed_is_binary (DwInstalled *self, const DwJson *binary, GCancellable *cancellable)
{
  const char *sha256 = dw_json_string (binary, "sha256");
  g_autofree char *stamp = NULL;

  /* The file may be a launcher that outlasts releases, so the version must be known, and agree. */
  if (self->program == NULL || self->version == NULL || sha256 == NULL ||
      !dw_json_equals (binary, "path", self->program->real_path) ||
      !dw_json_equals (binary, "version", self->version) ||
      g_strcmp0 (dw_json_string (binary, "prerelease"), self->prerelease) != 0 ||
      dw_json_int (binary, "size") != self->program->stamp.size)
    return FALSE;

  stamp = dup_stamp (self->program, sha256);
  return dw_json_equals (binary, "stamp", stamp) ||
         g_strcmp0 (get_hash (self, cancellable), sha256) == 0;
}
