#include "support/dw-test-chat.h"

#include "base/dw-time.h"
#include "json/dw-json-writer.h"

#define START "2026-03-02T09:00:00.000Z"

DwTestChat *
dw_test_chat_new (const char *id, const char *cwd)
{
  DwTestChat *self = g_new0 (DwTestChat, 1);
  g_autofree char *folder = dw_json_quote (cwd);
  g_autofree char *header = g_strdup_printf (
      "{\"type\":\"session\",\"version\":3,\"id\":\"%s\",\"timestamp\":\"" START "\",\"cwd\":%s}\n",
      id, folder);

  self->path = g_strdup_printf (".pi/agent/sessions/project/%s.jsonl", id);
  dw_test_write (self->path, header);
  return self;
}

void
dw_test_chat_free (DwTestChat *self)
{
  g_free (self->path);
  g_free (self);
}

void
dw_test_chat_add (DwTestChat *self, const char *members)
{
  guint number = ++self->n_entries;
  g_autofree char *time = dw_time_format (dw_time_parse (START) + (gint64) 1000 * number);
  g_autofree char *parent =
      self->parent > 0 ? g_strdup_printf ("\"e%u\"", self->parent) : g_strdup ("null");
  g_autofree char *line = g_strdup_printf (
      "{\"id\":\"e%u\",\"parentId\":%s,\"timestamp\":\"%s\",%s}\n", number, parent, time, members);

  self->parent = number;
  dw_test_append (self->path, line);
}

/* Takes @block. */
static void
add_message (DwTestChat *self, const char *role, const char *more, char *block)
{
  g_autofree char *content = block;
  g_autofree char *members =
      g_strdup_printf ("\"type\":\"message\",\"message\":{\"role\":\"%s\",%s\"content\":[{%s}]}",
                       role, more, content);

  dw_test_chat_add (self, members);
}

static char *
new_block (const char *type, const char *text)
{
  g_autofree char *quoted = dw_json_quote (text);

  return g_strdup_printf ("\"type\":\"%s\",\"%s\":%s", type, type, quoted);
}

void
dw_test_chat_ask (DwTestChat *self, const char *text)
{
  add_message (self, "user", "", new_block ("text", text));
}

void
dw_test_chat_reply (DwTestChat *self, const char *text)
{
  add_message (self, "assistant", "", new_block ("text", text));
}

void
dw_test_chat_think (DwTestChat *self, const char *text)
{
  add_message (self, "assistant", "", new_block ("thinking", text));
}

void
dw_test_chat_attach (DwTestChat *self, const char *media_type, const char *base64)
{
  g_autofree char *type = dw_json_quote (media_type);

  add_message (
      self, "user", "",
      g_strdup_printf ("\"type\":\"image\",\"mimeType\":%s,\"data\":\"%s\"", type, base64));
}

void
dw_test_chat_call (DwTestChat *self, const char *tool, const char *arguments, const char *output)
{
  g_autofree char *name = dw_json_quote (tool);

  add_message (self, "assistant", "",
               g_strdup_printf ("\"type\":\"toolCall\",\"id\":\"c%u\",\"name\":%s,\"arguments\":%s",
                                self->n_entries + 1, name, arguments));
  if (output != NULL)
    dw_test_chat_answer (self, output, FALSE);
}

void
dw_test_chat_answer (DwTestChat *self, const char *output, gboolean is_error)
{
  g_autofree char *more = g_strdup_printf ("\"toolCallId\":\"c%u\",\"isError\":%s,",
                                           self->n_entries, is_error ? "true" : "false");

  add_message (self, "toolResult", more, new_block ("text", output));
}
