#include "transcript/dw-session-header.h"

#include "base/dw-text.h"
#include "common/dw-dialogs.h"
#include "common/dw-widget-util.h"
#include "common/dw-wording.h"
#include "transcript/dw-session-details.h"

#include <glib/gi18n.h>

#define MAX_FACT_CHARS 60

struct _DwSessionHeader
{
  GtkBox parent_instance;
  DwContext *context;
  DwSession *session;
  gboolean is_narrow;

  GtkLabel *title;
  GtkWidget *dot;
  GtkLabel *facts;
  GtkButton *origin;
  GtkLabel *origin_label;
  GtkButton *star;
  AdwSplitButton *resume;
  GtkMenuButton *details;
  GtkPopover *popover;
  GtkWidget *unreadable;
  GtkLabel *unreadable_label;
  GtkWidget *missing;
};

G_DEFINE_FINAL_TYPE (DwSessionHeader, dw_session_header, GTK_TYPE_BOX)

/* Takes @fact, which may be NULL. */
static void
append_fact (GString *facts, char *fact)
{
  g_autofree char *text = fact;
  g_autofree char *line = text != NULL ? dw_text_to_line (text, MAX_FACT_CHARS) : NULL;

  if (!dw_text_is_blank (line))
    g_string_append_printf (facts, "%s%s", facts->len > 0 ? " · " : "", line);
}

static char *
describe_tokens (gint64 total)
{
  if (total >= 999500)
    return g_strdup_printf (_ ("%.1fM tokens"), (double) total / 1e6);
  if (total >= 1000)
    return g_strdup_printf (_ ("%.0fk tokens"), (double) total / 1e3);
  return g_strdup_printf (ngettext ("%d token", "%d tokens", total), (int) total);
}

static void
show_facts (DwSessionHeader *self)
{
  const DwSession *session = self->session;
  g_autoptr (GString) facts = g_string_new (NULL);

  append_fact (facts, g_strdup (dw_wording_agent (self->context, session->agent)));
  append_fact (facts, g_strdup (session->machine));
  append_fact (facts, session->project != NULL ? dw_wording_project (session->project) : NULL);
  append_fact (facts, g_strdup (session->branch));
  append_fact (facts, dw_wording_moment (session->started_at));
  append_fact (facts, g_strdup_printf (ngettext ("%'u prompt", "%'u prompts", session->prompts),
                                       session->prompts));
  if (session->has_tokens)
    append_fact (facts, describe_tokens (dw_tokens_get_total (&session->tokens)));
  for (char **tag = session->tags; tag != NULL && *tag != NULL; tag++)
    append_fact (facts, g_strconcat ("#", *tag, NULL));

  gtk_label_set_text (self->facts, facts->str);
  dw_ui_set_agent_dot (self->dot, session->agent);
}

static void
show_origin (DwSessionHeader *self)
{
  const DwSession *session = self->session;
  const char *id = session->parent_id != NULL ? session->parent_id : session->forked_from;

  gtk_widget_set_visible (GTK_WIDGET (self->origin), id != NULL);
  gtk_actionable_set_action_target (GTK_ACTIONABLE (self->origin), "s", id != NULL ? id : "");
  gtk_label_set_text (self->origin_label, session->parent_id != NULL
                                              ? _ ("Subagent of Another Session")
                                              : _ ("Forked From Another Session"));
}

static void
show_star (DwSessionHeader *self)
{
  gboolean is_starred = self->session->starred;
  const char *name = is_starred ? _ ("Remove Star") : _ ("Star and Keep");

  gtk_button_set_icon_name (self->star, is_starred ? "starred-symbolic" : "non-starred-symbolic");
  gtk_widget_set_tooltip_text (GTK_WIDGET (self->star), name);
  dw_ui_set_name (GTK_WIDGET (self->star), name);
  dw_ui_set_css_class (GTK_WIDGET (self->star), "starred", is_starred);
}

static void
show_notices (DwSessionHeader *self)
{
  guint count = self->session->n_unreadable;
  g_autofree char *text = g_strdup_printf (
      ngettext ("%'u record could not be read", "%'u records could not be read", count), count);

  gtk_label_set_text (self->unreadable_label, text);
  gtk_widget_set_visible (self->unreadable, count > 0);
  gtk_widget_set_visible (self->missing, self->session->missing);
}

static void
fill_popover_cb (GtkMenuButton *button, gpointer data)
{
  DwSessionHeader *self = data;

  gtk_popover_set_child (self->popover,
                         dw_session_details_new (self->context, self->session, self->is_narrow));
}

static void
dw_session_header_dispose (GObject *object)
{
  DwSessionHeader *self = DW_SESSION_HEADER (object);

  gtk_widget_dispose_template (GTK_WIDGET (self), DW_TYPE_SESSION_HEADER);
  g_clear_pointer (&self->context, dw_context_unref);
  g_clear_pointer (&self->session, dw_session_unref);
  G_OBJECT_CLASS (dw_session_header_parent_class)->dispose (object);
}

static void
dw_session_header_class_init (DwSessionHeaderClass *klass)
{
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS (klass);

  G_OBJECT_CLASS (klass)->dispose = dw_session_header_dispose;
  gtk_widget_class_set_template_from_resource (widget_class,
                                               DW_RESOURCE ("transcript/dw-session-header.ui"));
  gtk_widget_class_bind_template_child (widget_class, DwSessionHeader, title);
  gtk_widget_class_bind_template_child (widget_class, DwSessionHeader, dot);
  gtk_widget_class_bind_template_child (widget_class, DwSessionHeader, facts);
  gtk_widget_class_bind_template_child (widget_class, DwSessionHeader, origin);
  gtk_widget_class_bind_template_child (widget_class, DwSessionHeader, origin_label);
  gtk_widget_class_bind_template_child (widget_class, DwSessionHeader, star);
  gtk_widget_class_bind_template_child (widget_class, DwSessionHeader, resume);
  gtk_widget_class_bind_template_child (widget_class, DwSessionHeader, details);
  gtk_widget_class_bind_template_child (widget_class, DwSessionHeader, popover);
  gtk_widget_class_bind_template_child (widget_class, DwSessionHeader, unreadable);
  gtk_widget_class_bind_template_child (widget_class, DwSessionHeader, unreadable_label);
  gtk_widget_class_bind_template_child (widget_class, DwSessionHeader, missing);
}

static void
dw_session_header_init (DwSessionHeader *self)
{
  gtk_widget_init_template (GTK_WIDGET (self));
  gtk_menu_button_set_create_popup_func (self->details, fill_popover_cb, self, NULL);
}

void
dw_session_header_set_session (DwSessionHeader *self, DwContext *context, DwSession *session)
{
  g_autoptr (DwContext) old_context = self->context;
  g_autoptr (DwSession) old_session = self->session;
  g_autofree char *title = dw_text_to_line (
      session->title != NULL ? session->title : _ ("Untitled Session"), DW_TITLE_MAX_CHARS);

  self->context = dw_context_ref (context);
  self->session = dw_session_ref (session);

  gtk_label_set_text (self->title, title);
  gtk_widget_set_tooltip_text (GTK_WIDGET (self->title), title);
  gtk_widget_set_visible (GTK_WIDGET (self->resume), session->parent_id == NULL);
  show_facts (self);
  show_origin (self);
  show_star (self);
  show_notices (self);
}

void
dw_session_header_set_narrow (DwSessionHeader *self, gboolean is_narrow)
{
  self->is_narrow = is_narrow;
  dw_ui_set_name (GTK_WIDGET (self->resume), _ ("Resume"));
  if (is_narrow)
    adw_split_button_set_icon_name (self->resume, "media-playback-start-symbolic");
  else
    adw_split_button_set_label (self->resume, _ ("Resume"));
}

void
dw_session_header_show_details (DwSessionHeader *self)
{
  /* A popover needs its button on the screen, which in a narrow window it may not be. */
  if (gtk_widget_get_mapped (GTK_WIDGET (self)))
    gtk_menu_button_popup (self->details);
  else
    dw_dialog_show_page (GTK_WIDGET (self), _ ("Details"),
                         dw_session_details_new (self->context, self->session, TRUE), 360, -1);
}
