#include "check/versions/dw-installed.h"

#include "base/dw-text.h"
#include "base/dw-version.h"
#include "check/versions/dw-version-check-private.h"
#include "os/dw-process.h"

#define TIMEOUT_MS 10000
#define PATIENT_TIMEOUT_MS 30000
#define OUTPUT_LIMIT ((gsize) 16 * 1024)

static DwProcessResult *
run_process (const DwInstalled *self, DwProcessOptions options, GCancellable *cancellable)
{
  options.argv = (const char *const *) self->argv;
  options.unset = dw_github_token_variables;
  options.output_limit = OUTPUT_LIMIT;
  return dw_process_run (&options, cancellable);
}

/* @options has the time limit, and perhaps an environment and a folder. */
static void
run_command (DwInstalled *self, DwProcessOptions options, GCancellable *cancellable)
{
  g_autoptr (DwProcessResult) result = run_process (self, options, cancellable);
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
try_command (const char *const *command, gboolean skip, gint64 timeout_ms,
             GCancellable *cancellable)
{
  DwInstalled *self = g_new0 (DwInstalled, 1);

  self->argv = g_strdupv ((GStrv) command);
  if (self->argv[0] == NULL)
    g_clear_pointer (&self->argv, g_strfreev);
  else
    self->program = dw_program_find (self->argv[0]);

  if (self->argv != NULL && !skip)
    {
      run_command (self, (DwProcessOptions){ .timeout_ms = timeout_ms }, cancellable);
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
try_commands (const DwAgentSpec *spec, gboolean skip, gint64 timeout_ms, GCancellable *cancellable)
{
  g_autoptr (DwInstalled) first =
      try_command (spec->version_commands[0], skip, timeout_ms, cancellable);

  if (is_answer (first, skip))
    return g_steal_pointer (&first);

  for (guint i = 1; i < spec->n_version_commands; i++)
    {
      g_autoptr (DwInstalled) next =
          try_command (spec->version_commands[i], skip, timeout_ms, cancellable);

      if (is_answer (next, skip))
        return g_steal_pointer (&next);
      if (first->program == NULL)
        first->program = g_steal_pointer (&next->program);
    }
  return g_steal_pointer (&first);
}

static char *
hash_stamp (const DwProgram *program, guint64 seed)
{
  return g_strdup_printf ("%016" G_GINT64_MODIFIER "x",
                          dw_hash (&program->stamp, sizeof program->stamp, seed));
}

static DwInstalled *
add_stamp (DwInstalled *self)
{
  if (self->program != NULL)
    self->stamp = hash_stamp (self->program, 0);
  return self;
}

DwInstalled *
dw_installed_new (const DwAgentSpec *spec, gboolean skip, GCancellable *cancellable)
{
  return add_stamp (try_commands (spec, skip, TIMEOUT_MS, cancellable));
}

DwInstalled *
dw_installed_new_patiently (const DwAgentSpec *spec, GCancellable *cancellable)
{
  return add_stamp (try_commands (spec, FALSE, PATIENT_TIMEOUT_MS, cancellable));
}

DwInstalled *
dw_installed_new_for_program (const DwAgentSpec *spec, const char *path,
                              const char *const *environment, const char *folder,
                              GCancellable *cancellable)
{
  const char *const *command = spec->version_commands[0];
  g_autoptr (GStrvBuilder) argv = g_strv_builder_new ();
  DwInstalled *self = g_new0 (DwInstalled, 1);
  DwProcessOptions options = { .environment = environment,
                               .folder = folder,
                               .timeout_ms = PATIENT_TIMEOUT_MS };

  self->program = dw_program_find (path);
  g_strv_builder_add (argv, self->program != NULL ? self->program->path : path);
  if (command[0] != NULL)
    g_strv_builder_addv (argv, (const char **) command + 1);
  self->argv = g_strv_builder_end (argv);
  run_command (self, options, cancellable);
  return add_stamp (self);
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
  g_free (self->stamp);
  g_free (self->sha256);
  g_free (self);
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
  return hash_stamp (program, g_str_hash (sha256));
}

DwBinary *
dw_installed_dup_binary (DwInstalled *self, GCancellable *cancellable)
{
  DwBinary *binary;

  g_return_val_if_fail (self != NULL && self->search == DW_PROGRAM_SOUGHT, NULL);

  if (self->program == NULL || get_hash (self, cancellable) == NULL)
    return NULL;

  binary = g_new (DwBinary, 1);
  binary->path = g_strdup (self->program->real_path);
  binary->version = g_strdup (self->version);
  binary->prerelease = g_strdup (self->prerelease);
  binary->size = self->program->stamp.size;
  binary->sha256 = g_strdup (self->sha256);
  binary->stamp = dup_stamp (self->program, self->sha256);
  return binary;
}

void
dw_binary_free (DwBinary *self)
{
  g_free (self->path);
  g_free (self->version);
  g_free (self->prerelease);
  g_free (self->sha256);
  g_free (self->stamp);
  g_free (self);
}

gboolean
dw_installed_is_binary (DwInstalled *self, const DwBinary *binary, GCancellable *cancellable)
{
  g_autofree char *stamp = NULL;

  g_return_val_if_fail (self != NULL, FALSE);

  /* The file may be a launcher that outlasts releases, so the version must be known, and agree. */
  if (self->program == NULL || self->version == NULL || binary == NULL || binary->sha256 == NULL ||
      g_strcmp0 (binary->path, self->program->real_path) != 0 ||
      g_strcmp0 (binary->version, self->version) != 0 ||
      g_strcmp0 (binary->prerelease, self->prerelease) != 0)
    return FALSE;
  if (self->search == DW_PROGRAM_CACHED)
    return g_strcmp0 (self->sha256, binary->sha256) == 0;
  if (binary->size != self->program->stamp.size)
    return FALSE;

  stamp = dup_stamp (self->program, binary->sha256);
  return g_strcmp0 (binary->stamp, stamp) == 0 ||
         g_strcmp0 (get_hash (self, cancellable), binary->sha256) == 0;
}
