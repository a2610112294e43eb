#include "list/dw-session-row.h"

#include "base/dw-text.h"
#include "base/dw-time.h"
#include "common/dw-widget-util.h"
#include "common/dw-wording.h"

#include <glib/gi18n.h>

#define INDENT 14
#define MAX_TITLE_CHARS 200

struct _DwSessionRow
{
  GtkBox parent_instance;
  DwJobRunner *runner;
  DwBadges *badges;
  DwSessionItem *item;

  GtkLabel *heading;
  GtkWidget *card;
  GtkLabel *title;
  GtkWidget *star;
  GtkWidget *dot;
  GtkLabel *origin;
  GtkLabel *badge;
  GtkLabel *time;
  GtkLabel *tags;
  GtkLabel *snippet;
  GtkWidget *fold;
  GtkImage *fold_arrow;
  GtkLabel *fold_label;
};

G_DEFINE_FINAL_TYPE (DwSessionRow, dw_session_row, GTK_TYPE_BOX)

static char *
describe_origin (DwSessionRow *self)
{
  const DwSessionFields *fields = &self->item->fields;
  const DwSession *session = fields->session;
  const char *agent = dw_wording_agent (dw_job_runner_get_context (self->runner), session->agent);
  g_autoptr (GString) text = g_string_new (fields->depth > 0 ? _ ("Subagent") : agent);

  if (fields->depth == 0 && session->parent_id != NULL)
    g_string_append_printf (text, " · %s", _ ("Subagent"));
  if (fields->depth == 0 && session->project != NULL)
    {
      g_autofree char *project = dw_wording_project (session->project);

      g_string_append_printf (text, " · %s", project);
    }
  if (session->machine != NULL)
    g_string_append_printf (text, " · %s", session->machine);
  if (session->missing)
    g_string_append_printf (text, " · %s", _ ("Kept copy"));
  return dw_text_to_line (text->str, MAX_TITLE_CHARS);
}

static void
update_badge (DwSessionRow *self)
{
  const DwBadge *badge;

  if (self->item == NULL)
    return;
  badge = dw_badges_get (self->badges, self->item->fields.session);
  gtk_widget_set_visible (GTK_WIDGET (self->badge), badge != NULL);
  if (badge == NULL)
    return;
  gtk_label_set_text (self->badge, _ (badge->label));
  gtk_widget_set_tooltip_text (GTK_WIDGET (self->badge), _ (badge->meaning));
  gtk_widget_set_css_classes (GTK_WIDGET (self->badge),
                              (const char *[]){ "badge", badge->css_class, NULL });
}

static void
add_mark (PangoAttrList *attributes, gsize start, gsize end)
{
  PangoAttribute *marks[] = {
    pango_attr_weight_new (PANGO_WEIGHT_BOLD),
    pango_attr_background_new (0xf6f6, 0xd3d3, 0x2d2d),
    pango_attr_background_alpha_new (0x6000),
  };

  for (guint i = 0; i < G_N_ELEMENTS (marks); i++)
    {
      marks[i]->start_index = start;
      marks[i]->end_index = end;
      pango_attr_list_change (attributes, marks[i]);
    }
}

/* A snippet is cut and on one line, so the query need not match in it where @hit says it did. */
static void
show_matches (GtkLabel *label, const char *text, const DwQuery *query, const DwHit *hit)
{
  g_autoptr (PangoAttrList) attributes = NULL;
  gsize start;
  gsize end = 0;

  dw_ui_set_label (label, text);
  if (text != NULL && query != NULL)
    {
      attributes = pango_attr_list_new ();
      if (hit != NULL)
        add_mark (attributes, hit->start, hit->end);
      while (dw_query_match (query, text, strlen (text), end, &start, &end) && end > start)
        add_mark (attributes, start, end);
    }
  if (attributes != gtk_label_get_attributes (label))
    gtk_label_set_attributes (label, attributes);
}

static void
update_tags (DwSessionRow *self, GStrv tags)
{
  g_autoptr (GString) text = g_string_new (NULL);

  for (; tags != NULL && *tags != NULL; tags++)
    g_string_append_printf (text, text->len > 0 ? "  #%s" : "#%s", *tags);
  dw_ui_set_label (self->tags, text->str);
}

static void
update_fold (DwSessionRow *self, const DwSessionFields *fields)
{
  guint count = fields->can_unfold ? fields->session->n_subagents : 0;
  g_autofree char *label = g_strdup_printf (ngettext ("%u subagent", "%u subagents", count), count);

  gtk_widget_set_visible (self->fold, count > 0);
  if (count == 0)
    return;
  gtk_label_set_text (self->fold_label, label);
  gtk_image_set_from_icon_name (self->fold_arrow,
                                fields->is_unfolded ? "pan-down-symbolic" : "pan-end-symbolic");
  dw_ui_set_name (self->fold, label);
  gtk_accessible_update_state (GTK_ACCESSIBLE (self->fold), GTK_ACCESSIBLE_STATE_EXPANDED,
                               fields->is_unfolded, -1);
}

static void
update (DwSessionRow *self)
{
  const DwSessionFields *fields = &self->item->fields;
  const DwSession *session = fields->session;
  gboolean is_untitled = dw_text_is_blank (session->title);
  gboolean has_day = fields->query != NULL || fields->depth > 0;
  g_autofree char *title =
      dw_text_to_line (is_untitled ? _ ("Untitled Session") : session->title, MAX_TITLE_CHARS);
  g_autofree char *origin = describe_origin (self);
  g_autofree char *time = dw_wording_time (session->updated_at, dw_time_now (), has_day);
  g_autofree char *name = g_strjoin (", ", title, origin, time, NULL);
  GtkWidget *list_item = gtk_widget_get_parent (GTK_WIDGET (self));

  dw_ui_set_label (self->heading, fields->heading);
  gtk_widget_set_margin_start (self->card, INDENT * (int) fields->depth);
  show_matches (self->title, title, is_untitled ? NULL : fields->query, NULL);
  gtk_widget_set_tooltip_text (GTK_WIDGET (self->title), strlen (title) > 40 ? title : NULL);
  dw_ui_set_css_class (GTK_WIDGET (self->title), "dim-label", is_untitled);
  gtk_widget_set_visible (self->star, session->starred);
  dw_ui_set_agent_dot (self->dot, session->agent);
  gtk_label_set_text (self->origin, origin);
  gtk_label_set_text (self->time, time);
  update_badge (self);
  update_tags (self, session->tags);
  show_matches (self->snippet, fields->hit.snippet, fields->query, &fields->hit);
  update_fold (self, fields);
  if (list_item != NULL)
    dw_ui_set_name (list_item, name);
}

void
dw_session_row_set_item (DwSessionRow *self, DwSessionItem *item)
{
  if (self->item != NULL)
    g_signal_handlers_disconnect_by_data (self->item, self);
  g_set_object (&self->item, item);
  if (item == NULL)
    return;
  g_signal_connect_swapped (item, "changed", G_CALLBACK (update), self);
  update (self);
}

static void
fold_clicked_cb (DwSessionRow *self)
{
  gtk_widget_activate_action (GTK_WIDGET (self), "sessions.fold", "(sb)", self->item->key,
                              !self->item->fields.is_unfolded);
}

/* A list view wants two clicks, or else selects whatever the pointer crosses. */
static void
released_cb (DwSessionRow *self)
{
  if (self->item != NULL)
    gtk_widget_activate_action (GTK_WIDGET (self), "sessions.open", "s", self->item->key);
}

static void
menu_pressed_cb (DwSessionRow *self)
{
  if (self->item != NULL)
    gtk_widget_activate_action (GTK_WIDGET (self), "sessions.menu", "s", self->item->key);
}

static void
heading_pressed_cb (GtkGesture *gesture)
{
  gtk_gesture_set_state (gesture, GTK_EVENT_SEQUENCE_CLAIMED);
}

static void
dw_session_row_dispose (GObject *object)
{
  DwSessionRow *self = DW_SESSION_ROW (object);

  dw_session_row_set_item (self, NULL);
  gtk_widget_dispose_template (GTK_WIDGET (self), DW_TYPE_SESSION_ROW);
  g_clear_object (&self->runner);
  g_clear_object (&self->badges);
  G_OBJECT_CLASS (dw_session_row_parent_class)->dispose (object);
}

static void
dw_session_row_class_init (DwSessionRowClass *klass)
{
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS (klass);

  G_OBJECT_CLASS (klass)->dispose = dw_session_row_dispose;
  gtk_widget_class_set_template_from_resource (widget_class,
                                               DW_RESOURCE ("list/dw-session-row.ui"));
  gtk_widget_class_bind_template_child (widget_class, DwSessionRow, heading);
  gtk_widget_class_bind_template_child (widget_class, DwSessionRow, card);
  gtk_widget_class_bind_template_child (widget_class, DwSessionRow, title);
  gtk_widget_class_bind_template_child (widget_class, DwSessionRow, star);
  gtk_widget_class_bind_template_child (widget_class, DwSessionRow, dot);
  gtk_widget_class_bind_template_child (widget_class, DwSessionRow, origin);
  gtk_widget_class_bind_template_child (widget_class, DwSessionRow, badge);
  gtk_widget_class_bind_template_child (widget_class, DwSessionRow, time);
  gtk_widget_class_bind_template_child (widget_class, DwSessionRow, tags);
  gtk_widget_class_bind_template_child (widget_class, DwSessionRow, snippet);
  gtk_widget_class_bind_template_child (widget_class, DwSessionRow, fold);
  gtk_widget_class_bind_template_child (widget_class, DwSessionRow, fold_arrow);
  gtk_widget_class_bind_template_child (widget_class, DwSessionRow, fold_label);
  gtk_widget_class_bind_template_callback (widget_class, fold_clicked_cb);
  gtk_widget_class_bind_template_callback (widget_class, menu_pressed_cb);
  gtk_widget_class_bind_template_callback (widget_class, released_cb);
  gtk_widget_class_bind_template_callback (widget_class, heading_pressed_cb);
}

static void
dw_session_row_init (DwSessionRow *self)
{
  gtk_widget_init_template (GTK_WIDGET (self));
}

GtkWidget *
dw_session_row_new (DwJobRunner *runner, DwBadges *badges)
{
  DwSessionRow *self = g_object_new (DW_TYPE_SESSION_ROW, NULL);

  self->runner = g_object_ref (runner);
  self->badges = g_object_ref (badges);
  dw_ui_connect (badges, "changed", update_badge, self);
  return GTK_WIDGET (self);
}
