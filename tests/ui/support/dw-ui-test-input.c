/* Keys and the pointer, sent through the X server so that they take the path that a person's do. */
#include "ui/support/dw-ui-test.h"

#ifdef GDK_WINDOWING_X11
#include <gdk/x11/gdkx.h>
#endif

static char *xdotool;

void
dw_ui_test_init_input (void)
{
  xdotool = g_find_program_in_path ("xdotool");
}

gboolean
dw_ui_test_skip_without_input (void)
{
  if (xdotool == NULL)
    g_test_skip ("xdotool is not installed");
  return xdotool == NULL;
}

void
dw_ui_test_send (gpointer widget, const char *commands)
{
  GdkDisplay *display = gdk_display_get_default ();
  GtkWidget *window = GTK_WIDGET (gtk_widget_get_root (widget));
  g_autofree char *line = g_strconcat ("xdotool ", commands, NULL);
  g_auto (GStrv) argv = g_strsplit (line, " ", -1);
  g_autoptr (GSubprocessLauncher) launcher = g_subprocess_launcher_new (G_SUBPROCESS_FLAGS_NONE);
  g_autoptr (GSubprocess) process = NULL;

  g_free (argv[0]);
  argv[0] = g_strdup (xdotool);
  g_subprocess_launcher_setenv (launcher, "DISPLAY", gdk_display_get_name (display), TRUE);
  process = g_subprocess_launcher_spawnv (launcher, (const char *const *) argv, NULL);
  g_assert_true (g_subprocess_wait_check (process, NULL, NULL));
  gdk_display_sync (display);
  dw_ui_test_wait_for_frame (window);
}

static gulong
get_xid (gpointer widget)
{
#ifdef GDK_WINDOWING_X11
  return gdk_x11_surface_get_xid (gtk_native_get_surface (gtk_widget_get_native (widget)));
#else
  g_error ("This GTK has no X11 backend");
#endif
}

void
dw_ui_test_press (gpointer widget, const char *keys)
{
  g_auto (GStrv) each = g_strsplit (keys, " ", -1);
  GtkRoot *window = gtk_widget_get_root (widget);

  for (char **key = each; *key != NULL; key++)
    {
      /* With no window manager, nothing else gives a window the keyboard. */
      g_autofree char *commands =
          g_strdup_printf ("windowfocus %lu key %s", get_xid (window), *key);

      dw_ui_test_send (window, commands);
    }
}

void
dw_ui_test_point (gpointer widget, double x, double y)
{
  GtkNative *native = gtk_widget_get_native (widget);
  g_autofree char *commands = NULL;
  graphene_point_t point;
  double left;
  double top;

  g_assert_true (gtk_widget_compute_point (widget, GTK_WIDGET (native),
                                           &GRAPHENE_POINT_INIT ((float) x, (float) y), &point));
  gtk_native_get_surface_transform (native, &left, &top);
  commands = g_strdup_printf ("mousemove --window %lu %d %d", get_xid (widget),
                              (int) (point.x + left), (int) (point.y + top));
  dw_ui_test_send (widget, commands);
}
