#include "readers/common/dw-openai.h"

#include "pass/dw-call.h"

#include <string.h>

#define MAX_COUNT (G_GINT64_CONSTANT (1) << 40)

char *
dw_chat_dup_text (const DwJson *content)
{
  GString *joined = g_string_new (dw_json_string (content, NULL));

  DW_JSON_FOREACH (part, dw_json_is (content, DW_JSON_ARRAY) ? content : NULL)
    {
      const char *text = dw_json_string (part, part->type == DW_JSON_STRING ? NULL : "text");

      if (text == NULL)
        continue;
      if (joined->len > 0)
        g_string_append_c (joined, '\n');
      g_string_append (joined, text);
    }
  return g_string_free (joined, FALSE);
}

gboolean
dw_chat_add_image (DwPass *pass, const DwJson *part)
{
  const DwJson *url = dw_chat_pick (part, "image_url.url", "imageUrl.url", NULL);
  const DwJson *media_type = NULL;

  if (url != NULL)
    {
      dw_pass_add_image (pass, NULL, url, NULL);
      return TRUE;
    }
  if (!dw_json_equals (part, "type", "image"))
    return FALSE;

  media_type = dw_chat_pick (part, "mimeType", "mediaType", "source.media_type", NULL);
  dw_pass_add_image (pass, dw_json_string (media_type, NULL),
                     dw_chat_pick (part, "data", "source.data", NULL), NULL);
  return TRUE;
}

void
dw_chat_add_images (DwPass *pass, const DwJson *content)
{
  DW_JSON_FOREACH (part, content)
    dw_chat_add_image (pass, part);
}

DwEventId
dw_chat_add_content (DwPass *pass, DwEventKind kind, const DwJson *content)
{
  g_autofree char *text = dw_chat_dup_text (content);
  DwEventId event = dw_pass_add (pass, kind, text);

  dw_chat_add_images (pass, content);
  return event;
}

DwEventId
dw_chat_add_call (DwPass *pass, const DwJson *call)
{
  const DwJson *function = dw_json_member (call, "function");

  if (!dw_json_is (function, DW_JSON_OBJECT))
    function = call;
  return dw_pass_add_call (pass, dw_json_string (call, "id"), dw_json_string (function, "name"),
                           dw_json_member (function, "arguments"));
}

void
dw_chat_add_calls (DwPass *pass, const DwJson *calls)
{
  DW_JSON_FOREACH (call, calls)
    dw_chat_add_call (pass, call);
}

DwEventId
dw_chat_ensure_call (DwPass *pass, const char *call_id, const char *name)
{
  DwEventId call = dw_pass_find_call (pass, call_id);

  return call != DW_EVENT_NONE ? call : dw_pass_add_call (pass, call_id, name, NULL);
}

DwEventId
dw_chat_set_result (DwPass *pass, const char *call_id, const DwJson *content, gboolean is_error)
{
  g_autofree char *text = dw_chat_dup_text (content);
  DwEventId event = dw_chat_ensure_call (pass, call_id, NULL);

  dw_pass_set_result (pass, event, text, is_error);
  dw_chat_add_images (pass, content);
  return event;
}

void
dw_chat_add_error (DwPass *pass, const char *text)
{
  DwEventId event = dw_pass_add (pass, DW_EVENT_NOTICE, text);

  if (event != DW_EVENT_NONE)
    dw_pass_mark (pass, event, event + 1, DW_EVENT_ERROR, TRUE);
}

void
dw_chat_add_usage (DwPass *pass, const DwTokens *tokens, const DwJson *cost)
{
  double dollars = dw_json_is_number (cost) ? dw_json_double (cost, NULL) : DW_COST_UNKNOWN;

  if (dw_tokens_get_total (tokens) > 0 || dollars > 0)
    dw_pass_add_usage (pass, NULL, tokens, dollars);
}

void
dw_chat_subtract_cache (DwTokens *tokens)
{
  if (tokens->input >= tokens->cache_read + tokens->cache_write)
    tokens->input -= tokens->cache_read + tokens->cache_write;
}

char *
dw_chat_dup_between (const char *text, const char *open, const char *close)
{
  const char *start = text != NULL ? strstr (text, open) : NULL;
  const char *end = NULL;

  if (start == NULL)
    return NULL;

  start += strlen (open);
  end = g_strrstr (start, close);
  return end != NULL ? g_strndup (start, (gsize) (end - start)) : NULL;
}

gboolean
dw_chat_starts_with (const char *text, const char *const *prefixes)
{
  if (text == NULL)
    return FALSE;

  while (g_ascii_isspace (*text))
    text++;
  for (; *prefixes != NULL; prefixes++)
    if (strncmp (text, *prefixes, strlen (*prefixes)) == 0)
      return TRUE;
  return FALSE;
}

static const DwJson *
pick (const DwJson *object, va_list paths)
{
  const char *path = NULL;

  while ((path = va_arg (paths, const char *)) != NULL)
    {
      const DwJson *found = dw_json_get (object, path);

      if (found != NULL && found->type != DW_JSON_NULL)
        return found;
    }
  return NULL;
}

const DwJson *
dw_chat_pick (const DwJson *object, ...)
{
  const DwJson *found = NULL;
  va_list paths;

  va_start (paths, object);
  found = pick (object, paths);
  va_end (paths);
  return found;
}

const char *
dw_chat_pick_string (const DwJson *object, ...)
{
  const DwJson *found = NULL;
  va_list paths;

  va_start (paths, object);
  found = pick (object, paths);
  va_end (paths);
  return dw_json_string (found, NULL);
}

gint64
dw_chat_get_count (const DwJson *object, ...)
{
  const DwJson *found = NULL;
  va_list paths;

  va_start (paths, object);
  found = pick (object, paths);
  va_end (paths);
  return CLAMP (dw_json_int (found, NULL), 0, MAX_COUNT);
}

char *
dw_chat_dup_fields (const DwJson *object)
{
  g_autoptr (DwCall) call = dw_call_new (NULL, object);

  return g_strdup (call->input != NULL ? call->input : "");
}

DwJson *
dw_chat_parse_embedded (const char *text)
{
  static const char *const openings[] = { "{", "[", NULL };

  return dw_chat_starts_with (text, openings) ? dw_json_parse (text, -1, NULL) : NULL;
}
