/* Finding widgets as a person would, and using them. */
#include "ui/support/dw-ui-test.h"

typedef gboolean (*MatchFunc) (GtkWidget *widget, gconstpointer data);

static GtkWidget *
find_below (GtkWidget *widget, MatchFunc match, gconstpointer data)
{
  if (!gtk_widget_get_mapped (widget))
    return NULL;
  if (match (widget, data))
    return widget;

  for (GtkWidget *child = gtk_widget_get_first_child (widget); child != NULL;
       child = gtk_widget_get_next_sibling (child))
    {
      GtkWidget *found = find_below (child, match, data);

      if (found != NULL)
        return found;
    }
  return NULL;
}

/* The newest window comes first, as it lies on top. */
static GtkWidget *
find (gpointer root, MatchFunc match, gconstpointer data)
{
  GListModel *windows = gtk_window_get_toplevels ();
  GtkWidget *found = NULL;

  if (root != NULL)
    return find_below (root, match, data);

  for (guint i = g_list_model_get_n_items (windows); i > 0 && found == NULL; i--)
    {
      g_autoptr (GtkWidget) window = g_list_model_get_item (windows, i - 1);

      found = find_below (window, match, data);
    }
  return found;
}

static char *
dup_own_text (GtkWidget *widget)
{
  if (GTK_IS_LABEL (widget))
    return g_strdup (gtk_label_get_text (GTK_LABEL (widget)));
  if (GTK_IS_INSCRIPTION (widget))
    return g_strdup (gtk_inscription_get_text (GTK_INSCRIPTION (widget)));
  if (GTK_IS_TEXT (widget))
    return g_strdup (gtk_editable_get_text (GTK_EDITABLE (widget)));
  if (GTK_IS_TEXT_VIEW (widget))
    {
      char *text;

      g_object_get (gtk_text_view_get_buffer (GTK_TEXT_VIEW (widget)), "text", &text, NULL);
      return text;
    }
  return NULL;
}

static gboolean
has_accessible_name (GtkWidget *widget, const char *name)
{
  g_autofree char *other = NULL;

  if (!gtk_test_accessible_has_property (GTK_ACCESSIBLE (widget), GTK_ACCESSIBLE_PROPERTY_LABEL))
    return FALSE;
  other = gtk_test_accessible_check_property (GTK_ACCESSIBLE (widget),
                                              GTK_ACCESSIBLE_PROPERTY_LABEL, name);
  return other == NULL;
}

static gboolean
has_name (GtkWidget *widget, gconstpointer name)
{
  g_autofree char *text = GTK_IS_TEXT (widget) ? NULL : dup_own_text (widget);

  return g_strcmp0 (text, name) == 0 ||
         g_strcmp0 (gtk_widget_get_tooltip_text (widget), name) == 0 ||
         has_accessible_name (widget, name);
}

static gboolean
has_text (GtkWidget *widget, gconstpointer part)
{
  g_autofree char *text = dup_own_text (widget);

  return text != NULL && strstr (text, part) != NULL;
}

static gboolean
has_type (GtkWidget *widget, gconstpointer type)
{
  return G_TYPE_CHECK_INSTANCE_TYPE (widget, *(const GType *) type);
}

static gboolean
collect_text (GtkWidget *widget, gconstpointer all)
{
  g_autofree char *text = dup_own_text (widget);

  if (text != NULL && *text != '\0')
    g_string_append_printf ((GString *) all, "%s\n", text);
  return FALSE;
}

GtkWidget *
dw_ui_test_find (gpointer root, const char *name)
{
  return find (root, has_name, name);
}

GtkWidget *
dw_ui_test_find_text (gpointer root, const char *text)
{
  return find (root, has_text, text);
}

GtkWidget *
dw_ui_test_find_type (gpointer root, GType type)
{
  return find (root, has_type, &type);
}

char *
dw_ui_test_dup_text (gpointer root)
{
  GString *all = g_string_new (NULL);

  find (root, collect_text, all);
  return g_string_free (all, FALSE);
}

static GtkWidget *
wait_for (gpointer root, MatchFunc match, const char *wanted)
{
  gint64 since = g_get_monotonic_time ();
  GtkWidget *found;

  while ((found = find (root, match, wanted)) == NULL)
    dw_ui_test_step (since, wanted);
  return found;
}

GtkWidget *
dw_ui_test_wait_for (gpointer root, const char *name)
{
  return wait_for (root, has_name, name);
}

GtkWidget *
dw_ui_test_wait_for_text (gpointer root, const char *text)
{
  return wait_for (root, has_text, text);
}

static gboolean
is_list_item (GtkWidget *widget)
{
  return GTK_IS_LIST_VIEW (gtk_widget_get_parent (widget));
}

static GtkWidget *
find_control_around (GtkWidget *widget)
{
  for (; widget != NULL; widget = gtk_widget_get_parent (widget))
    if (GTK_IS_BUTTON (widget) || GTK_IS_MENU_BUTTON (widget) || GTK_IS_CHECK_BUTTON (widget) ||
        GTK_IS_SWITCH (widget) || GTK_IS_EXPANDER (widget) || GTK_IS_LIST_BOX_ROW (widget) ||
        GTK_IS_DROP_DOWN (widget) || is_list_item (widget) ||
        g_str_equal (G_OBJECT_TYPE_NAME (widget), "GtkModelButton"))
      break;
  return widget;
}

void
dw_ui_test_activate (GtkWidget *widget)
{
  g_autoptr (GtkWidget) control = find_control_around (widget);

  g_assert_nonnull (control);
  g_object_ref (control);
  g_assert_true (gtk_widget_is_sensitive (control));

  /* Activating a button would only click it after an animation. */
  if (GTK_IS_BUTTON (control))
    g_signal_emit_by_name (control, "clicked");
  else if (GTK_IS_MENU_BUTTON (control))
    gtk_menu_button_popup (GTK_MENU_BUTTON (control));
  else if (GTK_IS_SWITCH (control))
    gtk_switch_set_active (GTK_SWITCH (control), !gtk_switch_get_active (GTK_SWITCH (control)));
  else
    {
      if (is_list_item (control))
        gtk_widget_activate_action (control, "listitem.select", "(bb)", FALSE, FALSE);
      gtk_widget_activate (control);
    }
}

static gboolean
is_clickable (GtkWidget *widget, gconstpointer name)
{
  return has_name (widget, name) && gtk_widget_is_sensitive (widget) &&
         find_control_around (widget) != NULL;
}

void
dw_ui_test_click (gpointer root, const char *name)
{
  dw_ui_test_activate (wait_for (root, is_clickable, name));
}

static GtkWidget *
find_entry_around (GtkWidget *widget)
{
  while (widget != NULL && (!GTK_IS_EDITABLE (widget) || GTK_IS_TEXT (widget)))
    widget = gtk_widget_get_parent (widget);
  return widget;
}

static gboolean
is_entry (GtkWidget *widget, gconstpointer name)
{
  return has_name (widget, name) && find_entry_around (widget) != NULL;
}

void
dw_ui_test_type (gpointer root, const char *name, const char *text)
{
  gtk_editable_set_text (GTK_EDITABLE (find_entry_around (wait_for (root, is_entry, name))), text);
}

static void
point_chooser (GtkFileChooser *chooser, GFile *file)
{
  g_autoptr (GFile) folder = g_file_get_parent (file);
  g_autofree char *name = g_file_get_basename (file);

  if (gtk_file_chooser_get_action (chooser) == GTK_FILE_CHOOSER_ACTION_SAVE)
    {
      g_assert_true (gtk_file_chooser_set_current_folder (chooser, folder, NULL));
      gtk_file_chooser_set_current_name (chooser, name);
    }
  else
    g_assert_true (gtk_file_chooser_set_file (chooser, file, NULL));
}

/* GTK 4.22 fails if its chooser is moved on or closed meanwhile. */
static gboolean
is_loading_path_bar (GtkFileChooser *chooser)
{
  g_autoptr (GFile) folder = gtk_file_chooser_get_current_folder (chooser);
  g_autofree char *name = folder != NULL ? g_file_get_basename (folder) : NULL;
  GtkWidget *bar = dw_ui_test_find_type (chooser, g_type_from_name ("GtkPathBar"));

  return bar != NULL && folder != NULL && g_file_has_parent (folder, NULL) &&
         dw_ui_test_find (bar, name) == NULL;
}

/* A chooser that is still loading its first folder may forget a choice, which is then repeated. */
static gboolean
chooser_takes (GtkFileChooser *chooser, GFile *file, gint64 *next_try)
{
  g_autoptr (GFile) chosen = gtk_file_chooser_get_file (chooser);

  if (is_loading_path_bar (chooser))
    return FALSE;
  if (chosen != NULL && g_file_equal (chosen, file))
    return TRUE;

  if (g_get_monotonic_time () >= *next_try)
    {
      point_chooser (chooser, file);
      *next_try = g_get_monotonic_time () + 2 * G_TIME_SPAN_SECOND;
    }
  return FALSE;
}

void
dw_ui_test_choose_file (const char *path)
{
  g_autoptr (GFile) file = g_file_new_for_path (path);
  gint64 next_try = 0;
  GtkWidget *dialog;

  dw_ui_test_wait_until ((dialog = dw_ui_test_find_type (NULL, GTK_TYPE_FILE_CHOOSER_DIALOG)));
  dw_ui_test_wait_for_frame (dialog);
  dw_ui_test_wait_until (chooser_takes (GTK_FILE_CHOOSER (dialog), file, &next_try));
  gtk_dialog_response (GTK_DIALOG (dialog), GTK_RESPONSE_ACCEPT);
  dw_ui_test_wait_until (dw_ui_test_find_type (NULL, GTK_TYPE_FILE_CHOOSER_DIALOG) == NULL);
}
