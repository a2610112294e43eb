#include "os/dw-process.h"

#include "os/dw-install.h"
#include "os/dw-program.h"

#include <errno.h>
#include <glib/gi18n.h>
#include <glib/gstdio.h>
#include <poll.h>
#include <signal.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#ifdef __linux__
#include <sys/prctl.h>
#endif

#define DEFAULT_OUTPUT_LIMIT ((gsize) 1024 * 1024)
#define POLL_MS 20

/* How long a group has between SIGTERM and SIGKILL, and its pipes have to close after that. */
#define GRACE_US (500 * G_TIME_SPAN_MILLISECOND)

/* Where flatpak-spawn reads the environment, which must not show on a command line. */
#define HOST_ENVIRONMENT_FD 3

typedef struct
{
  GStrv argv;
  GStrv environment;
  GString *host_environment; /* NULL unless flatpak-spawn is to read it. */
} Launch;

typedef struct
{
  int fd;
  GString *text;
  gsize reported; /* Bytes already passed to on_line. */
} Stream;

typedef struct
{
  const DwProcessOptions *options;
  DwProcessResult *result;
  GPid pid;
  Stream streams[2];
} Child;

static void
launch_clear (Launch *self)
{
  g_strfreev (self->argv);
  g_strfreev (self->environment);
  if (self->host_environment != NULL)
    g_string_free (self->host_environment, TRUE);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (Launch, launch_clear)

static const char *
working_folder (const DwProcessOptions *options)
{
  const char *home = dw_paths_get_home ();

  if (options->folder != NULL)
    return options->folder;
  return g_file_test (home, G_FILE_TEST_IS_DIR) ? home : "/";
}

static void
add_joined (GStrvBuilder *argv, const char *start, const char *end)
{
  g_autofree char *argument = g_strconcat (start, end, NULL);

  g_strv_builder_add (argv, argument);
}

static void
prepare_for_host (Launch *self, GStrvBuilder *argv, const DwProcessOptions *options,
                  const DwProgram *program)
{
  g_autofree char *spawner = g_find_program_in_path ("flatpak-spawn");

  self->environment = g_get_environ ();
  g_strv_builder_add_many (argv, spawner, "--host", "--watch-bus", NULL);
  add_joined (argv, "--directory=", working_folder (options));

  if (options->environment != NULL)
    {
      self->host_environment = g_string_new (NULL);
      for (const char *const *entry = options->environment; *entry != NULL; entry++)
        g_string_append_len (self->host_environment, *entry, (gssize) strlen (*entry) + 1);
      g_strv_builder_add_many (argv, "--clear-env", "--env-fd=" G_STRINGIFY (HOST_ENVIRONMENT_FD),
                               NULL);
      return;
    }

  g_strv_builder_add (argv, "/usr/bin/env");
  for (const char *const *name = options->unset; name != NULL && *name != NULL; name++)
    g_strv_builder_add_many (argv, "-u", *name, NULL);
  add_joined (argv, "PATH=", program->search_path);
}

static GStrv
dup_environment (const DwProcessOptions *options, const DwProgram *program)
{
  GStrv environment;

  if (options->environment != NULL)
    return g_strdupv ((GStrv) options->environment);

  environment = g_get_environ ();
  for (const char *const *name = options->unset; name != NULL && *name != NULL; name++)
    environment = g_environ_unsetenv (environment, *name);
  if (program != NULL)
    environment = g_environ_setenv (environment, "PATH", program->search_path, TRUE);
  return environment;
}

static gboolean
prepare (Launch *self, const DwProcessOptions *options, GError **error)
{
  const char *name = options->argv[0];
  g_autoptr (DwProgram) program = options->is_own ? NULL : dw_program_find (name);
  g_autoptr (GStrvBuilder) argv = g_strv_builder_new ();

  if (program == NULL && !options->is_own)
    {
      if (dw_program_exists (name))
        g_set_error (error, G_SPAWN_ERROR, G_SPAWN_ERROR_ACCES, _ ("%s: not executable"), name);
      else
        g_set_error (error, G_SPAWN_ERROR, G_SPAWN_ERROR_NOENT, _ ("%s: command not found"), name);
      return FALSE;
    }

  if (options->wrapper != NULL)
    g_strv_builder_addv (argv, (const char **) options->wrapper);
  if (program != NULL && dw_flatpak_is_inside ())
    prepare_for_host (self, argv, options, program);
  else
    self->environment = dup_environment (options, program);

  g_strv_builder_add (argv, program != NULL ? program->path : name);
  g_strv_builder_addv (argv, (const char **) options->argv + 1);
  self->argv = g_strv_builder_end (argv);
  return TRUE;
}

/* A file with no name, unlike a pipe, needs no writer and raises no SIGPIPE. */
static int
open_text (const char *text, gsize length, GError **error)
{
  g_autofree char *path = NULL;
  int fd = g_file_open_tmp ("driftwood-XXXXXX", &path, error);

  if (fd < 0)
    return -1;

  if (g_unlink (path) != 0 || pwrite (fd, text, length, 0) != (gssize) length)
    {
      dw_files_fail (error, path);
      close (fd);
      return -1;
    }
  return fd;
}

static void
close_fd (int *fd)
{
  if (*fd >= 0)
    close (*fd);
  *fd = -1;
}

static void
child_setup_cb (gpointer data)
{
  setsid ();
#ifdef __linux__
  prctl (PR_SET_PDEATHSIG, SIGTERM);
#endif
}

static gboolean
spawn (Child *self, const Launch *launch, GError **error)
{
  const char *input = self->options->input;
  const GString *variables = launch->host_environment;
  const int target_fd = HOST_ENVIRONMENT_FD;
  int input_fd = -1;
  int variables_fd = -1;
  gboolean started =
      (input == NULL || (input_fd = open_text (input, strlen (input), error)) >= 0) &&
      (variables == NULL ||
       (variables_fd = open_text (variables->str, variables->len, error)) >= 0);

  started = started && g_spawn_async_with_pipes_and_fds (
                           working_folder (self->options), (const char *const *) launch->argv,
                           (const char *const *) launch->environment,
                           G_SPAWN_DO_NOT_REAP_CHILD | G_SPAWN_CLOEXEC_PIPES, child_setup_cb, NULL,
                           input_fd, -1, -1, &variables_fd, &target_fd, variables != NULL ? 1 : 0,
                           &self->pid, NULL, &self->streams[0].fd, &self->streams[1].fd, error);
  close_fd (&input_fd);
  close_fd (&variables_fd);
  return started;
}

static void
report_lines (const DwProcessOptions *options, Stream *stream, gboolean is_complete)
{
  while (options->on_line != NULL && stream->reported < stream->text->len)
    {
      const char *start = stream->text->str + stream->reported;
      gsize left = stream->text->len - stream->reported;
      const char *end = memchr (start, '\n', left);
      gsize length = end != NULL ? (gsize) (end - start) : left;
      g_autofree char *line = NULL;

      if (end == NULL && !is_complete)
        return;

      line = g_utf8_make_valid (start, (gssize) length);
      options->on_line (line, options->data);
      stream->reported += length + 1;
    }
}

/* What is over the limit is still read, so that the command never blocks on a full pipe. */
static void
read_stream (Child *self, Stream *stream)
{
  gsize limit =
      self->options->output_limit > 0 ? self->options->output_limit : DEFAULT_OUTPUT_LIMIT;
  char buffer[65536];
  gssize count = read (stream->fd, buffer, sizeof buffer);
  gssize room = (gssize) (limit - stream->text->len);

  if (count > 0)
    {
      self->result->truncated |= count > room;
      g_string_append_len (stream->text, buffer, MIN (count, room));
      if (room > 0 && memchr (buffer, '\n', count) != NULL)
        report_lines (self->options, stream, FALSE);
    }
  else if (count == 0 || errno != EINTR)
    close_fd (&stream->fd);
}

static gboolean
has_open_stream (const Child *self)
{
  return self->streams[0].fd >= 0 || self->streams[1].fd >= 0;
}

static void
pump (Child *self)
{
  struct pollfd fds[] = { { self->streams[0].fd, POLLIN, 0 }, { self->streams[1].fd, POLLIN, 0 } };

  if (poll (fds, G_N_ELEMENTS (fds), has_open_stream (self) ? POLL_MS : 2) > 0)
    for (gsize i = 0; i < G_N_ELEMENTS (fds); i++)
      if (fds[i].revents != 0)
        read_stream (self, &self->streams[i]);
}

/* The child is left unreaped, so that no other group can take its number before ours is ended. */
static gboolean
has_exited (const Child *self)
{
  siginfo_t info = { 0 };

  if (waitid (P_PID, self->pid, &info, WEXITED | WNOHANG | WNOWAIT) != 0)
    return errno != EINTR;
  return info.si_pid != 0;
}

static void
wait_for_exit (Child *self, GCancellable *cancellable)
{
  gint64 timeout = self->options->timeout_ms * G_TIME_SPAN_MILLISECOND;
  gint64 start = g_get_monotonic_time ();

  while (!has_exited (self))
    {
      self->result->cancelled = g_cancellable_is_cancelled (cancellable);
      self->result->timed_out = timeout > 0 && g_get_monotonic_time () - start > timeout;
      if (self->result->cancelled || self->result->timed_out)
        return;
      pump (self);
    }
}

static int
end_group (Child *self)
{
  gint64 deadline = g_get_monotonic_time () + GRACE_US;
  int status = 0;

  killpg (self->pid, SIGTERM);
  while (!has_exited (self) && g_get_monotonic_time () < deadline)
    pump (self);
  killpg (self->pid, SIGKILL);

  /* A daemon that left the group may hold the pipes open for good. */
  deadline = g_get_monotonic_time () + GRACE_US;
  while (has_open_stream (self) && g_get_monotonic_time () < deadline)
    pump (self);

  while (waitpid (self->pid, &status, 0) < 0 && errno == EINTR)
    continue;

  if (self->result->cancelled)
    return DW_PROCESS_CANCELLED;
  if (self->result->timed_out)
    return DW_PROCESS_TIMED_OUT;
  return WIFSIGNALED (status) ? 128 + WTERMSIG (status) : WEXITSTATUS (status);
}

static char *
finish_stream (const DwProcessOptions *options, Stream *stream)
{
  char *text = g_utf8_make_valid (stream->text->str, (gssize) stream->text->len);

  report_lines (options, stream, TRUE);
  close_fd (&stream->fd);
  g_string_free (stream->text, TRUE);
  return text;
}

static int
exit_code_for (const GError *error)
{
  if (g_error_matches (error, G_IO_ERROR, G_IO_ERROR_CANCELLED))
    return DW_PROCESS_CANCELLED;
  if (g_error_matches (error, G_SPAWN_ERROR, G_SPAWN_ERROR_NOENT))
    return DW_PROCESS_NOT_FOUND;
  return DW_PROCESS_NOT_EXECUTABLE;
}

void
dw_process_log_start (const char *program, gboolean started)
{
  g_debug ("spawn: %s %s", program, started ? "started" : "did not start");
}

DwProcessResult *
dw_process_run (const DwProcessOptions *options, GCancellable *cancellable)
{
  DwProcessResult *result = g_new0 (DwProcessResult, 1);
  Child child = {
    options, result, 0, { { -1, g_string_new (NULL) }, { -1, g_string_new (NULL) } }
  };
  g_auto (Launch) launch = { 0 };
  g_autoptr (GError) error = NULL;

  result->cancelled = g_cancellable_set_error_if_cancelled (cancellable, &error);
  result->started =
      !result->cancelled && prepare (&launch, options, &error) && spawn (&child, &launch, &error);

  dw_process_log_start (options->argv[0], result->started);
  if (result->started)
    {
      gint64 start = g_get_monotonic_time ();

      wait_for_exit (&child, cancellable);
      result->exit_code = end_group (&child);
      g_debug ("spawn: %s exited with %d after %" G_GINT64_FORMAT " ms", options->argv[0],
               result->exit_code, (g_get_monotonic_time () - start) / G_TIME_SPAN_MILLISECOND);
    }
  else
    {
      g_string_assign (child.streams[1].text, error->message);
      result->exit_code = exit_code_for (error);
    }

  result->out = finish_stream (options, &child.streams[0]);
  result->err = finish_stream (options, &child.streams[1]);
  return result;
}

void
dw_process_result_free (DwProcessResult *self)
{
  g_free (self->out);
  g_free (self->err);
  g_free (self);
}

GSubprocess *
dw_process_start (const char *const *argv, GSubprocessFlags flags, GError **error)
{
  GSubprocess *process = g_subprocess_newv (argv, flags, error);

  dw_process_log_start (argv[0], process != NULL);
  return process;
}

void
dw_process_exec (const char *program, const char *const *argv, const char *const *environment,
                 const char *folder, GError **error)
{
  g_autofree char *found = strchr (program, '/') == NULL ? g_find_program_in_path (program) : NULL;
  g_auto (GStrv) own = g_get_environ ();

  if (folder != NULL && g_chdir (folder) != 0)
    {
      dw_files_fail (error, folder);
      return;
    }

  g_debug ("spawn: %s replaces this process", program);
  errno = ENOENT;
  if (found != NULL || strchr (program, '/') != NULL)
    execve (found != NULL ? found : program, (char *const *) argv,
            environment != NULL ? (char *const *) environment : own);
  dw_files_fail (error, program);
}
