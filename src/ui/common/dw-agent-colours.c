#include "common/dw-agent-colours.h"

#include <adwaita.h>

/* How much white goes into black in the dark style. Lighter colours get less, and keep their order,
 * so two that differ only in lightness still differ. */
#define MOST_WHITE 0.25F

GdkRGBA
dw_agent_colours_get (const DwAgent *agent)
{
  const char *written = agent != NULL ? agent->spec->colour : NULL;
  GdkRGBA colour;
  float darkness;
  float white;

  /* The config can set it, so it is parsed and never copied into CSS. */
  if (written == NULL || !gdk_rgba_parse (&colour, written))
    return (GdkRGBA){ 0.6F, 0.6F, 0.6F, 1 };

  if (!adw_style_manager_get_dark (adw_style_manager_get_default ()))
    return colour;

  darkness = 1 - (0.3F * colour.red + 0.59F * colour.green + 0.11F * colour.blue);
  white = MOST_WHITE * darkness * darkness;
  return (GdkRGBA){ colour.red + (1 - colour.red) * white,
                    colour.green + (1 - colour.green) * white,
                    colour.blue + (1 - colour.blue) * white, colour.alpha };
}

void
dw_agent_colours_apply (const DwContext *context)
{
  static GtkCssProvider *provider;
  g_autoptr (GString) css = g_string_new (NULL);

  for (guint i = 0; i < context->agents->len; i++)
    {
      const DwAgent *agent = context->agents->pdata[i];
      GdkRGBA parsed = dw_agent_colours_get (agent);
      g_autofree char *colour = gdk_rgba_to_string (&parsed);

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
