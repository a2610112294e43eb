#include "window/dw-search-tips.h"

#include "common/dw-dialogs.h"
#include "common/dw-widget-util.h"

#include <glib/gi18n.h>

static const struct
{
  const char *example;
  const char *meaning;
} tips[] = {
  { "retry backoff", N_ ("Both words, anywhere in a session and in any case") },
  { "\"connection refused\"", N_ ("This phrase") },
  { "upload -flaky", N_ ("The first word, but not the second") },
  { "src/net/backoff.c", N_ ("Punctuation stands for itself") },
  { "in:prompt  in:reply  in:tool", N_ ("Where the words must be") },
  { "agent:  project:  branch:  model:", N_ ("Where and by what the session was run") },
  { "tool:bash  file:cart.py", N_ ("It called that tool, or edited that file") },
  { "tag:review", N_ ("It has that tag") },
  { "is:starred  is:error  is:live", N_ ("It has a star, has an error, or is running") },
  { "after:7d  before:2026-03-01", N_ ("When it was active") },
};

void
dw_search_tips_show (GtkWindow *parent)
{
  GtkWidget *page = adw_preferences_page_new ();
  AdwPreferencesGroup *group = ADW_PREFERENCES_GROUP (adw_preferences_group_new ());

  for (guint i = 0; i < G_N_ELEMENTS (tips); i++)
    {
      GtkWidget *row = dw_ui_new_row (NULL, _ (tips[i].meaning));
      g_autofree char *title = g_markup_printf_escaped ("<tt>%s</tt>", tips[i].example);

      adw_preferences_row_set_title (ADW_PREFERENCES_ROW (row), title);
      adw_preferences_group_add (group, row);
    }
  adw_preferences_page_add (ADW_PREFERENCES_PAGE (page), group);
  dw_dialog_show_page (GTK_WIDGET (parent), _ ("Search Tips"), page, 480, 680);
}
