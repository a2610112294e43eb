#include "transcript/dw-highlight.h"

#include <adwaita.h>

/* Names that are neither a language's id nor the extension of its files. */
static const char *const aliases[][2] = {
  { "bash", "sh" },    { "c#", "c-sharp" },     { "c++", "cpp" },
  { "console", "sh" }, { "csharp", "c-sharp" }, { "dockerfile", "docker" },
  { "golang", "go" },  { "javascript", "js" },  { "jsonc", "json" },
  { "jsonl", "json" }, { "make", "makefile" },  { "python", "python3" },
  { "shell", "sh" },   { "zsh", "sh" },
};

static GtkSourceLanguageManager *
get_languages (void)
{
  gtk_source_init ();
  return gtk_source_language_manager_get_default ();
}

GtkSourceLanguage *
dw_highlight_guess_language (const char *path)
{
  g_autofree char *name = g_path_get_basename (path);

  if (g_str_has_suffix (name, ".py"))
    return gtk_source_language_manager_get_language (get_languages (), "python3");
  return gtk_source_language_manager_guess_language (get_languages (), name, NULL);
}

GtkSourceLanguage *
dw_highlight_find_language (const char *name)
{
  g_autofree char *lower = g_ascii_strdown (name, -1);
  g_autofree char *file = g_strconcat ("code.", lower, NULL);
  const char *id = lower;
  GtkSourceLanguage *language;

  for (guint i = 0; i < G_N_ELEMENTS (aliases); i++)
    if (g_str_equal (lower, aliases[i][0]))
      id = aliases[i][1];
  language = gtk_source_language_manager_get_language (get_languages (), id);
  return language != NULL ? language : dw_highlight_guess_language (file);
}

GtkSourceStyleScheme *
dw_highlight_get_scheme (void)
{
  gboolean is_dark = adw_style_manager_get_dark (adw_style_manager_get_default ());

  gtk_source_init ();
  return gtk_source_style_scheme_manager_get_scheme (gtk_source_style_scheme_manager_get_default (),
                                                     is_dark ? "Adwaita-dark" : "Adwaita");
}

/* A language's rules are parsed again whenever no buffer has them, so one buffer is cached for
 * each. */
static GtkSourceBuffer *
get_buffer (GtkSourceLanguage *language)
{
  GtkSourceBuffer *buffer = g_object_get_data (G_OBJECT (language), "dw-buffer");

  if (buffer == NULL)
    {
      buffer = g_object_new (GTK_SOURCE_TYPE_BUFFER, "language", language, "enable-undo", FALSE,
                             "highlight-matching-brackets", FALSE, NULL);
      g_object_set_data (G_OBJECT (language), "dw-buffer", buffer);
    }
  gtk_source_buffer_set_style_scheme (buffer, dw_highlight_get_scheme ());
  return buffer;
}

/* Tags come in rising priority. A colour that goes with a background is unreadable without it. */
static GdkRGBA *
dup_colour (const GtkTextIter *iter)
{
  g_autoptr (GSList) tags = gtk_text_iter_get_tags (iter);
  GdkRGBA *colour = NULL;

  for (GSList *tag = tags; tag != NULL; tag = tag->next)
    {
      gboolean has_foreground;
      gboolean has_background;

      g_object_get (tag->data, "foreground-set", &has_foreground, "background-set", &has_background,
                    NULL);
      if (has_foreground && !has_background)
        {
          g_clear_pointer (&colour, gdk_rgba_free);
          g_object_get (tag->data, "foreground-rgba", &colour, NULL);
        }
    }
  return colour;
}

GArray *
dw_highlight (GtkSourceLanguage *language, const char *text, gsize from)
{
  GtkTextBuffer *buffer = GTK_TEXT_BUFFER (get_buffer (language));
  GArray *colours = g_array_new (FALSE, FALSE, sizeof (DwColour));
  const char *start = text + from;
  GtkTextIter iter;
  GtkTextIter last;

  gtk_text_buffer_set_text (buffer, text, -1);
  gtk_text_buffer_get_bounds (buffer, &iter, &last);
  gtk_source_buffer_ensure_highlight (GTK_SOURCE_BUFFER (buffer), &iter, &last);

  gtk_text_iter_set_offset (&iter, (int) g_utf8_pointer_to_offset (text, start));
  for (const char *at = start; !gtk_text_iter_is_end (&iter);)
    {
      g_autoptr (GdkRGBA) rgba = dup_colour (&iter);
      int offset = gtk_text_iter_get_offset (&iter);
      DwColour colour = { .start = at - start };

      gtk_text_iter_forward_to_tag_toggle (&iter, NULL);
      at = g_utf8_offset_to_pointer (at, gtk_text_iter_get_offset (&iter) - offset);
      if (rgba == NULL)
        continue;

      colour.end = at - start;
      colour.red = (guint16) (rgba->red * G_MAXUINT16);
      colour.green = (guint16) (rgba->green * G_MAXUINT16);
      colour.blue = (guint16) (rgba->blue * G_MAXUINT16);
      g_array_append_val (colours, colour);
    }
  return colours;
}
