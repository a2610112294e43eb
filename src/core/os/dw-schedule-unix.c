#include "os/dw-schedule.h"

#include "base/dw-text.h"
#include "os/dw-files.h"
#include "os/dw-install.h"
#include "os/dw-process.h"
#include "os/dw-system.h"

#include <glib/gi18n.h>
#include <string.h>
#include <unistd.h>

#define TIMEOUT_MS 30000
#define MAX_CAUSE 300

#define SERVICE "driftwood-background.service"
#define TIMER "driftwood-background.timer"
#define LABEL DW_APP_ID ".Background"

#define COMMAND(...) ((const char *const[]){ __VA_ARGS__, NULL })
#define SYSTEMCTL(...) COMMAND ("systemctl", "--user", __VA_ARGS__)

/* One service manager. */
typedef struct
{
  DwScheduleState (*get_state) (void);
  gboolean (*add) (const char *const *argv, const char *const *environment,
                   GCancellable *cancellable, GError **error);
  gboolean (*remove) (GError **error);
} Manager;

static gboolean
run (const char *const *argv, GCancellable *cancellable, GError **error)
{
  DwProcessOptions options = { .argv = argv, .timeout_ms = TIMEOUT_MS };
  g_autoptr (DwProcessResult) result = dw_process_run (&options, cancellable);
  g_autofree char *cause = dw_text_to_line (result->err, MAX_CAUSE);

  if (result->exit_code == 0)
    return TRUE;
  if (!g_cancellable_set_error_if_cancelled (cancellable, error))
    g_set_error (error, G_IO_ERROR, G_IO_ERROR_FAILED, _ ("%s exited with %d: %s"), argv[0],
                 result->exit_code, cause);
  return FALSE;
}

static gboolean
remove_file (const char *path, GError **error)
{
  return !dw_files_exists (path) || dw_files_remove_tree (path, error);
}

/* systemd */

static char *
dup_unit_path (const char *name)
{
  g_autofree char *own = dw_paths_dup_user_folder (DW_USER_FOLDER_CONFIG);
  g_autofree char *base = g_path_get_dirname (own);

  return g_build_filename (base, "systemd", "user", name, NULL);
}

static DwScheduleState
systemd_get_state (void)
{
  g_autofree char *timer = dup_unit_path (TIMER);

  if (dw_files_exists (timer) && run (SYSTEMCTL ("is-enabled", TIMER), NULL, NULL))
    return DW_SCHEDULE_ON;
  return run (SYSTEMCTL ("show", "--property=Version"), NULL, NULL) ? DW_SCHEDULE_OFF
                                                                    : DW_SCHEDULE_UNAVAILABLE;
}

/* A unit takes C's escapes between quotes, and gives "%" a meaning of its own. */
static void
append_word (GString *unit, const char *word)
{
  g_autofree char *escaped = g_strescape (word, NULL);
  g_autoptr (GString) text = g_string_new (escaped);

  g_string_replace (text, "%", "%%", 0);
  g_string_append_printf (unit, "\"%s\"", text->str);
}

static char *
dup_service (const char *const *argv, const char *const *environment)
{
  GString *unit = g_string_new ("[Unit]\n"
                                "Description=Keep and check the sessions of coding agents\n"
                                "\n"
                                "[Service]\n"
                                "Type=oneshot\n"
                                "TimeoutStartSec=50min\n"
                                "Nice=10\n");

  for (; *environment != NULL; environment++)
    {
      g_string_append (unit, "Environment=");
      append_word (unit, *environment);
      g_string_append_c (unit, '\n');
    }

  /* The colon keeps a "$" from naming a variable. */
  g_string_append (unit, "ExecStart=:");
  for (; *argv != NULL; argv++)
    {
      append_word (unit, *argv);
      g_string_append_c (unit, argv[1] != NULL ? ' ' : '\n');
    }
  return g_string_free (unit, FALSE);
}

static gboolean
systemd_add (const char *const *argv, const char *const *environment, GCancellable *cancellable,
             GError **error)
{
  static const char timer[] = "[Unit]\n"
                              "Description=Run Driftwood in the background every hour\n"
                              "\n"
                              "[Timer]\n"
                              "OnActiveSec=2min\n"
                              "OnUnitActiveSec=1h\n"
                              "\n"
                              "[Install]\n"
                              "WantedBy=timers.target\n";
  g_autofree char *service = dup_service (argv, environment);
  g_autofree char *service_path = dup_unit_path (SERVICE);
  g_autofree char *timer_path = dup_unit_path (TIMER);

  return dw_files_write_private (service_path, service, -1, error) &&
         dw_files_write_private (timer_path, timer, -1, error) &&
         run (SYSTEMCTL ("daemon-reload"), cancellable, error) &&
         run (SYSTEMCTL ("enable", "--now", TIMER), cancellable, error);
}

static gboolean
systemd_remove (GError **error)
{
  g_autofree char *service = dup_unit_path (SERVICE);
  g_autofree char *timer = dup_unit_path (TIMER);
  g_autofree char *link = dup_unit_path ("timers.target.wants/" TIMER);
  g_autoptr (GError) refusal = NULL;

  if (!dw_files_exists (timer) && !dw_files_exists (service) && !dw_files_exists (link))
    return TRUE;

  if (dw_files_exists (timer))
    run (SYSTEMCTL ("disable", "--now", TIMER), NULL, &refusal);
  run (SYSTEMCTL ("stop", SERVICE), NULL, NULL);
  run (SYSTEMCTL ("reset-failed", SERVICE), NULL, NULL);
  if (!remove_file (link, error) || !remove_file (timer, error) || !remove_file (service, error))
    return FALSE;

  run (SYSTEMCTL ("daemon-reload"), NULL, NULL);
  if (refusal == NULL)
    return TRUE;

  g_propagate_prefixed_error (error, g_steal_pointer (&refusal), "%s ",
                              _ ("The job is deleted, but may run until you log out."));
  return FALSE;
}

/* launchd */

static char *
dup_plist_path (void)
{
  return g_build_filename (dw_paths_get_home (), "Library", "LaunchAgents", LABEL ".plist", NULL);
}

static char *
dup_target (const char *suffix)
{
  return g_strdup_printf ("gui/%u%s", (guint) getuid (), suffix);
}

static DwScheduleState
launchd_get_state (void)
{
  g_autofree char *path = dup_plist_path ();
  g_autofree char *job = dup_target ("/" LABEL);

  return dw_files_exists (path) && run (COMMAND ("launchctl", "print", job), NULL, NULL)
             ? DW_SCHEDULE_ON
             : DW_SCHEDULE_OFF;
}

static void
append_element (GString *plist, const char *tag, const char *text, gssize length)
{
  g_autofree char *escaped = g_markup_escape_text (text, length);

  g_string_append_printf (plist, "    <%s>%s</%s>\n", tag, escaped, tag);
}

static char *
dup_plist (const char *const *argv, const char *const *environment)
{
  GString *plist = g_string_new ("<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n"
                                 "<plist version=\"1.0\">\n"
                                 "<dict>\n"
                                 "  <key>Label</key><string>" LABEL "</string>\n"
                                 "  <key>RunAtLoad</key><true/>\n"
                                 "  <key>StartInterval</key><integer>3600</integer>\n"
                                 "  <key>ProcessType</key><string>Background</string>\n"
                                 "  <key>ProgramArguments</key>\n"
                                 "  <array>\n");

  for (; *argv != NULL; argv++)
    append_element (plist, "string", *argv, -1);
  g_string_append (plist, "  </array>\n  <key>EnvironmentVariables</key>\n  <dict>\n");
  for (; *environment != NULL; environment++)
    {
      const char *equals = strchr (*environment, '=');

      append_element (plist, "key", *environment, equals - *environment);
      append_element (plist, "string", equals + 1, -1);
    }
  g_string_append (plist, "  </dict>\n</dict>\n</plist>\n");
  return g_string_free (plist, FALSE);
}

static gboolean
launchd_remove (GError **error)
{
  g_autofree char *path = dup_plist_path ();
  g_autofree char *job = dup_target ("/" LABEL);

  /* This fails for a job that is not loaded. */
  if (dw_files_exists (path))
    run (COMMAND ("launchctl", "bootout", job), NULL, NULL);
  return remove_file (path, error);
}

static gboolean
launchd_add (const char *const *argv, const char *const *environment, GCancellable *cancellable,
             GError **error)
{
  g_autofree char *path = dup_plist_path ();
  g_autofree char *plist = dup_plist (argv, environment);
  g_autofree char *domain = dup_target ("");

  return launchd_remove (error) && dw_files_write_private (path, plist, -1, error) &&
         run (COMMAND ("launchctl", "bootstrap", domain, path), cancellable, error);
}

static const Manager *
get_manager (void)
{
  static const Manager systemd = { systemd_get_state, systemd_add, systemd_remove };
  static const Manager launchd = { launchd_get_state, launchd_add, launchd_remove };

  return DW_ON_MACOS ? &launchd : &systemd;
}

DwScheduleState
dw_schedule_get_state (void)
{
  return dw_flatpak_is_inside () ? DW_SCHEDULE_UNAVAILABLE : get_manager ()->get_state ();
}

gboolean
dw_schedule_add (const char *const *argv, const char *const *environment, GCancellable *cancellable,
                 GError **error)
{
  g_return_val_if_fail (argv != NULL && environment != NULL, FALSE);

  if (dw_schedule_get_state () == DW_SCHEDULE_UNAVAILABLE)
    {
      g_set_error_literal (
          error, G_IO_ERROR, G_IO_ERROR_NOT_SUPPORTED,
          _ ("Watching in the background needs a systemd user session or launchd, "
             "outside Flatpak. Have cron run “driftwood background run” instead."));
      return FALSE;
    }

  if (get_manager ()->add (argv, environment, cancellable, error))
    return TRUE;

  get_manager ()->remove (NULL);
  return FALSE;
}

gboolean
dw_schedule_remove (GError **error)
{
  return get_manager ()->remove (error);
}
