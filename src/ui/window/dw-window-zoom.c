/* The size of the transcript's text. */
#include "window/dw-window-private.h"

#define NORMAL 100

/* A touchpad reports pixels, where a wheel reports notches. */
#define PIXELS_PER_STEP 40

/* window.css has a class for each. */
static const int steps[] = { 80, 90, NORMAL, 110, 125, 150, 175, 200 };

static int
find_step (int zoom)
{
  int step = 0;

  while (step + 1 < (int) G_N_ELEMENTS (steps) && steps[step] < zoom)
    step++;
  return step;
}

static void
set_step (DwWindow *self, int step)
{
  int last = G_N_ELEMENTS (steps) - 1;
  g_autofree char *old_class = g_strdup_printf ("zoom-%d", self->zoom);
  g_autofree char *new_class = NULL;

  self->zoom = steps[CLAMP (step, 0, last)];
  new_class = g_strdup_printf ("zoom-%d", self->zoom);
  gtk_widget_remove_css_class (GTK_WIDGET (self->view), old_class);
  gtk_widget_add_css_class (GTK_WIDGET (self->view), new_class);
}

void
dw_window_zoom (DwWindow *self, int direction)
{
  set_step (self, direction == 0 ? find_step (NORMAL) : find_step (self->zoom) + direction);
}

static gboolean
scroll_cb (GtkEventControllerScroll *scroll, double dx, double dy, DwWindow *self)
{
  gboolean is_wheel = gtk_event_controller_scroll_get_unit (scroll) == GDK_SCROLL_UNIT_WHEEL;

  if (!(gtk_event_controller_get_current_event_state (GTK_EVENT_CONTROLLER (scroll)) &
        GDK_CONTROL_MASK))
    return GDK_EVENT_PROPAGATE;

  self->zoom_scroll += is_wheel ? dy : dy / PIXELS_PER_STEP;
  if (ABS (self->zoom_scroll) >= 1)
    {
      dw_window_zoom (self, self->zoom_scroll < 0 ? 1 : -1);
      self->zoom_scroll = 0;
    }
  return GDK_EVENT_STOP;
}

void
dw_window_zoom_init (DwWindow *self)
{
  GtkEventController *scroll =
      gtk_event_controller_scroll_new (GTK_EVENT_CONTROLLER_SCROLL_VERTICAL);

  gtk_event_controller_set_propagation_phase (scroll, GTK_PHASE_CAPTURE);
  g_signal_connect (scroll, "scroll", G_CALLBACK (scroll_cb), self);
  gtk_widget_add_controller (GTK_WIDGET (self->view), scroll);
  set_step (self,
            find_step (self->state != NULL ? g_settings_get_int (self->state, "zoom") : NORMAL));
}
