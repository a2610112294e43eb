#include "export/dw-readable.h"

#include "base/dw-text.h"
#include "model/dw-notice.h"

#include <glib/gi18n.h>
#include <string.h>

#define MAX_ATTACHMENTS 64

static char *
make_readable (char *text)
{
  char *plain;
  gsize blank = 0;

  for (char *at = strchr (text, '\r'); at != NULL; at = strchr (at + 1, '\r'))
    if (at[1] != '\n' && at[1] != '\r')
      *at = '\n';

  plain = g_strchomp (dw_text_strip_controls (text));
  for (gsize i = 0; g_ascii_isspace (plain[i]); i++)
    if (plain[i] == '\n')
      blank = i + 1;
  memmove (plain, plain + blank, strlen (plain + blank) + 1);

  if (*plain == '\0')
    g_clear_pointer (&plain, g_free);
  return plain;
}

void
dw_event_make_readable (DwEvent *event)
{
  g_return_if_fail (event != NULL);

  dw_event_translate_notice (event);
  for (guint field = 0; field < DW_N_FIELDS; field++)
    {
      g_autofree char *text = event->fields[field];

      if (text != NULL)
        event->fields[field] = make_readable (text);
    }
}

const char *
dw_event_get_label (const DwEvent *event)
{
  g_return_val_if_fail (event != NULL, NULL);

  switch (event->kind)
    {
    case DW_EVENT_TOOL:
      return event->fields[DW_FIELD_NAME] != NULL ? event->fields[DW_FIELD_NAME] : _ ("Tool");
    case DW_EVENT_REASONING:
      return _ ("Reasoning");
    case DW_EVENT_IMAGE:
      return _ ("Image");
    case DW_EVENT_COMMAND:
      return _ ("Command");
    case DW_EVENT_COMPACTION:
      return _ ("Conversation compacted");
    case DW_EVENT_CONTEXT:
      return _ ("Injected context");
    case DW_EVENT_UNREAD:
    case DW_EVENT_UNREAD_CONTEXT:
      return _ ("Text in an unknown format");
    default:
      return event->flags & DW_EVENT_ERROR ? _ ("Error") : _ ("Notice");
    }
}

const char *
dw_session_get_prompter (const DwSession *session)
{
  g_return_val_if_fail (session != NULL, NULL);

  return session->parent_id != NULL ? _ ("Task") : _ ("You");
}

gboolean
dw_event_kind_is_spoken (DwEventKind kind)
{
  return kind != DW_EVENT_COMPACTION && kind != DW_EVENT_NOTICE && kind < DW_EVENT_CONTEXT;
}

/* The nearest kind in one direction that is not an attachment. The search is bounded, so that a
 * session of nothing but images takes linear time. */
static DwEventKind
find_neighbour (const GArray *outline, DwEventId id, int direction)
{
  for (int i = 0; i < MAX_ATTACHMENTS && (id += direction) < outline->len; i++)
    {
      DwEventKind kind = g_array_index (outline, DwOutlineItem, id).kind;

      if (kind != DW_EVENT_IMAGE && kind < DW_EVENT_CONTEXT)
        return kind;
    }
  return DW_EVENT_NOTICE;
}

gboolean
dw_outline_is_yours (const GArray *outline, DwEventId id)
{
  DwEventKind kind = g_array_index (outline, DwOutlineItem, id).kind;

  if (kind != DW_EVENT_IMAGE)
    return kind == DW_EVENT_USER || kind == DW_EVENT_COMMAND;

  kind = find_neighbour (outline, id, -1);
  if (kind == DW_EVENT_ASSISTANT)
    return find_neighbour (outline, id, 1) == DW_EVENT_USER;
  return kind != DW_EVENT_TOOL && kind != DW_EVENT_REASONING;
}

const char *
dw_image_sniff_type (GBytes *image)
{
  gsize size;
  const char *data = g_bytes_get_data (image, &size);

  if (size < 12)
    return NULL;
  if (memcmp (data, "\x89PNG", 4) == 0)
    return "image/png";
  if (memcmp (data, "\xff\xd8\xff", 3) == 0)
    return "image/jpeg";
  if (memcmp (data, "GIF8", 4) == 0)
    return "image/gif";
  if (memcmp (data, "RIFF", 4) == 0 && memcmp (data + 8, "WEBP", 4) == 0)
    return "image/webp";
  return NULL;
}
