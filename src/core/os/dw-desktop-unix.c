#include "os/dw-desktop.h"

#include "os/dw-process.h"
#include "os/dw-system.h"

#define TIMEOUT_MS 10000
#define NOTIFICATIONS "org.freedesktop.Notifications"

/* The texts are arguments of the script, and never part of it. */
static gboolean
notify_by_script (const char *title, const char *body, GCancellable *cancellable, GError **error)
{
  static const char script[] =
      "on run texts\n"
      "display notification (item 2 of texts) with title (item 1 of texts)\n"
      "end run";
  const char *argv[] = { "osascript", "-e", script, "--", title, body, NULL };
  DwProcessOptions options = { .argv = argv, .timeout_ms = TIMEOUT_MS };
  g_autoptr (DwProcessResult) result = dw_process_run (&options, cancellable);

  if (result->exit_code != 0)
    g_set_error (error, G_IO_ERROR, G_IO_ERROR_FAILED, "osascript: %s", g_strstrip (result->err));
  return result->exit_code == 0;
}

/* GNotification would not tell whether it arrived. There is no "desktop-entry" hint, because GNOME
 * Shell withdraws an application's notifications when their sender exits. */
static gboolean
notify_by_bus (const char *title, const char *body, GCancellable *cancellable, GError **error)
{
  g_autoptr (GDBusConnection) bus = g_bus_get_sync (G_BUS_TYPE_SESSION, cancellable, error);
  g_autofree char *markup = g_markup_escape_text (body, -1);
  g_autoptr (GVariant) reply = NULL;

  if (bus == NULL)
    return FALSE;

  reply = g_dbus_connection_call_sync (
      bus, NOTIFICATIONS, "/org/freedesktop/Notifications", NOTIFICATIONS, "Notify",
      g_variant_new ("(susssasa{sv}i)", "Driftwood", 0, DW_APP_ID, title, markup, NULL, NULL, -1),
      NULL, G_DBUS_CALL_FLAGS_NONE, TIMEOUT_MS, cancellable, error);
  return reply != NULL;
}

gboolean
dw_desktop_notify (const char *title, const char *body, GCancellable *cancellable, GError **error)
{
  g_return_val_if_fail (title != NULL && body != NULL, FALSE);

  return (DW_ON_MACOS ? notify_by_script : notify_by_bus) (title, body, cancellable, error);
}
