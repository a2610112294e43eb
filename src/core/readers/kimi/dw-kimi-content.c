#include "readers/common/dw-openai.h"
#include "readers/kimi/dw-kimi.h"

#include <string.h>

#define BLOB_SCHEME "blobref:"

/* A large image is "blobref:MEDIA_TYPE;HASH", with its bytes in "blobs/HASH" beside the log. */
static void
add_blob (DwPass *pass, const char *reference)
{
  const char *hash = strrchr (reference, ';');
  g_autofree char *media_type = g_strndup (reference, strcspn (reference, ";"));
  g_autofree char *folder = g_path_get_dirname (dw_unit_get_main (dw_pass_get_unit (pass))->path);
  g_autofree char *path = NULL;
  g_autofree char *base64 = NULL;
  g_autofree char *json = NULL;
  g_autoptr (GBytes) bytes = NULL;
  DwPlace place = dw_pass_get_place (pass);

  if (hash != NULL && strpbrk (hash, "/.") == NULL)
    {
      path = g_build_filename (folder, "blobs", hash + 1, NULL);
      bytes = dw_pass_load (pass, path, DW_OPEN_DEFAULT);
    }
  if (bytes != NULL)
    {
      base64 = g_base64_encode (g_bytes_get_data (bytes, NULL), g_bytes_get_size (bytes));
      json = g_strconcat ("{\"data\":\"", base64, "\"}", NULL);
    }

  dw_pass_add_image (
      pass, media_type,
      json != NULL ? dw_json_member (dw_pass_submit (pass, "blob", json, -1), "data") : NULL, NULL);
  dw_pass_set_place (pass, place);
}

static void
add_image (DwPass *pass, const DwJson *part)
{
  const char *url = dw_json_string (part, "imageUrl.url");

  if (url != NULL && g_str_has_prefix (url, BLOB_SCHEME))
    add_blob (pass, url + strlen (BLOB_SCHEME));
  else
    dw_chat_add_image (pass, part);
}

void
dw_kimi_add_content (DwPass *pass, DwEventKind kind, const DwJson *content)
{
  g_autofree char *text = NULL;

  if (dw_json_is (content, DW_JSON_OBJECT))
    {
      dw_pass_add (pass, DW_EVENT_REASONING, dw_json_string (content, "think"));
      dw_pass_add (pass, kind, dw_json_string (content, "text"));
      add_image (pass, content);
      return;
    }

  DW_JSON_FOREACH (part, content)
    dw_pass_add (pass, DW_EVENT_REASONING, dw_json_string (part, "think"));
  text = dw_chat_dup_text (content);
  dw_pass_add (pass, kind, text);
  DW_JSON_FOREACH (part, content)
    add_image (pass, part);
}

DwEventId
dw_kimi_set_result (DwPass *pass, const char *call_id, const DwJson *output, gboolean is_error)
{
  g_autofree char *text = dw_chat_dup_text (output);
  DwEventId call = dw_chat_ensure_call (pass, call_id, NULL);

  dw_pass_set_result (pass, call, text, is_error);
  DW_JSON_FOREACH (part, output)
    add_image (pass, part);
  return call;
}
