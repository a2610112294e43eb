#include "common/dw-wrap-box.h"

struct _DwWrapBox
{
  GtkWidget parent_instance;
  int spacing;
  int line_spacing;
};

enum
{
  PROP_SPACING = 1,
  PROP_LINE_SPACING,
};

G_DEFINE_FINAL_TYPE (DwWrapBox, dw_wrap_box, GTK_TYPE_WIDGET)

/* The first child from @child on that takes room, or NULL. */
static GtkWidget *
skip_hidden (GtkWidget *child)
{
  while (child != NULL && !gtk_widget_should_layout (child))
    child = gtk_widget_get_next_sibling (child);
  return child;
}

static GtkWidget *
get_next (GtkWidget *child)
{
  return skip_hidden (gtk_widget_get_next_sibling (child));
}

static int
fit_width (GtkWidget *child, int line_width)
{
  int minimum;
  int natural;

  gtk_widget_measure (child, GTK_ORIENTATION_HORIZONTAL, -1, &minimum, &natural, NULL, NULL);
  return MAX (minimum, MIN (natural, line_width));
}

/* Measures the line that starts with @child, and returns the first child of the next. */
static GtkWidget *
measure_line (DwWrapBox *self, GtkWidget *child, int line_width, int *height)
{
  *height = 0;
  for (int x = 0; child != NULL; child = get_next (child))
    {
      int width = fit_width (child, line_width);
      int natural;

      if (x > 0 && width > line_width - x)
        break;
      gtk_widget_measure (child, GTK_ORIENTATION_VERTICAL, width, NULL, &natural, NULL, NULL);
      *height = MAX (*height, natural);
      x += width + self->spacing;
    }
  return child;
}

static void
dw_wrap_box_measure (GtkWidget *widget, GtkOrientation orientation, int for_size, int *minimum,
                     int *natural, int *minimum_baseline, int *natural_baseline)
{
  DwWrapBox *self = DW_WRAP_BOX (widget);
  GtkWidget *child = skip_hidden (gtk_widget_get_first_child (widget));

  *minimum = *natural = 0;
  while (child != NULL && orientation == GTK_ORIENTATION_HORIZONTAL)
    {
      *minimum = MAX (*minimum, fit_width (child, 0));
      *natural += fit_width (child, G_MAXINT);
      child = get_next (child);
      *natural += child != NULL ? self->spacing : 0;
    }
  while (child != NULL)
    {
      int height;

      child = measure_line (self, child, for_size < 0 ? G_MAXINT : for_size, &height);
      *minimum = *natural += height + (child != NULL ? self->line_spacing : 0);
    }
}

static void
dw_wrap_box_size_allocate (GtkWidget *widget, int width, int height, int baseline)
{
  DwWrapBox *self = DW_WRAP_BOX (widget);
  gboolean is_mirrored = gtk_widget_get_direction (widget) == GTK_TEXT_DIR_RTL;
  GtkWidget *child = skip_hidden (gtk_widget_get_first_child (widget));
  GtkAllocation place = { 0 };

  for (; child != NULL; place.y += place.height + self->line_spacing)
    {
      GtkWidget *next_line = measure_line (self, child, width, &place.height);

      for (int x = 0; child != next_line; child = get_next (child))
        {
          place.width = fit_width (child, width);
          place.x = is_mirrored ? width - x - place.width : x;
          gtk_widget_size_allocate (child, &place, -1);
          x += place.width + self->spacing;
        }
    }
}

static GtkSizeRequestMode
dw_wrap_box_get_request_mode (GtkWidget *widget)
{
  return GTK_SIZE_REQUEST_HEIGHT_FOR_WIDTH;
}

static void
dw_wrap_box_set_property (GObject *object, guint id, const GValue *value, GParamSpec *pspec)
{
  DwWrapBox *self = DW_WRAP_BOX (object);

  *(id == PROP_SPACING ? &self->spacing : &self->line_spacing) = g_value_get_int (value);
  gtk_widget_queue_resize (GTK_WIDGET (self));
}

static void
dw_wrap_box_dispose (GObject *object)
{
  GtkWidget *child;

  while ((child = gtk_widget_get_first_child (GTK_WIDGET (object))) != NULL)
    gtk_widget_unparent (child);
  G_OBJECT_CLASS (dw_wrap_box_parent_class)->dispose (object);
}

static void
dw_wrap_box_class_init (DwWrapBoxClass *klass)
{
  const GParamFlags flags = G_PARAM_WRITABLE | G_PARAM_STATIC_STRINGS;
  GObjectClass *object_class = G_OBJECT_CLASS (klass);
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS (klass);

  object_class->set_property = dw_wrap_box_set_property;
  object_class->dispose = dw_wrap_box_dispose;
  widget_class->get_request_mode = dw_wrap_box_get_request_mode;
  widget_class->measure = dw_wrap_box_measure;
  widget_class->size_allocate = dw_wrap_box_size_allocate;
  g_object_class_install_property (object_class, PROP_SPACING,
                                   g_param_spec_int ("spacing", NULL, NULL, 0, 100, 0, flags));
  g_object_class_install_property (object_class, PROP_LINE_SPACING,
                                   g_param_spec_int ("line-spacing", NULL, NULL, 0, 100, 0, flags));
  gtk_widget_class_set_accessible_role (widget_class, GTK_ACCESSIBLE_ROLE_GROUP);
}

static void
dw_wrap_box_init (DwWrapBox *self)
{
}

void
dw_wrap_box_append (DwWrapBox *self, GtkWidget *child)
{
  g_return_if_fail (DW_IS_WRAP_BOX (self) && GTK_IS_WIDGET (child));
  gtk_widget_set_parent (child, GTK_WIDGET (self));
}
