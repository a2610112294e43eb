#include "transcript/dw-row-list-private.h"

#include "common/dw-widget-util.h"

#include <math.h>

enum
{
  PROP_HADJUSTMENT = 1,
  PROP_VADJUSTMENT,
  PROP_HSCROLL_POLICY,
  PROP_VSCROLL_POLICY,
};

G_DEFINE_FINAL_TYPE_WITH_CODE (DwRowList, dw_row_list, GTK_TYPE_WIDGET,
                               G_IMPLEMENT_INTERFACE (GTK_TYPE_SCROLLABLE, NULL))

static void
rebuild_cb (DwRowList *self)
{
  dw_row_list_drop_all (self);
  dw_row_list_queue_fill (self);
}

static void
move_to (DwRowList *self, DwTranscriptPosition position, double y)
{
  self->anchor = position;
  self->anchor_y = y;
  self->is_following = FALSE;
  self->is_moving = TRUE;
  dw_row_list_queue_fill (self);
}

static gboolean
is_at_end (DwRowList *self)
{
  return get_top (self) + get_page (self) >= gtk_adjustment_get_upper (ADJUSTMENT (self)) - 1;
}

static void
scrolled_cb (DwRowList *self)
{
  double top = get_top (self);
  double offset = top - gtk_adjustment_get_lower (ADJUSTMENT (self));
  int page = get_page (self);

  if (self->is_configuring || self->slots->len == 0)
    return;

  if (top < SLOT (self, 0)->y - page || top > get_end (LAST_SLOT (self)) || self->is_moving)
    move_to (self, dw_row_model_locate (self->model, offset - PADDING),
             offset < PADDING ? top + PADDING : top);
  self->is_following = is_at_end (self) && offset > 0;
  dw_row_list_queue_layout (self);
  dw_row_list_queue_fill (self);
}

static void
opened_cb (DwRowList *self, gboolean has_grown)
{
  if (has_grown && !self->is_moving && self->slots->len > 0 && is_at_end (self))
    self->is_following = TRUE;
}

static void
revealed_cb (DwRowList *self, const DwTranscriptPosition *position)
{
  double page = get_page (self);
  double y = position->match < 0 ? PADDING : round (page / 3);

  /* A match that is already in plain view stays where it is. */
  for (guint i = 0; i < self->slots->len && position->match >= 0 && !self->is_moving; i++)
    {
      const Slot *slot = SLOT (self, i);
      double present = slot->y + round (position->fraction * slot->height) - get_top (self);

      if (slot->row->entry == dw_row_model_get_entry (self->model, position->event) &&
          slot->row->index == position->row && present > page * 0.1 && present < page * 0.8)
        y = present;
    }

  self->revealed = *position;
  move_to (self, *position, get_top (self) + y);
  dw_row_list_mark_slots (self);
}

static void
scroll_by (DwRowList *self, double distance)
{
  gtk_adjustment_set_value (ADJUSTMENT (self), get_top (self) + distance);
}

static gboolean
key_pressed_cb (DwRowList *self, guint key, guint code, GdkModifierType state)
{
  double page = gtk_adjustment_get_page_increment (ADJUSTMENT (self));
  gboolean is_plain = (state & (GDK_CONTROL_MASK | GDK_ALT_MASK | GDK_META_MASK)) == 0;

  if (is_plain && (key == GDK_KEY_Up || key == GDK_KEY_Down))
    scroll_by (self, key == GDK_KEY_Up ? -SCROLL_STEP : SCROLL_STEP);
  else if (is_plain && (key == GDK_KEY_Page_Up || key == GDK_KEY_Page_Down))
    scroll_by (self, key == GDK_KEY_Page_Up ? -page : page);
  else if (is_plain && key == GDK_KEY_space)
    scroll_by (self, state & GDK_SHIFT_MASK ? -page : page);
  else
    return GDK_EVENT_PROPAGATE;
  return GDK_EVENT_STOP;
}

static void
hold_action (GtkWidget *widget, const char *action, GVariant *argument)
{
  DW_ROW_LIST (widget)->is_following = FALSE;
}

/* Tab brings the row that it reaches onto the screen, which makes widgets for the rows after it. */
static gboolean
dw_row_list_focus (GtkWidget *widget, GtkDirectionType direction)
{
  DwRowList *self = DW_ROW_LIST (widget);
  gboolean is_inside = GTK_WIDGET_CLASS (dw_row_list_parent_class)->focus (widget, direction);

  for (guint i = 0; is_inside && i < self->slots->len; i++)
    if (SLOT (self, i)->widget == gtk_widget_get_focus_child (widget))
      gtk_adjustment_clamp_page (ADJUSTMENT (self), SLOT (self, i)->y - PADDING,
                                 get_end (SLOT (self, i)) + PADDING);
  return is_inside;
}

static void
set_adjustment (DwRowList *self, GtkOrientation orientation, GtkAdjustment *adjustment)
{
  GtkAdjustment **own = &self->adjustments[orientation];

  if (*own != NULL)
    g_signal_handlers_disconnect_by_func (*own, scrolled_cb, self);
  g_clear_object (own);
  *own =
      g_object_ref_sink (adjustment != NULL ? adjustment : gtk_adjustment_new (0, 0, 0, 0, 0, 0));
  if (orientation == GTK_ORIENTATION_VERTICAL)
    dw_ui_connect (*own, "value-changed", scrolled_cb, self);
}

static void
dw_row_list_set_property (GObject *object, guint id, const GValue *value, GParamSpec *pspec)
{
  if (id <= PROP_VADJUSTMENT)
    set_adjustment (DW_ROW_LIST (object), id - PROP_HADJUSTMENT, g_value_get_object (value));
  else
    DW_ROW_LIST (object)->policies[id - PROP_HSCROLL_POLICY] = g_value_get_enum (value);
}

static void
dw_row_list_get_property (GObject *object, guint id, GValue *value, GParamSpec *pspec)
{
  if (id <= PROP_VADJUSTMENT)
    g_value_set_object (value, DW_ROW_LIST (object)->adjustments[id - PROP_HADJUSTMENT]);
  else
    g_value_set_enum (value, DW_ROW_LIST (object)->policies[id - PROP_HSCROLL_POLICY]);
}

static void
dw_row_list_dispose (GObject *object)
{
  dw_row_list_set_model (DW_ROW_LIST (object), NULL);
  dw_row_list_selection_dispose (DW_ROW_LIST (object));
  G_OBJECT_CLASS (dw_row_list_parent_class)->dispose (object);
}

static void
dw_row_list_finalize (GObject *object)
{
  DwRowList *self = DW_ROW_LIST (object);

  g_clear_object (&self->adjustments[GTK_ORIENTATION_HORIZONTAL]);
  g_clear_object (&self->adjustments[GTK_ORIENTATION_VERTICAL]);
  g_clear_pointer (&self->query, dw_query_unref);
  g_array_unref (self->slots);
  G_OBJECT_CLASS (dw_row_list_parent_class)->finalize (object);
}

static void
dw_row_list_class_init (DwRowListClass *klass)
{
  GObjectClass *object_class = G_OBJECT_CLASS (klass);
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS (klass);

  object_class->set_property = dw_row_list_set_property;
  object_class->get_property = dw_row_list_get_property;
  object_class->dispose = dw_row_list_dispose;
  object_class->finalize = dw_row_list_finalize;
  widget_class->size_allocate = dw_row_list_size_allocate;
  widget_class->focus = dw_row_list_focus;

  g_object_class_override_property (object_class, PROP_HADJUSTMENT, "hadjustment");
  g_object_class_override_property (object_class, PROP_VADJUSTMENT, "vadjustment");
  g_object_class_override_property (object_class, PROP_HSCROLL_POLICY, "hscroll-policy");
  g_object_class_override_property (object_class, PROP_VSCROLL_POLICY, "vscroll-policy");
  g_signal_new ("adapted", DW_TYPE_ROW_LIST, G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL, G_TYPE_NONE,
                0);
  gtk_widget_class_install_action (widget_class, "transcript.hold", NULL, hold_action);
  dw_row_list_selection_class_init (widget_class);
  gtk_widget_class_set_css_name (widget_class, "transcript");
  gtk_widget_class_set_accessible_role (widget_class, GTK_ACCESSIBLE_ROLE_DOCUMENT);
}

static void
dw_row_list_init (DwRowList *self)
{
  GtkEventController *keys = gtk_event_controller_key_new ();

  self->slots = g_array_new (FALSE, FALSE, sizeof (Slot));
  gtk_widget_set_overflow (GTK_WIDGET (self), GTK_OVERFLOW_HIDDEN);
  gtk_widget_set_focusable (GTK_WIDGET (self), TRUE);

  g_signal_connect_swapped (keys, "key-pressed", G_CALLBACK (key_pressed_cb), self);
  gtk_widget_add_controller (GTK_WIDGET (self), keys);
  dw_row_list_selection_init (self);
  dw_ui_connect (adw_style_manager_get_default (), "notify::dark", rebuild_cb, self);
}

void
dw_row_list_set_model (DwRowList *self, DwRowModel *model)
{
  dw_row_list_drop_all (self);
  if (self->model != NULL)
    g_signal_handlers_disconnect_by_data (self->model, self);
  g_set_object (&self->model, model);
  self->revealed.event = DW_EVENT_NONE;
  dw_row_list_unselect (self);
  if (model == NULL)
    return;

  g_signal_connect_swapped (model, "opened", G_CALLBACK (opened_cb), self);
  g_signal_connect_swapped (model, "folds-changed", G_CALLBACK (dw_row_list_queue_fill), self);
  g_signal_connect_swapped (model, "folds-changed", G_CALLBACK (dw_row_list_check_selection), self);
  g_signal_connect_swapped (model, "loaded", G_CALLBACK (dw_row_list_queue_fill), self);
  g_signal_connect_swapped (model, "revealed", G_CALLBACK (revealed_cb), self);
  dw_row_list_go_to_start (self);
}

void
dw_row_list_go_to_start (DwRowList *self)
{
  move_to (self, (DwTranscriptPosition){ 0 }, get_top (self) + PADDING);
}

void
dw_row_list_go_to_end (DwRowList *self)
{
  self->is_following = self->is_moving = TRUE;
  dw_row_list_queue_fill (self);
}

DwViewpoint
dw_row_list_get_viewpoint (DwRowList *self)
{
  return (DwViewpoint){ self->anchor, self->anchor_y - get_top (self) };
}

void
dw_row_list_set_viewpoint (DwRowList *self, const DwViewpoint *viewpoint)
{
  move_to (self, viewpoint->position, get_top (self) + viewpoint->y);
}

void
dw_row_list_set_query (DwRowList *self, DwQuery *query)
{
  g_autoptr (DwQuery) previous = self->query;

  self->query = query != NULL ? dw_query_ref (query) : NULL;
  if (query != previous && self->revealed.match >= 0)
    self->revealed.event = DW_EVENT_NONE;
  dw_row_list_mark_slots (self);
}

DwEventId
dw_row_list_get_current (DwRowList *self)
{
  for (guint i = 0; i < self->slots->len && !self->is_moving; i++)
    if (get_event (SLOT (self, i)) == self->revealed.event &&
        get_end (SLOT (self, i)) > get_top (self) &&
        SLOT (self, i)->y < get_top (self) + get_page (self))
      return self->revealed.event;
  return self->anchor.event;
}

gboolean
dw_row_list_is_narrow (DwRowList *self)
{
  return self->is_narrow;
}

gboolean
dw_row_list_is_far_from_end (DwRowList *self)
{
  return self->is_far_from_end;
}

gboolean
dw_row_list_is_settled (DwRowList *self)
{
  if (self->model == NULL || dw_row_model_get_fold_state (self->model)->outline->len == 0)
    return TRUE;
  if (self->is_moving || dw_row_model_is_revealing (self->model) ||
      !dw_row_list_covers_screen (self))
    return FALSE;

  for (guint i = 0; i < self->slots->len; i++)
    if (!dw_row_model_is_current (self->model, SLOT (self, i)->row->entry))
      return FALSE;
  return TRUE;
}
