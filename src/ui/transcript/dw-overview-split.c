#include "transcript/dw-overview-pane-private.h"

/* From the first width the two fit side by side. From the second they do so comfortably. */
#define BESIDE_WIDTH 620
#define ROOMY_WIDTH 960
#define MIN_OVERVIEW_WIDTH 260
#define MAX_OVERVIEW_WIDTH 380

struct _DwOverviewSplit
{
  GtkWidget parent_instance;
  gboolean is_roomy;
  gboolean is_wanted; /* When roomy. */
  gboolean is_asked;  /* When not. */
  guint notify_id;
};

enum
{
  PROP_SHOWS_OVERVIEW = 1,
  PROP_WANTS_OVERVIEW,
  N_PROPS,
};

static GParamSpec *properties[N_PROPS];

G_DEFINE_FINAL_TYPE (DwOverviewSplit, dw_overview_split, GTK_TYPE_WIDGET)

static gboolean
shows_overview (DwOverviewSplit *self)
{
  return self->is_roomy ? self->is_wanted : self->is_asked;
}

/* The overview takes the focus when it is asked for, and hands it back when it goes. */
static void
set_shows_overview (DwOverviewSplit *self, gboolean shows)
{
  GtkWidget *transcript = gtk_widget_get_first_child (GTK_WIDGET (self));
  GtkWidget *overview = gtk_widget_get_last_child (GTK_WIDGET (self));
  gboolean had_focus = gtk_widget_get_focus_child (GTK_WIDGET (self)) == overview;

  if (shows == shows_overview (self))
    return;

  self->is_asked = shows && !self->is_roomy;
  if (self->is_roomy)
    self->is_wanted = shows;
  gtk_widget_set_child_visible (transcript, TRUE);
  if (!shows && had_focus)
    gtk_widget_grab_focus (gtk_widget_get_ancestor (transcript, ADW_TYPE_BIN));
  gtk_widget_set_child_visible (overview, shows);
  if (shows)
    gtk_widget_grab_focus (overview);

  gtk_widget_queue_allocate (GTK_WIDGET (self));
  g_object_notify_by_pspec (G_OBJECT (self), properties[PROP_SHOWS_OVERVIEW]);
  g_object_notify_by_pspec (G_OBJECT (self), properties[PROP_WANTS_OVERVIEW]);
}

gboolean
dw_overview_split_is_covered (DwOverviewSplit *self)
{
  return !gtk_widget_get_child_visible (gtk_widget_get_first_child (GTK_WIDGET (self)));
}

void
dw_overview_split_uncover (DwOverviewSplit *self)
{
  if (dw_overview_split_is_covered (self))
    set_shows_overview (self, FALSE);
}

static void
notify_cb (gpointer data)
{
  DwOverviewSplit *self = data;

  self->notify_id = 0;
  g_object_notify_by_pspec (G_OBJECT (self), properties[PROP_SHOWS_OVERVIEW]);
}

static void
dw_overview_split_measure (GtkWidget *widget, GtkOrientation orientation, int for_size,
                           int *minimum, int *natural, int *minimum_baseline, int *natural_baseline)
{
  for (GtkWidget *child = gtk_widget_get_first_child (widget); child != NULL;
       child = gtk_widget_get_next_sibling (child))
    {
      int child_minimum;
      int child_natural;

      gtk_widget_measure (child, orientation, -1, &child_minimum, &child_natural, NULL, NULL);
      *minimum = MAX (*minimum, child_minimum);
      *natural = MAX (*natural, child_natural);
    }
}

static void
place (GtkWidget *child, int x, int width, int height)
{
  int minimum;

  gtk_widget_set_child_visible (child, width > 0);
  gtk_widget_measure (child, GTK_ORIENTATION_HORIZONTAL, -1, &minimum, NULL, NULL, NULL);
  if (width > 0)
    gtk_widget_size_allocate (child, &(GtkAllocation){ x, 0, MAX (width, minimum), height }, -1);
}

static void
dw_overview_split_size_allocate (GtkWidget *widget, int width, int height, int baseline)
{
  DwOverviewSplit *self = DW_OVERVIEW_SPLIT (widget);
  gboolean is_rtl = gtk_widget_get_direction (widget) == GTK_TEXT_DIR_RTL;
  gboolean did_show = shows_overview (self);
  int side = 0;

  self->is_roomy = width >= ROOMY_WIDTH;
  if (shows_overview (self))
    side = width < BESIDE_WIDTH ? width
                                : CLAMP (width * 3 / 10, MIN_OVERVIEW_WIDTH, MAX_OVERVIEW_WIDTH);
  place (gtk_widget_get_first_child (widget), is_rtl ? side : 0, width - side, height);
  place (gtk_widget_get_last_child (widget), is_rtl ? 0 : width - side, side, height);

  /* A toggle must not change while its window is being laid out. */
  if (did_show != shows_overview (self) && self->notify_id == 0)
    self->notify_id = g_idle_add_once (notify_cb, self);
}

/* Until it knows its width, it keeps the overview from loading. */
static void
dw_overview_split_map (GtkWidget *widget)
{
  gtk_widget_set_child_visible (gtk_widget_get_last_child (widget),
                                shows_overview (DW_OVERVIEW_SPLIT (widget)));
  GTK_WIDGET_CLASS (dw_overview_split_parent_class)->map (widget);
}

static void
dw_overview_split_get_property (GObject *object, guint id, GValue *value, GParamSpec *pspec)
{
  DwOverviewSplit *self = DW_OVERVIEW_SPLIT (object);

  g_value_set_boolean (value, id == PROP_SHOWS_OVERVIEW ? shows_overview (self) : self->is_wanted);
}

static void
dw_overview_split_set_property (GObject *object, guint id, const GValue *value, GParamSpec *pspec)
{
  DwOverviewSplit *self = DW_OVERVIEW_SPLIT (object);

  if (id == PROP_SHOWS_OVERVIEW || self->is_roomy)
    set_shows_overview (self, g_value_get_boolean (value));
  else
    self->is_wanted = g_value_get_boolean (value);
}

static void
dw_overview_split_dispose (GObject *object)
{
  GtkWidget *child;

  g_clear_handle_id (&DW_OVERVIEW_SPLIT (object)->notify_id, g_source_remove);
  while ((child = gtk_widget_get_first_child (GTK_WIDGET (object))) != NULL)
    gtk_widget_unparent (child);
  G_OBJECT_CLASS (dw_overview_split_parent_class)->dispose (object);
}

static void
dw_overview_split_class_init (DwOverviewSplitClass *klass)
{
  GObjectClass *object_class = G_OBJECT_CLASS (klass);
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS (klass);
  GParamFlags flags = G_PARAM_READWRITE | G_PARAM_STATIC_STRINGS | G_PARAM_EXPLICIT_NOTIFY;

  object_class->dispose = dw_overview_split_dispose;
  object_class->get_property = dw_overview_split_get_property;
  object_class->set_property = dw_overview_split_set_property;
  widget_class->map = dw_overview_split_map;
  widget_class->measure = dw_overview_split_measure;
  widget_class->size_allocate = dw_overview_split_size_allocate;

  properties[PROP_SHOWS_OVERVIEW] =
      g_param_spec_boolean ("shows-overview", NULL, NULL, FALSE, flags);
  properties[PROP_WANTS_OVERVIEW] =
      g_param_spec_boolean ("wants-overview", NULL, NULL, TRUE, flags);
  g_object_class_install_properties (object_class, N_PROPS, properties);
}

static void
dw_overview_split_init (DwOverviewSplit *self)
{
  self->is_wanted = TRUE;
}
