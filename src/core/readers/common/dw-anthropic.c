#include "readers/common/dw-anthropic.h"

#include "model/dw-notice.h"
#include "readers/common/dw-reader-util.h"

static DwEventId
add_media (DwPass *pass, const DwJson *block)
{
  const DwJson *media_type = dw_reader_pick (block, "source.media_type", "source.mediaType", NULL);
  const DwJson *name = dw_reader_pick (block, "title", "source.url", NULL);
  g_autofree char *notice = NULL;

  if (dw_json_equals (block, "type", "image"))
    return dw_pass_add_image (pass, dw_json_string (media_type, NULL),
                              dw_json_get (block, "source.data"), dw_json_string (name, NULL));

  if (name == NULL)
    name = media_type;
  if (!dw_json_equals (block, "type", "document") || !dw_json_is (name, DW_JSON_STRING))
    return DW_EVENT_NONE;

  notice = g_strdup_printf (DW_NOTICE_ATTACHED, name->string);
  return dw_pass_add (pass, DW_EVENT_NOTICE, notice);
}

void
dw_anthropic_add_media (DwPass *pass, const DwJson *content)
{
  DW_JSON_FOREACH (block, content)
    if (dw_json_member (block, "source") != NULL)
      add_media (pass, block);
}

static gboolean
is_readable (const char *key)
{
  return key == NULL || !(g_str_equal (key, "type") || g_str_has_prefix (key, "encrypted_"));
}

/* A tool that the service runs itself answers within the reply, and with data of its own kind. */
static DwEventId
add_service_result (DwPass *pass, const DwJson *block)
{
  const DwJson *content = dw_json_member (block, "content");
  g_autofree char *text = dw_reader_dup_text (content);
  g_autoptr (GString) found = g_string_new (text);

  DW_JSON_FOREACH (item, *text == '\0' ? content : NULL)
    {
      const char *url = dw_json_string (item, "url");

      if (url != NULL || (item->type == DW_JSON_STRING && is_readable (item->key)))
        g_string_append_printf (found, "%s\n", url != NULL ? url : item->string);
    }
  return dw_anthropic_add_result (pass, block, found->str,
                                  dw_json_get (content, "error_code") != NULL);
}

DwEventId
dw_anthropic_add (DwPass *pass, const DwJson *block)
{
  const char *type = dw_json_string (block, "type");

  if (type == NULL)
    return DW_EVENT_NONE;
  if (g_str_equal (type, "text"))
    return dw_pass_add (pass, DW_EVENT_ASSISTANT, dw_json_string (block, "text"));
  if (g_str_equal (type, "thinking"))
    return dw_pass_add (pass, DW_EVENT_REASONING, dw_json_string (block, "thinking"));
  if (g_str_has_suffix (type, "tool_use"))
    return dw_pass_add_call (pass, dw_json_string (block, "id"), dw_json_string (block, "name"),
                             dw_json_member (block, "input"));
  if (g_str_has_suffix (type, "tool_result"))
    return add_service_result (pass, block);
  return add_media (pass, block);
}

void
dw_anthropic_add_reply (DwPass *pass, const DwJson *content)
{
  dw_pass_add (pass, DW_EVENT_ASSISTANT, dw_json_string (content, NULL));
  DW_JSON_FOREACH (block, content)
    dw_anthropic_add (pass, block);
}

DwEventId
dw_anthropic_add_result (DwPass *pass, const DwJson *block, const char *output, gboolean is_error)
{
  const DwJson *content = dw_json_member (block, "content");
  g_autofree char *joined = NULL;
  DwEventId call =
      dw_pass_answer_call (pass, dw_json_string (block, "tool_use_id"),
                           output != NULL ? output : dw_reader_get_text (content, &joined),
                           is_error || dw_json_bool (block, "is_error"));

  dw_anthropic_add_media (pass, content);
  return call;
}
