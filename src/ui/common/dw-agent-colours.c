#include "common/dw-agent-colours.h"

#include <adwaita.h>

#define LEAST_LIGHTNESS_IN_DARK 0.5F

GdkRGBA
dw_agent_colours_get (const DwAgent *agent)
{
  const char *written = agent != NULL ? agent->spec->colour : NULL;
  GdkRGBA colour;
  float lightness;
  float white;

  /* The config can set it, so it is parsed and never copied into CSS. */
  if (written == NULL || !gdk_rgba_parse (&colour, written))
    return (GdkRGBA){ 0.6F, 0.6F, 0.6F, 1 };

  lightness = 0.3F * colour.red + 0.59F * colour.green + 0.11F * colour.blue;
  if (!adw_style_manager_get_dark (adw_style_manager_get_default ()) ||
      lightness >= LEAST_LIGHTNESS_IN_DARK)
    return colour;

  white = (LEAST_LIGHTNESS_IN_DARK - lightness) / (1 - lightness);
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
