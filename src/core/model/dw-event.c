#include "model/dw-event.h"

#include "base/dw-text.h"

void
dw_event_free (DwEvent *self)
{
  for (int i = 0; i < DW_N_FIELDS; i++)
    g_free (self->fields[i]);
  g_free (self);
}

const char *
dw_event_kind_get_name (DwEventKind kind)
{
  static const char *const names[] = { "user",    "assistant",  "reasoning", "tool",    "image",
                                       "command", "compaction", "notice",    "context", "unread" };

  return names[MIN (kind, DW_EVENT_UNREAD)];
}

gboolean
dw_event_is_shown (DwEventKind kind, DwEventFlags flags)
{
  return (kind < DW_EVENT_CONTEXT || kind == DW_EVENT_UNREAD) && (flags & DW_EVENT_ABANDONED) == 0;
}

gboolean
dw_event_is_included (DwEventKind kind, DwEventFlags flags, gboolean all)
{
  return all ? kind != DW_EVENT_RETRACTED : dw_event_is_shown (kind, flags);
}

gboolean
dw_event_is_start_of (const DwEvent *self, const DwEvent *other)
{
  const char *start = self->fields[DW_FIELD_TEXT];
  const char *whole = other->fields[DW_FIELD_TEXT];

  return (self->kind == DW_EVENT_ASSISTANT || self->kind == DW_EVENT_REASONING) &&
         self->kind == other->kind && self->time == other->time && start != NULL && whole != NULL &&
         g_str_has_prefix (whole, start);
}

guint32
dw_event_hash_image (const DwJson *data)
{
  /* Images are large, and begin and end alike, so the middle tells them apart. */
  gsize from = data->length / 2;

  return (guint32) dw_hash (data->string + from, MIN (data->length - from, 1024), data->length) | 1;
}

JsonObject *
dw_event_to_json (const DwEvent *self)
{
  JsonObject *object = json_object_new ();
  const char *text = self->fields[DW_FIELD_TEXT];
  const char *input = self->fields[DW_FIELD_INPUT];
  const char *output = self->fields[DW_FIELD_OUTPUT];

  json_object_set_int_member (object, "id", self->id);
  json_object_set_string_member (object, "kind", dw_event_kind_get_name (self->kind));
  json_object_set_string_member (object, "text", text != NULL ? text : "");
  dw_object_set_time (object, "time", self->time);
  json_object_set_boolean_member (object, "abandoned", (self->flags & DW_EVENT_ABANDONED) != 0);
  json_object_set_boolean_member (object, "inherited", (self->flags & DW_EVENT_INHERITED) != 0);
  json_object_set_boolean_member (object, "is_error", (self->flags & DW_EVENT_ERROR) != 0);

  if (output == NULL && (self->flags & DW_EVENT_ANSWERED) != 0)
    output = "";
  if (self->kind == DW_EVENT_TOOL || self->kind == DW_EVENT_COMMAND)
    json_object_set_string_member (object, "output", output);

  if (self->kind == DW_EVENT_IMAGE)
    json_object_set_string_member (object, "media_type", self->fields[DW_FIELD_NAME]);

  if (self->kind >= DW_EVENT_UNREAD)
    {
      json_object_set_string_member (object, "found_in", self->fields[DW_FIELD_NAME]);
      json_object_set_boolean_member (object, "is_conversation", self->kind == DW_EVENT_UNREAD);
    }

  if (self->kind == DW_EVENT_TOOL)
    {
      json_object_set_string_member (object, "name", self->fields[DW_FIELD_NAME]);
      json_object_set_string_member (object, "input", input != NULL ? input : "");
      json_object_set_string_member (object, "diff", self->fields[DW_FIELD_DIFF]);
      json_object_set_string_member (object, "subagent", self->fields[DW_FIELD_SUBAGENT]);
    }
  return object;
}
