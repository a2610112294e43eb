#include "os/dw-pid.h"

#include <string.h>
#include <unistd.h>

gint64
dw_pid_get_own_parent (void)
{
  return getppid ();
}

/* Up to @limit strings that each end in a NUL. */
static GStrv
split_arguments (const char *at, const char *end, guint limit)
{
  g_autoptr (GStrvBuilder) arguments = g_strv_builder_new ();

  for (; at < end && limit > 0; at += strlen (at) + 1, limit--)
    g_strv_builder_add (arguments, at);
  return g_strv_builder_end (arguments);
}

#ifdef __APPLE__

#include <libproc.h>
#include <sys/proc.h>
#include <sys/sysctl.h>

gboolean
dw_pid_get_status (gint64 pid, DwPidStatus *status)
{
  struct proc_bsdinfo info;

  if (pid <= 0 || pid > G_MAXINT ||
      proc_pidinfo ((int) pid, PROC_PIDTBSDINFO, 0, &info, sizeof info) != sizeof info)
    return FALSE;

  status->parent = info.pbi_ppid;
  status->start = (gint64) (info.pbi_start_tvsec * G_USEC_PER_SEC + info.pbi_start_tvusec);
  status->is_zombie = info.pbi_status == SZOMB;
  g_snprintf (status->name, sizeof status->name, "%.*s", (int) sizeof info.pbi_comm, info.pbi_comm);
  return TRUE;
}

char *
dw_pid_dup_executable (gint64 pid)
{
  char path[PROC_PIDPATHINFO_MAXSIZE];

  return proc_pidpath ((int) pid, path, sizeof path) > 0 ? g_strdup (path) : NULL;
}

/* The kernel gives the count, the executable's path, padding, the arguments and the environment. */
GStrv
dw_pid_dup_arguments (gint64 pid)
{
  int name[] = { CTL_KERN, KERN_PROCARGS2, (int) pid };
  g_autofree char *block = NULL;
  const char *at;
  size_t size = 0;
  int count;

  if (sysctl (name, G_N_ELEMENTS (name), NULL, &size, NULL, 0) != 0)
    return g_new0 (char *, 1);
  block = g_malloc0 (size + 1);
  if (sysctl (name, G_N_ELEMENTS (name), block, &size, NULL, 0) != 0 || size <= sizeof count)
    return g_new0 (char *, 1);

  memcpy (&count, block, sizeof count);
  at = block + sizeof count + strlen (block + sizeof count);
  while (at < block + size && *at == '\0')
    at++;
  return split_arguments (at, block + size, (guint) count);
}

char *
dw_pid_dup_scope (void)
{
  char boot[64] = "";
  size_t size = sizeof boot - 1;

  sysctlbyname ("kern.bootsessionuuid", boot, &size, NULL, 0);
  return g_strdup (boot);
}

#else

/* Fields of /proc/PID/stat, counted from the one after the name. */
enum
{
  FIELD_STATE = 0,
  FIELD_PARENT = 1,
  FIELD_START = 19,
};

static char *
read_entry (gint64 pid, const char *entry, gsize *length)
{
  g_autofree char *path = g_strdup_printf ("/proc/%" G_GINT64_FORMAT "/%s", pid, entry);
  char *text = NULL;

  g_file_get_contents (path, &text, length, NULL);
  return text;
}

gboolean
dw_pid_get_status (gint64 pid, DwPidStatus *status)
{
  g_autofree char *text = read_entry (pid, "stat", NULL);
  const char *name = text != NULL ? strchr (text, '(') : NULL;
  /* The name may itself have spaces and parentheses. */
  char *end = name != NULL ? strrchr (text, ')') : NULL;
  g_auto (GStrv) fields = NULL;

  if (end == NULL || end[1] != ' ')
    return FALSE;
  fields = g_strsplit (end + 2, " ", FIELD_START + 2);
  if (g_strv_length (fields) <= FIELD_START)
    return FALSE;

  *end = '\0';
  status->parent = g_ascii_strtoll (fields[FIELD_PARENT], NULL, 10);
  status->start = g_ascii_strtoll (fields[FIELD_START], NULL, 10);
  status->is_zombie = fields[FIELD_STATE][0] == 'Z' || fields[FIELD_STATE][0] == 'X';
  g_strlcpy (status->name, name + 1, sizeof status->name);
  return TRUE;
}

char *
dw_pid_dup_executable (gint64 pid)
{
  g_autofree char *link = g_strdup_printf ("/proc/%" G_GINT64_FORMAT "/exe", pid);
  char *path = g_file_read_link (link, NULL);

  /* An agent that updates itself replaces its file while it runs. */
  if (path != NULL && g_str_has_suffix (path, " (deleted)"))
    *strrchr (path, ' ') = '\0';
  return path;
}

GStrv
dw_pid_dup_arguments (gint64 pid)
{
  gsize length = 0;
  g_autofree char *text = read_entry (pid, "cmdline", &length);

  return text != NULL ? split_arguments (text, text + length, G_MAXUINT) : g_new0 (char *, 1);
}

char *
dw_pid_dup_scope (void)
{
  g_autofree char *space = g_file_read_link ("/proc/self/ns/pid", NULL);
  g_autofree char *boot = NULL;

  g_file_get_contents ("/proc/sys/kernel/random/boot_id", &boot, NULL, NULL);
  return g_strdup_printf ("%s/%s", boot != NULL ? g_strchomp (boot) : "", space ? space : "");
}

#endif
