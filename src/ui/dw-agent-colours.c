#include "dw-agent-colours.h"

#include <gtk/gtk.h>

void
dw_agent_colours_apply (const DwContext *context)
{
  static GtkCssProvider *provider;
  g_autoptr (GString) css = g_string_new (NULL);

  for (guint i = 0; i < context->agents->len; i++)
    {
      const DwAgent *agent = context->agents->pdata[i];
      const char *written = dw_json_string (agent->descriptor, "colour");
      g_autofree char *colour = NULL;
      GdkRGBA parsed;

      /* The config can set it, so it is parsed rather than pasted. */
      if (written == NULL || !gdk_rgba_parse (&parsed, written))
        continue;
      colour = gdk_rgba_to_string (&parsed);
      g_string_append_printf (css, ".agent-dot.agent-%s { background: %s; }\n", agent->key, colour);
    }

  if (provider == NULL)
    {
      provider = gtk_css_provider_new ();
      gtk_style_context_add_provider_for_display (gdk_display_get_default (),
                                                  GTK_STYLE_PROVIDER (provider),
                                                  GTK_STYLE_PROVIDER_PRIORITY_APPLICATION + 1);
    }
  gtk_css_provider_load_from_data (provider, css->str, -1);
}
