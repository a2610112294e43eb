#include "ui/support/dw-view-test.h"

#include "transcript/dw-row-list.h"

#define HEIGHT 760

DwViewTest *
dw_view_test_new (const char *name, int width, const DwTarget *target)
{
  g_autoptr (DwIndex) index = dw_test_new_index ();
  g_auto (GStrv) parts = g_strsplit (name, ":", 2);
  DwViewTest *self = g_new0 (DwViewTest, 1);

  self->runner = dw_job_runner_new (dw_index_get_context (index));
  self->view = DW_SESSION_VIEW (dw_session_view_new (self->runner));
  self->window = dw_ui_test_show (GTK_WIDGET (self->view), width, HEIGHT);
  dw_session_view_show (self->view, parts[0], parts[1], target);
  dw_view_test_settle (self);
  return self;
}

void
dw_view_test_free (DwViewTest *self)
{
  g_object_ref (self->view);
  gtk_window_destroy (self->window);

  /* GTK lets go of the window, and so of the view, from the main loop. */
  dw_ui_test_wait_until (G_OBJECT (self->view)->ref_count == 1);
  g_assert_finalize_object (self->view);
  dw_job_runner_drain (self->runner);
  dw_ui_test_wait_until (G_OBJECT (self->runner)->ref_count == 1);
  g_assert_finalize_object (self->runner);
  g_free (self);
}

static gboolean
is_settled (DwViewTest *self)
{
  return !dw_job_runner_is_busy (self->runner) && dw_session_view_is_settled (self->view);
}

void
dw_view_test_settle (DwViewTest *self)
{
  do
    {
      dw_ui_test_wait_until (is_settled (self));
      dw_ui_test_wait_for_frame (GTK_WIDGET (self->window));
    }
  while (!is_settled (self));
}

void
dw_view_test_click (DwViewTest *self, const char *name)
{
  dw_ui_test_click (NULL, name);
  dw_view_test_settle (self);
}

void
dw_view_test_act (DwViewTest *self, const char *action)
{
  g_assert_true (gtk_widget_activate_action (GTK_WIDGET (self->view), action, NULL));
  dw_view_test_settle (self);
}

void
dw_view_test_refresh (DwViewTest *self)
{
  dw_index_free (dw_test_new_index ());
  dw_job_runner_emit_changed (self->runner);
  dw_view_test_settle (self);
}

GtkWidget *
dw_view_test_see (DwViewTest *self, const char *text)
{
  GtkWidget *list = dw_ui_test_find_type (self->view, DW_TYPE_ROW_LIST);

  for (GtkWidget *row = gtk_widget_get_first_child (list); row != NULL;
       row = gtk_widget_get_next_sibling (row))
    {
      GtkWidget *label = dw_ui_test_find_text (row, text);
      graphene_rect_t box;

      if (label != NULL && gtk_widget_compute_bounds (label, list, &box) &&
          box.origin.y + box.size.height > 0 && box.origin.y < (float) gtk_widget_get_height (list))
        return label;
    }
  return NULL;
}

GtkAdjustment *
dw_view_test_get_scrolling (DwViewTest *self)
{
  return gtk_scrollable_get_vadjustment (
      GTK_SCROLLABLE (dw_ui_test_find_type (self->view, DW_TYPE_ROW_LIST)));
}

DwTestChat *
dw_view_test_begin_chat (void)
{
  DwTestChat *session = dw_test_chat_new ("one", "/work/shop");

  dw_test_chat_ask (session, "Round the total");
  return session;
}

DwTestChat *
dw_view_test_write_turns (guint count)
{
  DwTestChat *session = dw_view_test_begin_chat ();

  for (guint i = 1; i <= count; i++)
    {
      g_autofree char *reply = g_strdup_printf ("Reply %u.", i);
      g_autofree char *prompt = g_strdup_printf ("Prompt %u.", i);

      dw_test_chat_reply (session, reply);
      dw_test_chat_ask (session, prompt);
    }
  return session;
}

char *
dw_view_test_make_lines (guint count)
{
  GString *text = g_string_new (NULL);

  for (guint i = 1; i <= count; i++)
    g_string_append_printf (text, "line %u;\n", i);
  return g_string_free (text, FALSE);
}

const PangoAttribute *
dw_view_test_get_style (GtkWidget *label, const char *part, PangoAttrType type)
{
  PangoLayout *layout = gtk_label_get_layout (GTK_LABEL (label));
  const char *text = pango_layout_get_text (layout);
  PangoAttrIterator *iter = pango_attr_list_get_iterator (pango_layout_get_attributes (layout));
  const PangoAttribute *attribute;
  int start;
  int end;

  do
    pango_attr_iterator_range (iter, &start, &end);
  while (end <= strstr (text, part) - text && pango_attr_iterator_next (iter));
  attribute = pango_attr_iterator_get (iter, type);
  pango_attr_iterator_destroy (iter);
  return attribute;
}
