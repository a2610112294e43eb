#include "records/dw-yaml.h"

#include "json/dw-json-writer.h"

#include <glib/gi18n.h>
#include <yaml.h>

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (yaml_parser_t, yaml_parser_delete)
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (yaml_event_t, yaml_event_delete)

/* What an open collection takes next. */
#define WANTS_ELEMENT '['
#define WANTS_KEY '{'
#define WANTS_VALUE ':'

static void
append_scalar (GString *json, const yaml_event_t *event, gboolean is_key)
{
  static const char *const nulls[] = { "", "~", "null", NULL };
  const char *text = (const char *) event->data.scalar.value;

  if (!is_key && event->data.scalar.style == YAML_PLAIN_SCALAR_STYLE &&
      g_strv_contains (nulls, text))
    text = NULL;
  dw_json_append_string (json, text, (gssize) event->data.scalar.length);
}

/* Writes what goes before a node, and tells whether that node is a key. */
static gboolean
begin_node (GString *json, GString *open)
{
  char *wants = open->len > 0 ? &open->str[open->len - 1] : NULL;

  if (wants == NULL)
    return FALSE;

  if (*wants == WANTS_VALUE)
    {
      g_string_append_c (json, ':');
      *wants = WANTS_KEY;
      return FALSE;
    }

  if (json->str[json->len - 1] != *wants)
    g_string_append_c (json, ',');
  if (*wants == WANTS_ELEMENT)
    return FALSE;

  *wants = WANTS_VALUE;
  return TRUE;
}

static void
append_event (GString *json, GString *open, const yaml_event_t *event)
{
  switch (event->type)
    {
    case YAML_SCALAR_EVENT:
      append_scalar (json, event, begin_node (json, open));
      break;
    case YAML_ALIAS_EVENT:
      begin_node (json, open);
      g_string_append (json, "null");
      break;
    case YAML_MAPPING_START_EVENT:
    case YAML_SEQUENCE_START_EVENT:
      begin_node (json, open);
      g_string_append_c (open, event->type == YAML_MAPPING_START_EVENT ? WANTS_KEY : WANTS_ELEMENT);
      g_string_append_c (json, open->str[open->len - 1]);
      break;
    case YAML_MAPPING_END_EVENT:
    case YAML_SEQUENCE_END_EVENT:
      g_string_truncate (open, open->len - 1);
      g_string_append_c (json, event->type == YAML_MAPPING_END_EVENT ? '}' : ']');
      break;
    default:
      break;
    }
}

char *
dw_yaml_to_json (GBytes *yaml, GError **error)
{
  g_auto (yaml_parser_t) parser = { 0 };
  g_autoptr (GString) json = g_string_new (NULL);
  g_autoptr (GString) open = g_string_new (NULL);
  gsize size = 0;
  const guchar *data = g_bytes_get_data (yaml, &size);

  yaml_parser_initialize (&parser);
  yaml_parser_set_input_string (&parser, size > 0 ? data : (const guchar *) "", size);

  while (json->len == 0 || open->len > 0)
    {
      g_auto (yaml_event_t) event = { 0 };

      if (!yaml_parser_parse (&parser, &event) || open->len > DW_JSON_MAX_DEPTH)
        {
          g_set_error (error, G_IO_ERROR, G_IO_ERROR_INVALID_DATA,
                       _ ("Line %u is not valid YAML: %s"), (guint) parser.problem_mark.line + 1,
                       parser.problem != NULL ? parser.problem : _ ("It is nested too deeply"));
          return NULL;
        }
      if (event.type == YAML_STREAM_END_EVENT)
        return g_strdup ("null");
      append_event (json, open, &event);
    }
  return g_string_free (g_steal_pointer (&json), FALSE);
}
