/* Rows that fold and unfold others, and the dividers. */
#include "transcript/dw-row-widget-private.h"

#include <glib/gi18n.h>

#define MAX_NAME_CHARS 32

typedef struct
{
  GtkWidget *box;
  GString *spoken; /* All that the line says, for a screen reader. */
} Line;

static Line
line_begin (gboolean is_open)
{
  Line line = { gtk_box_new (GTK_ORIENTATION_HORIZONTAL, 6), g_string_new (NULL) };

  gtk_box_append (GTK_BOX (line.box),
                  g_object_new (GTK_TYPE_IMAGE, "icon-name",
                                is_open ? "pan-down-symbolic" : "pan-end-symbolic",
                                "accessible-role", GTK_ACCESSIBLE_ROLE_PRESENTATION, NULL));
  return line;
}

static GtkWidget *
line_add (Line *line, const char *text, const char *css_class)
{
  GtkWidget *label = g_object_new (GTK_TYPE_LABEL, "label", text, "xalign", 0.0, "single-line-mode",
                                   TRUE, "valign", GTK_ALIGN_BASELINE, NULL);

  gtk_widget_add_css_class (label, css_class);
  gtk_box_append (GTK_BOX (line->box), label);
  if (*text != '\0')
    g_string_append_printf (line->spoken, "%s%s", line->spoken->len > 0 ? ", " : "", text);
  return label;
}

static void
line_add_icon (Line *line, DwToolKind kind)
{
  static const char *const names[] = {
    [DW_TOOL_OTHER] = "other",       [DW_TOOL_SHELL] = "shell",       [DW_TOOL_READ] = "read",
    [DW_TOOL_SEARCH] = "search",     [DW_TOOL_EDIT] = "edit",         [DW_TOOL_WRITE] = "edit",
    [DW_TOOL_WEB] = "web",           [DW_TOOL_TODO] = "todo",         [DW_TOOL_PLAN] = "plan",
    [DW_TOOL_QUESTION] = "question", [DW_TOOL_SUBAGENT] = "subagent", [DW_TOOL_MCP] = "mcp",
  };
  g_autofree char *name = g_strdup_printf ("dw-tool-%s-symbolic", names[kind]);

  gtk_box_append (GTK_BOX (line->box),
                  g_object_new (GTK_TYPE_IMAGE, "icon-name", name, "tooltip-text",
                                kind == DW_TOOL_MCP ? _ ("MCP server and tool") : NULL,
                                "accessible-role", GTK_ACCESSIBLE_ROLE_PRESENTATION, NULL));
}

static void
line_add_name (Line *line, const char *name)
{
  g_object_set (line_add (line, name, "name"), "ellipsize", PANGO_ELLIPSIZE_MIDDLE,
                "max-width-chars", MAX_NAME_CHARS, NULL);
}

/* The summary asks for no room and takes what is left, so it is the first to be cut. */
static GtkWidget *
line_add_summary (Line *line, const char *text)
{
  GtkWidget *label = line_add (line, text, "summary");
  gboolean is_path = strchr (text, '/') != NULL && strchr (text, ' ') == NULL;

  g_object_set (label, "ellipsize", is_path ? PANGO_ELLIPSIZE_START : PANGO_ELLIPSIZE_END,
                "max-width-chars", 1, "hexpand", TRUE, NULL);
  return label;
}

static void
line_add_spinner (Line *line)
{
  gtk_box_append (GTK_BOX (line->box), g_object_new (GTK_TYPE_SPINNER, "spinning", TRUE,
                                                     "tooltip-text", _ ("Running"), NULL));
  g_string_append_printf (line->spoken, ", %s", _ ("Running"));
}

static GtkWidget *
line_finish (Line *line, DwRowWidget *self, DwEventDisplay choice)
{
  g_autoptr (GString) spoken = line->spoken;
  GtkWidget *button = dw_row_widget_new_toggle (self, choice, line->box);

  dw_ui_set_name (button, spoken->str);
  gtk_widget_add_css_class (button, "fold-line");
  return button;
}

static GtkWidget *
put_between_rules (GtkWidget *middle)
{
  GtkWidget *box = gtk_box_new (GTK_ORIENTATION_HORIZONTAL, 8);

  gtk_box_append (GTK_BOX (box), middle);
  gtk_box_prepend (GTK_BOX (box), g_object_new (GTK_TYPE_SEPARATOR, "hexpand", TRUE, "valign",
                                                GTK_ALIGN_CENTER, NULL));
  gtk_box_append (GTK_BOX (box), g_object_new (GTK_TYPE_SEPARATOR, "hexpand", TRUE, "valign",
                                               GTK_ALIGN_CENTER, NULL));
  return box;
}

static GtkWidget *
put_subagent_after (DwRowWidget *self, GtkWidget *fold, const char *id)
{
  GtkWidget *box = gtk_box_new (GTK_ORIENTATION_HORIZONTAL, 4);
  GtkWidget *button = self->is_narrow ? gtk_button_new_from_icon_name ("go-next-symbolic")
                                      : gtk_button_new_with_label (_ ("Open Subagent"));

  dw_ui_set_name (button, _ ("Open Subagent"));
  gtk_widget_add_css_class (button, "subagent");
  gtk_widget_set_valign (button, GTK_ALIGN_CENTER);
  gtk_actionable_set_action_target (GTK_ACTIONABLE (button), "s", id);
  gtk_actionable_set_action_name (GTK_ACTIONABLE (button), "session.open");
  gtk_box_append (GTK_BOX (box), fold);
  gtk_box_append (GTK_BOX (box), button);
  return box;
}

GtkWidget *
dw_row_build_fold (DwRowWidget *self)
{
  const DwEntry *entry = self->row->entry;
  const char *subagent = entry->event->fields[DW_FIELD_SUBAGENT];
  Line line = line_begin (entry->spec.display & DW_DISPLAY_UNFOLDED);
  GtkWidget *button;

  if (entry->event->kind == DW_EVENT_TOOL)
    line_add_icon (&line, entry->view->kind);
  line_add_name (&line, self->row->label);
  if (entry->event->kind == DW_EVENT_COMPACTION)
    return put_between_rules (line_finish (&line, self, DW_DISPLAY_UNFOLDED));

  dw_row_widget_add_piece (self, line_add_summary (&line, self->row->text), 0);
  if (entry->n_added + entry->n_removed > 0)
    {
      g_autofree char *added = g_strdup_printf ("+%u", entry->n_added);
      g_autofree char *removed = g_strdup_printf ("−%u", entry->n_removed);

      line_add (&line, added, "n-added");
      line_add (&line, removed, "n-removed");
    }
  if (entry->view != NULL && entry->view->outcome != NULL)
    line_add (&line, entry->view->outcome,
              entry->event->flags & DW_EVENT_ERROR ? "failure" : "outcome");
  dw_ui_set_css_class (line.box, "worded", entry->view != NULL && entry->view->is_worded);
  if (entry->spec.display & DW_DISPLAY_RUNNING)
    line_add_spinner (&line);

  button = line_finish (&line, self, DW_DISPLAY_UNFOLDED);
  return subagent != NULL ? put_subagent_after (self, button, subagent) : button;
}

GtkWidget *
dw_row_build_run (DwRowWidget *self)
{
  const DwEntrySpec *spec = &self->row->entry->spec;
  Line line = line_begin (spec->display & DW_DISPLAY_RUN_OPEN);

  line_add_name (&line, self->row->label);
  line_add_summary (&line, self->row->text);
  if (spec->n_failed > 0)
    {
      g_autofree char *failed =
          g_strdup_printf (ngettext ("%u failed", "%u failed", spec->n_failed), spec->n_failed);

      line_add (&line, failed, "failure");
    }
  return line_finish (&line, self, DW_DISPLAY_RUN_OPEN);
}

GtkWidget *
dw_row_build_more (DwRowWidget *self)
{
  GtkWidget *button =
      dw_row_widget_new_toggle (self, DW_DISPLAY_WHOLE, gtk_label_new (self->row->text));

  dw_ui_set_name (button, self->row->text);
  gtk_widget_set_halign (button, GTK_ALIGN_START);
  return button;
}

GtkWidget *
dw_row_build_divider (DwRowWidget *self)
{
  return put_between_rules (gtk_label_new (self->row->text));
}
