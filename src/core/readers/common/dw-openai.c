#include "readers/common/dw-openai.h"

#include "readers/common/dw-reader-util.h"

gboolean
dw_openai_add_image (DwPass *pass, const DwJson *part)
{
  const DwJson *url = dw_reader_pick (part, "image_url.url", "imageUrl.url", NULL);
  const DwJson *media_type = NULL;

  if (url != NULL)
    {
      dw_pass_add_image (pass, NULL, url, NULL);
      return TRUE;
    }
  if (!dw_json_equals (part, "type", "image"))
    return FALSE;

  media_type = dw_reader_pick (part, "mimeType", "mediaType", "source.media_type", NULL);
  dw_pass_add_image (pass, dw_json_string (media_type, NULL),
                     dw_reader_pick (part, "data", "source.data", NULL), NULL);
  return TRUE;
}

void
dw_openai_add_images (DwPass *pass, const DwJson *content)
{
  DW_JSON_FOREACH (part, content)
    dw_openai_add_image (pass, part);
}

DwEventId
dw_openai_add_content (DwPass *pass, DwEventKind kind, const DwJson *content)
{
  g_autofree char *text = dw_reader_dup_text (content);
  DwEventId event = dw_pass_add (pass, kind, text);

  dw_openai_add_images (pass, content);
  return event;
}

DwEventId
dw_openai_add_call (DwPass *pass, const DwJson *call)
{
  const DwJson *function = dw_json_member (call, "function");

  if (!dw_json_is (function, DW_JSON_OBJECT))
    function = call;
  return dw_pass_add_call (pass, dw_json_string (call, "id"), dw_json_string (function, "name"),
                           dw_json_member (function, "arguments"));
}

void
dw_openai_add_calls (DwPass *pass, const DwJson *calls)
{
  DW_JSON_FOREACH (call, calls)
    dw_openai_add_call (pass, call);
}

DwEventId
dw_openai_add_result (DwPass *pass, const char *call_id, const DwJson *content, gboolean is_error)
{
  g_autofree char *text = dw_reader_dup_text (content);
  DwEventId event = dw_pass_answer_call (pass, call_id, text, is_error);

  dw_openai_add_images (pass, content);
  return event;
}
