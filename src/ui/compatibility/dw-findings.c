#include "compatibility/dw-findings-private.h"

#include "common/dw-dialogs.h"
#include "common/dw-widget-util.h"
#include "common/dw-wording.h"

#include <glib/gi18n.h>

#define FIRST_ROWS 5
#define MORE_ROWS 50
#define MAX_CHARS 300

struct _DwFindings
{
  GtkBox parent_instance;
  DwJobRunner *runner;
  DwCheckModel *check_model;
  const char *agent; /* Interned. */
  char *shown;       /* What the rows hold. While that is unchanged, they keep the focus. */
  guint limit;

  GtkBox *rows;
  GtkWidget *more_button;
  GtkWidget *accept_button;
  GtkWidget *report_button;
  GtkWidget *undo_button;
};

G_DEFINE_FINAL_TYPE (DwFindings, dw_findings, GTK_TYPE_BOX)

static char *
describe_reach (const DwFinding *finding)
{
  GString *text = g_string_new (finding->impact == DW_IMPACT_BREAKING ? _ ("May lose content")
                                                                      : _ ("Still readable"));
  const char *version = finding->first_seen_version;
  guint count = finding->n_sessions;

  g_string_append (text, " · ");
  g_string_append_printf (text, ngettext ("%'u session", "%'u sessions", count), count);
  if (version != NULL)
    {
      g_string_append (text, " · ");
      g_string_append_printf (text, _ ("since %s"), version);
    }
  return g_string_free (text, FALSE);
}

/* A finding from a validation, or from a file that gave no session, has nothing to open. */
static GtkWidget *
new_row (DwFindings *self, const DwFinding *finding)
{
  const char *id = finding->session_id;
  const char *file = finding->file;
  g_autofree char *description = dw_finding_describe (finding);
  g_autofree char *title = dw_text_to_line (description, MAX_CHARS);
  g_autofree char *reach = describe_reach (finding);
  GtkWidget *row = gtk_box_new (GTK_ORIENTATION_VERTICAL, 2);

  gtk_box_append (GTK_BOX (row), dw_ui_new_paragraph (title, "small"));
  gtk_box_append (GTK_BOX (row), dw_ui_new_paragraph (reach, "detail"));
  if (id != NULL && file != NULL)
    {
      GtkWidget *line = gtk_box_new (GTK_ORIENTATION_HORIZONTAL, 4);

      gtk_widget_set_hexpand (row, TRUE);
      gtk_box_append (GTK_BOX (line), row);
      gtk_box_append (GTK_BOX (line), g_object_new (GTK_TYPE_IMAGE, "icon-name", "go-next-symbolic",
                                                    "pixel-size", 12, NULL));
      row = g_object_new (GTK_TYPE_BUTTON, "child", line, "tooltip-text", _ ("Open This Record"),
                          NULL);
      gtk_actionable_set_action_target (GTK_ACTIONABLE (row), "(ss^ayu)", self->agent, id, file,
                                        finding->line);
      gtk_actionable_set_action_name (GTK_ACTIONABLE (row), "win.open-record");
      dw_ui_set_name (row, title);
    }
  else if (file != NULL)
    {
      g_autofree char *path = dw_wording_path (file);

      gtk_widget_set_tooltip_text (row, path);
    }
  gtk_widget_add_css_class (row, "finding");
  return row;
}

static char *
summarise_rows (const GPtrArray *findings)
{
  GString *text = g_string_new (NULL);

  for (guint i = 0; i < findings->len; i++)
    {
      const DwFinding *finding = findings->pdata[i];
      g_autofree char *description = dw_finding_describe (finding);
      g_autofree char *reach = describe_reach (finding);
      g_autofree char *row =
          g_strjoin ("\n", description, reach, finding->file, finding->session_id, NULL);

      g_string_append_printf (text, "%s\n%u\n", row, finding->line);
    }
  return g_string_free (text, FALSE);
}

static void
fill_rows (DwFindings *self, const GPtrArray *findings)
{
  g_autofree char *text = summarise_rows (findings);
  guint count = findings->len;
  guint n_hidden = count - MIN (count, self->limit);
  g_autofree char *more =
      g_strdup_printf (ngettext ("Show %u More", "Show %u More", n_hidden), n_hidden);
  GtkWidget *row;

  if (g_strcmp0 (text, self->shown) == 0)
    return;
  g_free (self->shown);
  self->shown = g_steal_pointer (&text);

  while ((row = gtk_widget_get_first_child (GTK_WIDGET (self->rows))) != NULL)
    gtk_box_remove (self->rows, row);
  for (guint i = 0; i < count - n_hidden; i++)
    gtk_box_append (self->rows, new_row (self, findings->pdata[i]));
  gtk_widget_set_visible (GTK_WIDGET (self->rows), count > 0);
  gtk_widget_set_visible (self->more_button, n_hidden > 0);
  gtk_button_set_label (GTK_BUTTON (self->more_button), more);
}

void
dw_findings_set_result (DwFindings *self, const DwAgentResult *result)
{
  gboolean can_report = dw_agent_result_has_changes (result);
  gboolean can_undo = dw_agent_result_has_accepted (result);

  fill_rows (self, result->findings);
  gtk_widget_set_visible (self->accept_button,
                          result->findings->len > 0 &&
                              !dw_finding_array_has_breaking (result->findings));
  gtk_widget_set_visible (self->report_button, can_report);
  gtk_widget_set_visible (self->undo_button, can_undo);
  gtk_widget_set_visible (GTK_WIDGET (self), can_report || can_undo);
}

static void
more_clicked_cb (DwFindings *self)
{
  self->limit += MORE_ROWS;
  g_clear_pointer (&self->shown, g_free);
  dw_findings_set_result (self, dw_check_model_get_result (self->check_model, self->agent));
}

static gpointer
accept_run (DwService *service, gpointer agent, GCancellable *cancellable, GError **error)
{
  dw_service_accept (service, dw_context_find_agent (dw_service_get_context (service), agent),
                     cancellable, error);
  return _ ("Changes accepted");
}

static gpointer
undo_run (DwService *service, gpointer agent, GCancellable *cancellable, GError **error)
{
  DwContext *context = dw_service_get_context (service);

  dw_service_undo_accept (service, dw_context_find_agent (context, agent), error);
  return _ ("The built-in baseline is back");
}

static void
edit_done (GObject *object, GAsyncResult *task, gpointer owner)
{
  g_autoptr (GError) error = NULL;
  const char *confirmation = dw_job_runner_run_finish (task, &error);
  DwFindings *self = owner;

  gtk_widget_set_sensitive (owner, TRUE);
  if (error != NULL)
    dw_dialog_show_error (owner, _ ("Cannot Change the Baseline"), error->message);
  else
    dw_ui_toast (owner, confirmation);
  dw_check_model_reload (self->check_model);
}

static void
edit_baseline (DwFindings *self, GtkWidget *button)
{
  static const DwJob accept = { DW_LANE_OWN, accept_run };
  static const DwJob undo = { DW_LANE_OWN, undo_run };

  gtk_widget_set_sensitive (GTK_WIDGET (self), FALSE);
  dw_job_runner_run_async (self->runner, button == self->undo_button ? &undo : &accept,
                           (gpointer) self->agent, NULL, edit_done, self);
}

static void
report_clicked_cb (DwFindings *self)
{
  g_autoptr (GError) error = NULL;
  g_autofree char *text =
      dw_check_dup_bug_report (dw_check_model_get_result (self->check_model, self->agent), &error);

  if (text != NULL)
    dw_ui_copy (GTK_WIDGET (self), text, _ ("Bug report copied"));
  else
    dw_dialog_show_error (GTK_WIDGET (self), _ ("Nothing Was Copied"), error->message);
}

static GtkWidget *
add_button (DwFindings *self, const char *label, const char *tooltip, GCallback clicked)
{
  GtkWidget *button = g_object_new (GTK_TYPE_BUTTON, "label", label, "tooltip-text", tooltip, NULL);

  g_signal_connect_swapped (button, "clicked", clicked, self);
  gtk_box_append (GTK_BOX (self), button);
  return button;
}

static void
dw_findings_dispose (GObject *object)
{
  DwFindings *self = DW_FINDINGS (object);

  g_clear_object (&self->runner);
  g_clear_object (&self->check_model);
  g_clear_pointer (&self->shown, g_free);
  G_OBJECT_CLASS (dw_findings_parent_class)->dispose (object);
}

static void
dw_findings_class_init (DwFindingsClass *klass)
{
  G_OBJECT_CLASS (klass)->dispose = dw_findings_dispose;
}

static void
dw_findings_init (DwFindings *self)
{
  self->limit = FIRST_ROWS;
  self->rows = GTK_BOX (gtk_box_new (GTK_ORIENTATION_VERTICAL, 4));
  gtk_box_append (GTK_BOX (self), GTK_WIDGET (self->rows));
  gtk_widget_add_css_class (GTK_WIDGET (self), "card-section");

  self->more_button = add_button (self, "", NULL, G_CALLBACK (more_clicked_cb));
  gtk_button_set_has_frame (GTK_BUTTON (self->more_button), FALSE);
  self->accept_button =
      add_button (self, _ ("Accept Changes"), _ ("Add these changes to your own baseline"),
                  G_CALLBACK (edit_baseline));
  self->report_button = add_button (
      self, _ ("Copy Bug Report"), _ ("Versions and field names, with nothing that a session says"),
      G_CALLBACK (report_clicked_cb));
  self->undo_button =
      add_button (self, _ ("Undo Accepted Changes"), _ ("Go back to the built-in baseline"),
                  G_CALLBACK (edit_baseline));
}

DwFindings *
dw_findings_new (DwJobRunner *runner, DwCheckModel *check_model, const char *agent)
{
  DwFindings *self =
      g_object_new (DW_TYPE_FINDINGS, "orientation", GTK_ORIENTATION_VERTICAL, "spacing", 6, NULL);

  self->runner = g_object_ref (runner);
  self->check_model = g_object_ref (check_model);
  self->agent = g_intern_string (agent);
  return self;
}
