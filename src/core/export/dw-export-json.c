/* The document that `driftwood show --json` prints, with the data of images added. */
#include "export/dw-export-writer.h"

#include <string.h>

static void
begin (GString *out, const DwExportHead *head)
{
  g_autofree char *text = dw_object_to_text (head->json);

  *strrchr (text, '}') = '\0';
  g_string_append_printf (out, "%s,\n  \"events\": [", g_strchomp (text));
}

static void
add (GString *out, const DwExportItem *item)
{
  g_autoptr (JsonObject) object = dw_event_to_json (item->event);
  g_autofree char *text = NULL;
  g_auto (GStrv) lines = NULL;

  if (item->image != NULL)
    {
      g_autofree char *data =
          g_base64_encode (g_bytes_get_data (item->image, NULL), g_bytes_get_size (item->image));

      json_object_set_string_member (object, "data", data);
    }

  text = g_strchomp (dw_object_to_text (object));
  lines = g_strsplit (text, "\n", -1);
  if (!item->is_first)
    g_string_append_c (out, ',');
  for (char **line = lines; *line != NULL; line++)
    g_string_append (g_string_append (out, "\n    "), *line);
}

const DwExportWriter dw_json_writer = {
  .name = "json",
  .has_images = TRUE,
  .begin = begin,
  .add = add,
  .end = "\n  ]\n}\n",
};
