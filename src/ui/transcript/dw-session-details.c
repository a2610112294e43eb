#include "transcript/dw-session-details.h"

#include "base/dw-text.h"
#include "common/dw-widget-util.h"
#include "common/dw-wording.h"

#include <glib/gi18n.h>

#define VALUE_CHARS 38
#define NARROW_VALUE_CHARS 22
#define MAX_VALUE_LENGTH 1000
#define MAX_FILES 100

typedef struct
{
  GtkGrid *grid;
  int n_chars; /* Fixed, as a scrolled window takes its height from the least width. */
  int n_rows;
} Facts;

/* Takes @value; without one there is no row. */
static void
add (Facts *facts, const char *name, char *value)
{
  g_autofree char *text = value;
  PangoAttrList *unhyphenated;
  GtkWidget *title;
  GtkWidget *label;

  if (text == NULL)
    return;

  unhyphenated = pango_attr_list_new ();
  pango_attr_list_insert (unhyphenated, pango_attr_insert_hyphens_new (FALSE));
  label = dw_ui_new_paragraph (text, NULL);
  g_object_set (label, "selectable", TRUE, "width-chars", facts->n_chars, "max-width-chars",
                facts->n_chars, "hexpand", TRUE, "attributes", unhyphenated, NULL);
  pango_attr_list_unref (unhyphenated);

  title = g_object_new (GTK_TYPE_LABEL, "label", name, "xalign", 1.0, "yalign", 0.0, NULL);
  gtk_widget_add_css_class (title, "dim-label");
  gtk_accessible_update_property (GTK_ACCESSIBLE (label), GTK_ACCESSIBLE_PROPERTY_DESCRIPTION, name,
                                  -1);
  gtk_grid_attach (facts->grid, title, 0, facts->n_rows, 1, 1);
  gtk_grid_attach (facts->grid, label, 1, facts->n_rows++, 1, 1);
}

static char *
dup_line (const char *text)
{
  return text != NULL ? dw_text_to_line (text, MAX_VALUE_LENGTH) : NULL;
}

static char *
dup_path (const char *path)
{
  g_autofree char *shortened = path != NULL ? dw_wording_path (path) : NULL;

  return dup_line (shortened);
}

static char *
describe_tokens (const DwSession *session)
{
  const DwTokens *tokens = &session->tokens;

  if (!session->has_tokens)
    return g_strdup (_ ("Not recorded"));
  return g_strdup_printf (
      _ ("%'lld input\n%'lld output\n%'lld read from the cache\n%'lld written to the cache"),
      (long long) tokens->input, (long long) tokens->output, (long long) tokens->cache_read,
      (long long) tokens->cache_write);
}

static char *
describe_cost (double cost)
{
  if (cost < 0)
    return g_strdup (_ ("Not recorded"));
  return g_strdup_printf (_ ("$%.*f, as the agent recorded it"), cost > 0 && cost < 0.1 ? 4 : 2,
                          cost);
}

static char *
list_files (const DwSession *session)
{
  guint n_files = session->edited_files != NULL ? g_strv_length (session->edited_files) : 0;
  g_autofree char *prefix = g_strconcat (session->cwd != NULL ? session->cwd : ".", "/", NULL);
  GString *list;

  if (n_files == 0)
    return NULL;

  list = g_string_new (NULL);
  for (guint i = 0; i < MIN (n_files, MAX_FILES); i++)
    {
      const char *path = session->edited_files[i];
      g_autofree char *line =
          dup_path (path + (g_str_has_prefix (path, prefix) ? strlen (prefix) : 0));

      g_string_append_printf (list, "%s%s", i > 0 ? "\n" : "", line);
    }
  if (n_files > MAX_FILES)
    g_string_append_printf (g_string_append_c (list, '\n'),
                            ngettext ("and %'u more", "and %'u more", n_files - MAX_FILES),
                            n_files - MAX_FILES);
  return g_string_free (list, FALSE);
}

GtkWidget *
dw_session_details_new (const DwContext *context, const DwSession *session, gboolean is_narrow)
{
  Facts facts = { g_object_new (GTK_TYPE_GRID, "row-spacing", 6, "column-spacing", 12, NULL),
                  is_narrow ? NARROW_VALUE_CHARS : VALUE_CHARS };
  g_autofree char *agent =
      g_strjoin (" ", dw_wording_agent (context, session->agent), session->writer_version, NULL);

  add (&facts, _ ("Session"), dup_line (session->id));
  add (&facts, _ ("Agent"), dup_line (agent));
  if (session->orchestrator != NULL)
    add (&facts, _ ("Run by"), dup_line (dw_wording_agent (context, session->orchestrator)));
  add (&facts, _ ("Model"), dup_line (session->model));
  add (&facts, _ ("Machine"), dup_line (session->machine));
  add (&facts, _ ("Folder"), dup_path (session->cwd));
  add (&facts, _ ("Branch"), dup_line (session->branch));
  add (&facts, _ ("Started"), dw_wording_moment (session->started_at));
  add (&facts, _ ("Last active"), dw_wording_moment (session->updated_at));
  add (&facts, _ ("Tokens"), describe_tokens (session));
  add (&facts, _ ("Cost"), describe_cost (session->cost));
  add (&facts, _ ("Files edited"), list_files (session));
  add (&facts, _ ("Stored in"), dup_path (session->path));
  add (&facts, C_ ("noun", "Copy"), g_strdup (session->kept ? _ ("Kept by Driftwood") : NULL));

  gtk_widget_add_css_class (GTK_WIDGET (facts.grid), "session-details");
  return g_object_new (GTK_TYPE_SCROLLED_WINDOW, "child", facts.grid, "hscrollbar-policy",
                       GTK_POLICY_NEVER, "propagate-natural-width", TRUE,
                       "propagate-natural-height", TRUE, "max-content-height", 520, NULL);
}
