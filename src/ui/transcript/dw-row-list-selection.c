/* Selecting text with the pointer and the keyboard, and the context menu. */
#include "transcript/dw-row-list-private.h"

#include "common/dw-widget-util.h"
#include "transcript/dw-row-widget.h"
#include "transcript/dw-selection-copy.h"

#include <glib/gi18n.h>

/* A drag beyond the edge scrolls by this share of its distance from it, in each frame. */
#define SCROLL_SHARE 0.3

/* A change to these moves no text to another row. */
#define HARMLESS (DW_DISPLAY_ENDS_YOURS | DW_DISPLAY_RUNNING)

static DwEventDisplay
get_display (DwRowList *self, const DwTextPoint *point)
{
  return dw_fold_state_get_display (dw_row_model_get_fold_state (self->model), point->event) &
         ~HARMLESS;
}

static void
set_selection (DwRowList *self, DwTextPoint anchor, DwTextPoint cursor)
{
  gboolean has_text;

  self->selection = (DwSelection){ anchor, cursor };
  has_text = !dw_selection_is_empty (&self->selection);
  self->has_cursor = anchor.event != DW_EVENT_NONE;
  if (self->has_cursor)
    {
      self->anchor_display = get_display (self, &anchor);
      self->cursor_display = get_display (self, &cursor);
    }
  gtk_widget_action_set_enabled (GTK_WIDGET (self), "clipboard.copy", has_text);
  gtk_widget_action_set_enabled (GTK_WIDGET (self), "clipboard.copy-plain", has_text);
  gtk_widget_action_set_enabled (GTK_WIDGET (self), "selection.clear", has_text);
  dw_row_list_mark_slots (self);
}

void
dw_row_list_unselect (DwRowList *self)
{
  set_selection (self, (DwTextPoint){ DW_EVENT_NONE }, (DwTextPoint){ DW_EVENT_NONE });
}

void
dw_row_list_check_selection (DwRowList *self)
{
  if (self->has_cursor && (self->anchor_display != get_display (self, &self->selection.anchor) ||
                           self->cursor_display != get_display (self, &self->selection.cursor)))
    dw_row_list_unselect (self);
}

static void
copy (DwRowList *self, DwCopyKind kind)
{
  if (!dw_selection_is_empty (&self->selection))
    dw_selection_copy (&self->selection, self->model, kind, GTK_WIDGET (self),
                       dw_cancellable_renew (&self->copying[kind == DW_COPY_PRIMARY]));
}

static DwTextPoint
get_point (const DwRow *row, gsize offset)
{
  return (DwTextPoint){ row->entry->spec.event, row->index, offset };
}

/* The slot at @y from the top of the screen, or the nearest. There must be one. */
static const Slot *
find_slot (DwRowList *self, double y)
{
  guint i = 0;

  while (i + 1 < self->slots->len && get_end (SLOT (self, i)) <= get_top (self) + y)
    i++;
  return SLOT (self, i);
}

static gboolean
has_rows (DwRowList *self)
{
  return self->slots->len > 0 && !self->is_moving;
}

static DwTextPoint
locate (DwRowList *self, double x, double y)
{
  const Slot *slot = find_slot (self, y);

  return get_point (slot->row, dw_row_widget_locate (slot->widget, GTK_WIDGET (self), x, y));
}

static void
follow_pointer (DwRowList *self)
{
  double x;
  double y;
  DwTextPoint cursor;

  if (!has_rows (self) || !self->has_cursor || !gtk_gesture_get_point (self->drag, NULL, &x, &y))
    return;
  cursor = locate (self, x, CLAMP (y, 0, get_page (self)));
  if (dw_text_point_compare (&cursor, &self->selection.cursor) != 0)
    set_selection (self, self->selection.anchor, cursor);
}

/* The text also moves under a pointer that rests. */
static gboolean
drag_tick_cb (GtkWidget *widget, GdkFrameClock *clock, gpointer data)
{
  DwRowList *self = DW_ROW_LIST (widget);
  double y;

  follow_pointer (self);
  if (gtk_gesture_get_point (self->drag, NULL, NULL, &y))
    gtk_adjustment_set_value (ADJUSTMENT (self),
                              get_top (self) + (y - CLAMP (y, 0, get_page (self))) * SCROLL_SHARE);
  return G_SOURCE_CONTINUE;
}

static void
drag_update_cb (DwRowList *self, double dx, double dy)
{
  if (self->drag_tick_id == 0 &&
      gtk_drag_check_threshold (GTK_WIDGET (self), 0, 0, (int) (2 * dx), (int) (2 * dy)))
    self->drag_tick_id = gtk_widget_add_tick_callback (GTK_WIDGET (self), drag_tick_cb, NULL, NULL);
  if (self->drag_tick_id != 0)
    follow_pointer (self);
}

static void
drag_end_cb (DwRowList *self)
{
  if (self->drag_tick_id != 0)
    gtk_widget_remove_tick_callback (GTK_WIDGET (self), self->drag_tick_id);
  self->drag_tick_id = 0;
  copy (self, DW_COPY_PRIMARY);
}

static void
show_menu (DwRowList *self, const Slot *slot, double x, double y)
{
  g_autoptr (GMenu) menu = g_menu_new ();
  g_autoptr (GMenu) text = g_menu_new ();
  g_autoptr (GMenu) event = g_menu_new ();

  g_menu_append (text, _ ("_Copy"), "clipboard.copy");
  g_menu_append (text, _ ("Copy as _Plain Text"), "clipboard.copy-plain");
  g_menu_append (text, _ ("Select _All"), "selection.select-all");
  if (slot->row->type == DW_ROW_CODE || slot->row->type == DW_ROW_DIFF)
    g_menu_append (event, _ ("Copy _Block"), "transcript.row::row.copy-block");
  if (slot->row->field == DW_FIELD_TEXT)
    g_menu_append (event, _ ("Copy _Message"), "transcript.row::row.copy");
  g_menu_append (event, _ ("Show _Raw Record"), "transcript.row::row.show-record");
  g_menu_append_section (menu, NULL, G_MENU_MODEL (text));
  g_menu_append_section (menu, NULL, G_MENU_MODEL (event));

  if (self->menu == NULL)
    {
      self->menu = gtk_popover_menu_new_from_model (NULL);
      g_object_set (self->menu, "has-arrow", FALSE, "halign", GTK_ALIGN_START, NULL);
      gtk_widget_set_parent (self->menu, GTK_WIDGET (self));
    }
  self->menu_point = get_point (slot->row, 0);
  gtk_popover_menu_set_menu_model (GTK_POPOVER_MENU (self->menu), G_MENU_MODEL (menu));
  gtk_popover_set_pointing_to (GTK_POPOVER (self->menu), &(GdkRectangle){ (int) x, (int) y, 1, 1 });
  gtk_popover_popup (GTK_POPOVER (self->menu));
}

/* A label tells that the pointer is on one of its links only by the cursor that it shows. */
static gboolean
is_pointing_at_link (GtkWidget *widget)
{
  GdkCursor *cursor = gtk_widget_get_cursor (widget);

  return GTK_IS_LABEL (widget) && cursor != NULL &&
         g_strcmp0 (gdk_cursor_get_name (cursor), "pointer") == 0;
}

/* Links keep their clicks, and buttons those of the main button. */
static gboolean
is_on_control (DwRowList *self, double x, double y, gboolean wants_menu)
{
  GtkWidget *widget = gtk_widget_pick (GTK_WIDGET (self), x, y, GTK_PICK_DEFAULT);

  return widget != NULL &&
         (is_pointing_at_link (widget) ||
          (!wants_menu && gtk_widget_get_ancestor (widget, GTK_TYPE_BUTTON) != NULL));
}

static void
select_at (DwRowList *self, int n_presses, gboolean extends, double x, double y)
{
  const DwRow *row = find_slot (self, y)->row;
  DwTextPoint point = locate (self, x, y);
  gsize start = point.offset;
  gsize end = point.offset;

  if (n_presses > 1)
    dw_text_unit_find (row->text, point.offset, n_presses == 2 ? DW_UNIT_WORD : DW_UNIT_LINE,
                       &start, &end);
  set_selection (self,
                 extends && self->has_cursor ? self->selection.anchor : get_point (row, start),
                 get_point (row, end));
}

/* A finger that drags scrolls, so it selects only with two or three taps. */
static void
pressed_cb (DwRowList *self, int n_presses, double x, double y, GtkGesture *click)
{
  GdkEvent *event = gtk_event_controller_get_current_event (GTK_EVENT_CONTROLLER (click));
  gboolean wants_menu = gdk_event_triggers_context_menu (event);
  gboolean is_touch = gdk_event_get_event_type (event) == GDK_TOUCH_BEGIN;

  if (!has_rows (self) ||
      gdk_event_get_surface (event) !=
          gtk_native_get_surface (gtk_widget_get_native (GTK_WIDGET (self))) ||
      is_on_control (self, x, y, wants_menu) ||
      (!wants_menu &&
       gtk_gesture_single_get_current_button (GTK_GESTURE_SINGLE (click)) != GDK_BUTTON_PRIMARY))
    {
      gtk_gesture_set_state (click, GTK_EVENT_SEQUENCE_DENIED);
      return;
    }

  if (!is_touch)
    gtk_gesture_set_state (click, GTK_EVENT_SEQUENCE_CLAIMED);
  gtk_widget_grab_focus (GTK_WIDGET (self));
  if (wants_menu)
    {
      show_menu (self, find_slot (self, y), x, y);
      gtk_event_controller_reset (GTK_EVENT_CONTROLLER (click));
    }
  else
    select_at (self, n_presses, (gdk_event_get_modifier_state (event) & GDK_SHIFT_MASK) != 0, x, y);
}

static void
long_pressed_cb (DwRowList *self, double x, double y, GtkGesture *press)
{
  if (!has_rows (self))
    return;
  gtk_gesture_set_state (press, GTK_EVENT_SEQUENCE_CLAIMED);
  show_menu (self, find_slot (self, y), x, y);
}

/* NULL if that row has no widget. */
static const Slot *
get_slot (DwRowList *self, const DwTextPoint *point)
{
  for (guint i = 0; i < self->slots->len; i++)
    if (get_event (SLOT (self, i)) == point->event && SLOT (self, i)->row->index == point->row)
      return SLOT (self, i);
  return NULL;
}

static void
row_action (GtkWidget *widget, const char *name, GVariant *action)
{
  const Slot *slot = get_slot (DW_ROW_LIST (widget), &DW_ROW_LIST (widget)->menu_point);

  if (slot != NULL)
    gtk_widget_activate_action (slot->widget, g_variant_get_string (action, NULL), NULL);
}

/* For the row with the focus, else for that with the cursor, else for the one at the top. */
static void
menu_action (GtkWidget *widget, const char *name, GVariant *parameter)
{
  DwRowList *self = DW_ROW_LIST (widget);
  const Slot *slot = get_slot (self, &self->selection.cursor);

  if (!has_rows (self))
    return;
  for (guint i = 0; i < self->slots->len; i++)
    if (SLOT (self, i)->widget == gtk_widget_get_focus_child (widget))
      slot = SLOT (self, i);
  if (slot == NULL)
    slot = find_slot (self, PADDING);
  show_menu (self, slot, gtk_widget_get_width (widget) / 3.0,
             CLAMP (get_end (slot) - get_top (self), 0, get_page (self) - 1));
}

static void
show_cursor (DwRowList *self, const DwRow *row)
{
  const Slot *slot = get_slot (self, &self->selection.cursor);
  double fraction = (double) self->selection.cursor.offset / (double) MAX (strlen (row->text), 1);

  if (slot != NULL)
    gtk_adjustment_clamp_page (ADJUSTMENT (self), slot->y + fraction * slot->height - SCROLL_STEP,
                               slot->y + fraction * slot->height + SCROLL_STEP);
  else
    dw_row_list_set_viewpoint (self,
                               &(DwViewpoint){ { row->entry->spec.event, row->index, -1, fraction },
                                               get_page (self) / 2.0 });
}

/* With no cursor yet, the selection begins with the first row on the screen. */
static void
extend_action (GtkWidget *widget, const char *name, GVariant *parameter)
{
  DwRowList *self = DW_ROW_LIST (widget);
  const DwEntry *entry;
  const DwRow *row;
  const DwRow *next;
  guint unit;
  int direction;
  gsize offset;

  g_variant_get (parameter, "(ui)", &unit, &direction);
  if (!has_rows (self))
    return;
  entry = dw_row_model_get_entry (self->model, self->selection.cursor.event);
  if (entry == NULL)
    {
      DwTextPoint top = get_point (find_slot (self, PADDING)->row, 0);

      entry = find_slot (self, PADDING)->row->entry;
      set_selection (self, self->has_cursor ? self->selection.anchor : top, top);
    }

  row = entry->rows->pdata[MIN (self->selection.cursor.row, entry->rows->len - 1)];
  offset = MIN (self->selection.cursor.offset, strlen (row->text));
  while (offset == (direction > 0 ? strlen (row->text) : 0) &&
         (next = dw_row_list_get_neighbour (self, row, direction)) != NULL)
    {
      row = next;
      offset = direction > 0 ? 0 : strlen (row->text);
    }
  set_selection (self, self->selection.anchor,
                 get_point (row, dw_text_unit_step (row->text, offset, unit, direction)));
  show_cursor (self, row);
}

static void
select_all_action (GtkWidget *widget, const char *name, GVariant *parameter)
{
  DwRowList *self = DW_ROW_LIST (widget);

  if (has_rows (self))
    set_selection (
        self, (DwTextPoint){ 0 },
        (DwTextPoint){ dw_row_model_get_fold_state (self->model)->outline->len - 1, G_MAXUINT });
}

static void
clear_action (GtkWidget *widget, const char *name, GVariant *parameter)
{
  dw_row_list_unselect (DW_ROW_LIST (widget));
}

static void
copy_action (GtkWidget *widget, const char *name, GVariant *parameter)
{
  copy (DW_ROW_LIST (widget),
        g_str_equal (name, "clipboard.copy") ? DW_COPY_MARKDOWN : DW_COPY_PLAIN);
}

void
dw_row_list_selection_class_init (GtkWidgetClass *widget_class)
{
  gtk_widget_class_install_action (widget_class, "clipboard.copy", NULL, copy_action);
  gtk_widget_class_install_action (widget_class, "clipboard.copy-plain", NULL, copy_action);
  gtk_widget_class_install_action (widget_class, "selection.clear", NULL, clear_action);
  gtk_widget_class_install_action (widget_class, "selection.extend", "(ui)", extend_action);
  gtk_widget_class_install_action (widget_class, "selection.select-all", NULL, select_all_action);
  gtk_widget_class_install_action (widget_class, "transcript.menu", NULL, menu_action);
  gtk_widget_class_install_action (widget_class, "transcript.row", "s", row_action);
}

/* They come before those of a label with links, which has keys of its own for the same things. */
static GtkEventController *
new_shortcuts (void)
{
  static const struct
  {
    const char *keys;
    const char *action;
    DwTextUnit unit;
    int direction;
  } shortcuts[] = {
    { DW_PRIMARY "c", "clipboard.copy" },
    { DW_PRIMARY "<Shift>c", "clipboard.copy-plain" },
    { DW_PRIMARY "a", "selection.select-all" },
    { "Escape", "selection.clear" },
    { "Menu|<Shift>F10", "transcript.menu" },
    { "<Shift>Left", "selection.extend", DW_UNIT_CHARACTER, -1 },
    { "<Shift>Right", "selection.extend", DW_UNIT_CHARACTER, 1 },
    { "<Control><Shift>Left", "selection.extend", DW_UNIT_WORD, -1 },
    { "<Control><Shift>Right", "selection.extend", DW_UNIT_WORD, 1 },
    { "<Shift>Up", "selection.extend", DW_UNIT_LINE, -1 },
    { "<Shift>Down", "selection.extend", DW_UNIT_LINE, 1 },
  };
  GtkEventController *controller = gtk_shortcut_controller_new ();

  gtk_event_controller_set_propagation_phase (controller, GTK_PHASE_CAPTURE);
  for (guint i = 0; i < G_N_ELEMENTS (shortcuts); i++)
    gtk_shortcut_controller_add_shortcut (
        GTK_SHORTCUT_CONTROLLER (controller),
        gtk_shortcut_new_with_arguments (gtk_shortcut_trigger_parse_string (shortcuts[i].keys),
                                         gtk_named_action_new (shortcuts[i].action),
                                         shortcuts[i].direction != 0 ? "(ui)" : NULL,
                                         shortcuts[i].unit, shortcuts[i].direction));
  return controller;
}

static GtkGesture *
add_gesture (DwRowList *self, GType type, guint button)
{
  GtkEventController *gesture =
      g_object_new (type, "button", button, "propagation-phase", GTK_PHASE_CAPTURE, NULL);

  gtk_widget_add_controller (GTK_WIDGET (self), gesture);
  return GTK_GESTURE (gesture);
}

static void
drag_begin_cb (DwRowList *self)
{
  if (gtk_gesture_single_get_current_sequence (GTK_GESTURE_SINGLE (self->drag)) != NULL)
    gtk_gesture_set_state (self->drag, GTK_EVENT_SEQUENCE_DENIED);
}

void
dw_row_list_selection_init (DwRowList *self)
{
  GtkGesture *press = add_gesture (self, GTK_TYPE_GESTURE_LONG_PRESS, GDK_BUTTON_PRIMARY);
  GtkGesture *click;

  /* The gesture that is added last sees an event first. */
  self->drag = add_gesture (self, GTK_TYPE_GESTURE_DRAG, GDK_BUTTON_PRIMARY);
  click = add_gesture (self, GTK_TYPE_GESTURE_CLICK, 0);
  gtk_gesture_group (self->drag, click);
  gtk_gesture_single_set_touch_only (GTK_GESTURE_SINGLE (press), TRUE);

  g_signal_connect_swapped (press, "pressed", G_CALLBACK (long_pressed_cb), self);
  g_signal_connect_swapped (click, "pressed", G_CALLBACK (pressed_cb), self);
  g_signal_connect_swapped (self->drag, "drag-begin", G_CALLBACK (drag_begin_cb), self);
  g_signal_connect_swapped (self->drag, "drag-update", G_CALLBACK (drag_update_cb), self);
  g_signal_connect_swapped (self->drag, "drag-end", G_CALLBACK (drag_end_cb), self);
  gtk_widget_add_controller (GTK_WIDGET (self), new_shortcuts ());
  dw_row_list_unselect (self);
}

void
dw_row_list_selection_dispose (DwRowList *self)
{
  g_clear_pointer (&self->menu, gtk_widget_unparent);
  for (guint i = 0; i < G_N_ELEMENTS (self->copying); i++)
    dw_cancellable_clear (&self->copying[i]);
}
