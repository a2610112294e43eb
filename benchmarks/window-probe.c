/* The real application, which also says when it has painted rows and when it has settled.
 * benchmarks/window.py reads these lines; times are microseconds.
 *
 *   shown MONOTONIC_TIME
 *   newest MONOTONIC_TIME SESSION, whenever another session is painted at the top after that
 *   settled MONOTONIC_TIME LONGEST_STALL LONGEST_STALL_IN_CPU_TIME
 *
 * A stall is the time between two polls of the main loop, once the first rows are there.
 */
#include "list/dw-session-row.h"
#include "os/dw-locale.h"
#include "window/dw-application.h"
#include "window/dw-welcome.h"
#include "window/dw-window-private.h"

#include <time.h>

static DwWindow *shown_window;
static gint64 longest_stall;
static gint64 longest_cpu_stall;

static gint64
get_cpu_time (void)
{
  struct timespec now;

  clock_gettime (CLOCK_THREAD_CPUTIME_ID, &now);
  return now.tv_sec * G_USEC_PER_SEC + now.tv_nsec / 1000;
}

static int
poll_and_measure (GPollFD *fds, guint n_fds, int timeout)
{
  static gint64 woke_at;
  static gint64 cpu_at_waking;
  int result;

  if (woke_at != 0)
    {
      longest_stall = MAX (longest_stall, g_get_monotonic_time () - woke_at);
      longest_cpu_stall = MAX (longest_cpu_stall, get_cpu_time () - cpu_at_waking);
    }
  if (shown_window != NULL && timeout != 0 && dw_window_is_settled (shown_window))
    {
      g_print ("settled %" G_GINT64_FORMAT " %" G_GINT64_FORMAT " %" G_GINT64_FORMAT "\n",
               g_get_monotonic_time (), longest_stall, longest_cpu_stall);
      shown_window = NULL;
    }

  result = g_poll (fds, n_fds, timeout);
  woke_at = g_get_monotonic_time ();
  cpu_at_waking = get_cpu_time ();
  return result;
}

static gboolean
shows_history (GtkWidget *widget)
{
  if (!gtk_widget_get_mapped (widget))
    return FALSE;
  for (GtkWidget *child = gtk_widget_get_first_child (widget); child != NULL;
       child = gtk_widget_get_next_sibling (child))
    if (shows_history (child))
      return TRUE;
  return DW_IS_SESSION_ROW (widget) || DW_IS_WELCOME (widget);
}

static void
repainted_cb (GdkFrameClock *clock, DwWindow *window)
{
  static const char *newest;
  GListModel *items = G_LIST_MODEL (dw_session_list_get_model (window->list));
  g_autoptr (DwSessionItem) item = g_list_model_get_item (items, 0);

  if (item == NULL || g_intern_string (dw_session_item_get_key (item)) == newest)
    return;
  newest = g_intern_string (dw_session_item_get_key (item));
  g_print ("newest %" G_GINT64_FORMAT " %s\n", g_get_monotonic_time (), newest);
}

static void
painted_cb (GdkFrameClock *clock, GtkWidget *window)
{
  if (!shows_history (window))
    return;
  g_print ("shown %" G_GINT64_FORMAT "\n", g_get_monotonic_time ());
  g_signal_handlers_disconnect_by_func (clock, painted_cb, window);
  g_signal_connect (clock, "after-paint", G_CALLBACK (repainted_cb), window);
  shown_window = DW_WINDOW (window);
  g_main_context_set_poll_func (NULL, poll_and_measure);
}

static void
realized_cb (GtkWidget *window)
{
  g_signal_connect (gtk_widget_get_frame_clock (window), "after-paint", G_CALLBACK (painted_cb),
                    window);
}

static void
window_added_cb (GtkApplication *application, GtkWindow *window)
{
  g_signal_connect (window, "realize", G_CALLBACK (realized_cb), NULL);
}

int
main (int argc, char **argv)
{
  g_autoptr (DwApplication) application = NULL;

  dw_locale_init ();
  application = dw_application_new ();
  g_signal_connect (application, "window-added", G_CALLBACK (window_added_cb), NULL);
  return g_application_run (G_APPLICATION (application), argc, argv);
}
