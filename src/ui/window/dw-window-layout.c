/* Which panes show at which width, and saving their sizes in window.ini. */
#include "window/dw-window-private.h"

#define G_SETTINGS_ENABLE_BACKEND
#include <gio/gsettingsbackend.h>

#define MIN_WIDTH 350 /* 360 with the frame that a window has without a compositor. */
#define TWO_PANES_WIDTH 700
#define THREE_PANES_WIDTH 1080
#define MIN_SIDEBAR_WIDTH 290
#define COMPILED "gschemas.compiled"

GtkWidget *
dw_window_get_pane (DwWindow *self, DwPane pane)
{
  if (pane == DW_PANE_LIST)
    return GTK_WIDGET (self->list);
  return pane == DW_PANE_SESSION ? GTK_WIDGET (self->middle) : GTK_WIDGET (self->sidebar);
}

static void
note_sidebar_width (DwWindow *self)
{
  int width = gtk_widget_get_width (GTK_WIDGET (self->sidebar));

  if (width > 0 && gtk_widget_get_mapped (GTK_WIDGET (self->middle)) &&
      gtk_widget_get_mapped (GTK_WIDGET (self->sidebar)))
    self->sidebar_width = width;
}

/* A paned counts its position from the start, but the sidebar lies at the end. So the sidebar asks
 * for its width instead, until the user drags the divider. */
static void
position_set_cb (DwWindow *self)
{
  gboolean is_dragged;
  int width = MIN (self->sidebar_width, self->width / 3);

  g_object_get (self->inner, "position-set", &is_dragged, NULL);
  gtk_widget_set_size_request (GTK_WIDGET (self->sidebar),
                               is_dragged ? MIN_SIDEBAR_WIDTH : MAX (width, MIN_SIDEBAR_WIDTH), -1);
}

static void
release_divider (DwWindow *self)
{
  gboolean is_dragged;

  g_object_get (self->inner, "position-set", &is_dragged, NULL);
  if (is_dragged)
    note_sidebar_width (self);
  gtk_paned_set_position (self->inner, -1);
  position_set_cb (self);
}

/* GTK 4.8 leaks a pane if two around the focus are hidden in one frame. */
static void
show_pane (DwWindow *self, GtkWidget *pane, gboolean is_shown)
{
  GtkWidget *focus = gtk_window_get_focus (GTK_WINDOW (self));

  if (!is_shown && focus != NULL && gtk_widget_is_ancestor (focus, pane))
    gtk_window_set_focus (GTK_WINDOW (self), NULL);
  gtk_widget_set_visible (pane, is_shown);
}

static void
place_search (DwWindow *self, gboolean is_below, gboolean is_shown)
{
  AdwBin *place = is_below ? self->search_below : self->search_in_header;
  AdwBin *other = is_below ? self->search_in_header : self->search_below;
  GtkWidget *focus = gtk_window_get_focus (GTK_WINDOW (self));
  gboolean moves_focus = adw_bin_get_child (other) != NULL && focus != NULL &&
                         gtk_widget_is_ancestor (focus, self->search_box);

  show_pane (self, GTK_WIDGET (other), FALSE);
  adw_bin_set_child (other, NULL);
  adw_bin_set_child (place, self->search_box);
  show_pane (self, GTK_WIDGET (place), is_shown);
  if (moves_focus && is_shown)
    gtk_widget_grab_focus (self->search_entry);
}

gboolean
dw_window_covers_list (DwWindow *self)
{
  return self->n_fitting == 1 && (self->opened_sidebar || (self->is_reading && !self->is_empty));
}

static void
update_header (DwWindow *self, gboolean is_on_sessions, gboolean shows_sidebar)
{
  gboolean is_narrow = self->n_fitting == 1;
  gboolean has_back = is_on_sessions && dw_window_covers_list (self);
  gboolean switches_above = self->n_fitting == DW_N_PANES;
  gboolean shows_history = !is_narrow && !self->is_empty;

  gtk_widget_set_visible (self->back_button, has_back || shows_history);
  gtk_widget_set_visible (self->forward_button, shows_history);
  gtk_widget_action_set_enabled (
      GTK_WIDGET (self), "win.back",
      has_back || (is_on_sessions && !is_narrow && dw_window_history_can_go (self, -1)));
  gtk_widget_action_set_enabled (GTK_WIDGET (self), "win.forward",
                                 is_on_sessions && dw_window_history_can_go (self, 1));
  place_search (self, is_narrow, !self->is_empty && !has_back && (is_on_sessions || !is_narrow));
  gtk_widget_set_visible (self->demo_badge,
                          !is_narrow && dw_job_runner_get_context (self->runner)->config->is_demo);
  gtk_stack_set_visible_child_name (self->titles, switches_above ? "switcher" : "title");
  gtk_widget_set_visible (GTK_WIDGET (self->titles), is_narrow || switches_above);
  adw_view_switcher_bar_set_reveal (self->switcher_bar, !switches_above && !has_back);
  gtk_toggle_button_set_active (self->sidebar_button, is_on_sessions && shows_sidebar);
}

void
dw_window_layout_update (DwWindow *self)
{
  gboolean is_on_sessions =
      adw_view_stack_get_visible_child (self->pages) == GTK_WIDGET (self->outer);
  gboolean sidebar = self->n_fitting == DW_N_PANES ? self->wants_sidebar : self->opened_sidebar;
  guint room = self->n_fitting - sidebar;
  gboolean list =
      !self->is_empty && (room > 1 || (self->n_fitting == 1 && room == 1 && !self->is_reading));
  gboolean middle = room > (list ? 1 : 0);

  if (sidebar != gtk_widget_get_visible (GTK_WIDGET (self->sidebar)))
    release_divider (self);
  show_pane (self, GTK_WIDGET (self->list), list);
  show_pane (self, GTK_WIDGET (self->inner), middle || sidebar);
  show_pane (self, GTK_WIDGET (self->middle), middle);
  show_pane (self, GTK_WIDGET (self->sidebar), sidebar);
  gtk_stack_set_visible_child (self->middle,
                               self->is_empty ? self->welcome : GTK_WIDGET (self->view));
  g_object_set (self->compatibility, "narrow", self->n_fitting == 1, NULL);
  update_header (self, is_on_sessions, sidebar);
}

void
dw_window_reveal_pane (DwWindow *self, DwPane pane)
{
  if (pane == DW_PANE_SIDEBAR && self->n_fitting == DW_N_PANES)
    self->wants_sidebar = TRUE;
  else if (pane == DW_PANE_SIDEBAR)
    self->opened_sidebar = TRUE;
  else
    {
      self->is_reading = pane == DW_PANE_SESSION;
      self->opened_sidebar = self->opened_sidebar && self->is_reading && self->n_fitting > 1;
    }
  adw_view_stack_set_visible_child (self->pages, GTK_WIDGET (self->outer));
  dw_window_layout_update (self);
}

void
dw_window_hide_sidebar (DwWindow *self)
{
  if (self->n_fitting == DW_N_PANES)
    self->wants_sidebar = FALSE;
  self->opened_sidebar = FALSE;
  dw_window_layout_update (self);
}

static guint
count_fitting (int width)
{
  return 1 + (width >= TWO_PANES_WIDTH) + (width >= THREE_PANES_WIDTH);
}

static gboolean
refit_cb (gpointer data)
{
  DwWindow *self = data;

  self->layout_source = 0;
  self->n_fitting = count_fitting (self->width);
  self->opened_sidebar = FALSE;
  gtk_paned_set_position (self->outer, self->list_width);
  release_divider (self);
  dw_window_layout_update (self);
  return G_SOURCE_REMOVE;
}

/* The frame asks for the width of one pane whatever it shows, so that tiling can make the window
 * narrow in one step. Its child is cut off for the one frame that it takes to adapt. */
static void
frame_measure (GtkWidget *frame, GtkOrientation orientation, int for_size, int *minimum,
               int *natural, int *minimum_baseline, int *natural_baseline)
{
  gtk_widget_measure (gtk_widget_get_first_child (frame), orientation, -1, minimum, natural, NULL,
                      NULL);
  if (orientation == GTK_ORIENTATION_HORIZONTAL)
    *minimum = *natural = MIN_WIDTH;
}

static void
frame_allocate (GtkWidget *frame, int width, int height, int baseline)
{
  DwWindow *self = DW_WINDOW (gtk_widget_get_root (frame));
  GtkWidget *child = gtk_widget_get_first_child (frame);
  int min_width;
  int min_height;

  /* The list is squeezed for that frame, which must not be remembered. */
  if (self->n_fitting > 1 && self->layout_source == 0 && count_fitting (width) != self->n_fitting)
    self->list_width = gtk_paned_get_position (self->outer);

  gtk_widget_measure (child, GTK_ORIENTATION_HORIZONTAL, -1, &min_width, NULL, NULL, NULL);
  min_width = MAX (width, min_width);
  gtk_widget_measure (child, GTK_ORIENTATION_VERTICAL, min_width, &min_height, NULL, NULL, NULL);
  gtk_widget_allocate (child, min_width, MAX (height, min_height), baseline, NULL);

  self->width = width;
  if (count_fitting (width) != self->n_fitting && self->layout_source == 0)
    self->layout_source = g_idle_add_full (G_PRIORITY_HIGH_IDLE, refit_cb, self, NULL);
}

static GSettingsSchema *
find_schema (void)
{
  GSettingsSchemaSource *system = g_settings_schema_source_get_default ();
  g_autofree char *built = dw_install_find_program ("data/" COMPILED);
  g_autofree char *installed = dw_install_find_data ("glib-2.0/schemas/" COMPILED);
  g_autoptr (GSettingsSchemaSource) own = NULL;

  if (built != NULL || installed != NULL)
    {
      g_autofree char *folder = g_path_get_dirname (built != NULL ? built : installed);

      own = g_settings_schema_source_new_from_directory (folder, system, FALSE, NULL);
    }
  if (own == NULL && system == NULL)
    return NULL;
  return g_settings_schema_source_lookup (own != NULL ? own : system, DW_APP_ID, TRUE);
}

GSettings *
dw_window_state_open (const DwConfig *config)
{
  g_autoptr (GSettingsSchema) schema = find_schema ();
  g_autofree char *path = g_build_filename (config->state_folder, "window.ini", NULL);
  g_autoptr (GSettingsBackend) backend = NULL;

  if (schema == NULL)
    return NULL;
  backend = dw_files_make_private_folder (config->state_folder, NULL)
                ? g_keyfile_settings_backend_new (path, "/dev/driftwood/Driftwood/", "window")
                : g_memory_settings_backend_new ();
  return g_settings_new_full (schema, backend, NULL);
}

static void
restore (DwWindow *self, GSettings *state)
{
  gtk_window_set_default_size (GTK_WINDOW (self), g_settings_get_int (state, "width"),
                               g_settings_get_int (state, "height"));
  if (g_settings_get_boolean (state, "maximized"))
    gtk_window_maximize (GTK_WINDOW (self));
  gtk_paned_set_position (self->outer, g_settings_get_int (state, "list-width"));
  self->sidebar_width = g_settings_get_int (state, "sidebar-width");
  self->wants_sidebar = g_settings_get_boolean (state, "show-sidebar");
  g_object_set (self->view, "wants-overview", g_settings_get_boolean (state, "show-overview"),
                NULL);
}

void
dw_window_layout_save (DwWindow *self)
{
  gboolean wants_overview;
  int width;
  int height;

  if (self->state == NULL)
    return;
  release_divider (self);
  gtk_window_get_default_size (GTK_WINDOW (self), &width, &height);

  g_settings_delay (self->state);
  g_settings_set_int (self->state, "width", CLAMP (width, MIN_WIDTH, G_MAXINT16));
  g_settings_set_int (self->state, "height", CLAMP (height, 200, G_MAXINT16));
  g_settings_set_boolean (self->state, "maximized", gtk_window_is_maximized (GTK_WINDOW (self)));
  if (self->n_fitting > 1)
    g_settings_set_int (self->state, "list-width", gtk_paned_get_position (self->outer));
  g_settings_set_int (self->state, "sidebar-width", self->sidebar_width);
  g_settings_set_boolean (self->state, "show-sidebar", self->wants_sidebar);
  g_settings_set_int (self->state, "zoom", self->zoom);
  g_object_get (self->view, "wants-overview", &wants_overview, NULL);
  g_settings_set_boolean (self->state, "show-overview", wants_overview);
  g_settings_apply (self->state);
}

void
dw_window_layout_init (DwWindow *self)
{
  self->wants_sidebar = TRUE;
  if (self->state != NULL)
    restore (self, self->state);
  gtk_window_get_default_size (GTK_WINDOW (self), &self->width, &(int){ 0 });
  self->n_fitting = count_fitting (self->width);
  self->list_width = gtk_paned_get_position (self->outer);

  gtk_widget_set_layout_manager (self->frame,
                                 gtk_custom_layout_new (NULL, frame_measure, frame_allocate));
  dw_ui_connect (self->inner, "notify::position-set", position_set_cb, self);
  dw_ui_connect (self->pages, "notify::visible-child", dw_window_layout_update, self);
  position_set_cb (self);
  dw_window_layout_update (self);
}
