#include "dw-stub-model.h"

#include "json/dw-bundle.h"
#include "json/dw-json-builder.h"
#include "json/dw-json-writer.h"
#include "json/dw-template.h"

#include <string.h>

/* Beyond the script's own steps: titles, warm-ups and retries. */
#define SPARE_REQUESTS 30

struct DwStubModel
{
  const DwJson *steps;
  const char *marker;
  const char *cue; /* In every request that the script answers. */
  DwJson *shell_tools;
  guint n_requests;
  guint n_side_requests;
  const char *protocol;
  GPtrArray *offered; /* The names of the tools in the latest request that had any. */
  JsonArray *served;
};

/* A tool of the request, in any protocol's spelling. */
typedef struct
{
  const char *name;
  const char *space; /* Its namespace, or NULL. */
  const DwJson *properties;
  gboolean is_freeform;
} Tool;

DwStubModel *
dw_stub_model_new (const DwJson *script, const char *marker)
{
  DwStubModel *self = g_new0 (DwStubModel, 1);

  self->steps = dw_json_get (script, "steps");
  self->marker = marker;
  self->cue = dw_json_bool (script, "exact_prompt") ? dw_json_string (script, "prompt") : marker;
  self->shell_tools = dw_bundle_load ("prebump/tools.json");
  self->offered = g_ptr_array_new_null_terminated (0, g_free, TRUE);
  self->served = json_array_new ();
  return self;
}

void
dw_stub_model_free (DwStubModel *self)
{
  g_free (self->shell_tools);
  g_ptr_array_unref (self->offered);
  json_array_unref (self->served);
  g_free (self);
}

static guint
count_steps (const DwStubModel *self)
{
  return dw_json_is (self->steps, DW_JSON_ARRAY) ? self->steps->length : 0;
}

static gboolean
mentions (const DwJson *request, const char *text)
{
  for (const DwJson *value = request; value < request + request->span; value++)
    if (value->type == DW_JSON_STRING && strstr (value->string, text) != NULL)
      return TRUE;
  return FALSE;
}

static const DwJson *
find_properties (const DwJson *tool)
{
  static const char *const paths[] = { "parameters.properties", "input_schema.properties",
                                       "parametersJsonSchema.properties" };

  for (gsize i = 0; i < G_N_ELEMENTS (paths); i++)
    if (dw_json_get (tool, paths[i]) != NULL)
      return dw_json_get (tool, paths[i]);
  return NULL;
}

static void
collect_tools (GArray *tools, const DwJson *list, const char *space)
{
  DW_JSON_FOREACH (entry, list)
    {
      const DwJson *function = dw_json_get (entry, "function");
      const DwJson *own = function != NULL ? function : entry;
      Tool tool = { dw_json_string (own, "name"), space, find_properties (own),
                    dw_json_equals (entry, "type", "custom") && find_properties (own) == NULL };

      collect_tools (tools, dw_json_get (entry, "functionDeclarations"), NULL);
      if (dw_json_equals (entry, "type", "namespace"))
        collect_tools (tools, dw_json_get (entry, "tools"), tool.name);
      else if (tool.name != NULL)
        g_array_append_val (tools, tool);
    }
}

static GArray *
list_tools (DwStubModel *self, const DwJson *request)
{
  GArray *tools = g_array_new (FALSE, FALSE, sizeof (Tool));

  collect_tools (tools, dw_json_get (request, "tools"), NULL);
  DW_JSON_FOREACH (item, dw_json_get (request, "input"))
    if (dw_json_equals (item, "type", "additional_tools"))
      collect_tools (tools, dw_json_get (item, "tools"), NULL);

  if (tools->len > 0)
    g_ptr_array_set_size (self->offered, 0);
  for (guint i = 0; i < tools->len; i++)
    g_ptr_array_add (self->offered, g_strdup (g_array_index (tools, Tool, i).name));
  return tools;
}

static const Tool *
pick_shell (const DwStubModel *self, GArray *tools)
{
  const DwJson *freeform = dw_json_get (self->shell_tools, "freeform");

  DW_JSON_FOREACH (name, dw_json_get (self->shell_tools, "names"))
    for (guint i = 0; i < tools->len; i++)
      {
        const Tool *tool = &g_array_index (tools, Tool, i);

        if (g_ascii_strcasecmp (tool->name, name->string) == 0 &&
            (!tool->is_freeform || dw_json_member (freeform, tool->name) != NULL))
          return tool;
      }
  return NULL;
}

/* Of all the arguments that shell tools are known to take, those in this one's schema. */
static char *
dup_arguments (const DwStubModel *self, const Tool *tool, const char *command)
{
  g_autoptr (GHashTable) values = dw_template_values_new ();
  g_autoptr (GString) quoted = g_string_new (NULL);
  GString *arguments;

  dw_json_append_string (quoted, command, -1);
  dw_template_set (values, "command", command);
  dw_template_set (values, "quoted_command", quoted->str);
  if (tool->is_freeform)
    return dw_template_fill (
        values, dw_json_member (dw_json_get (self->shell_tools, "freeform"), tool->name)->string);

  arguments = g_string_new ("{");
  DW_JSON_FOREACH (argument, dw_json_get (self->shell_tools, "arguments"))
    {
      g_autofree char *value = dw_template_fill_json (values, argument);

      if (dw_json_member (tool->properties, argument->key) == NULL &&
          (tool->properties != NULL || !g_str_equal (argument->key, "command")))
        continue;

      dw_json_append_key (arguments, argument->key);
      g_string_append (arguments, value);
    }
  return g_string_free (g_string_append_c (arguments, '}'), FALSE);
}

/* Only letters and digits, which no agent rewrites. */
static char *
dup_step_id (const DwStubModel *self, guint position)
{
  return g_strdup_printf ("%ss%03u", self->marker, position);
}

/* Each request repeats the conversation, so retries and side calls cannot lose the place. */
static guint
find_position (const DwStubModel *self, const DwJson *request)
{
  for (guint position = count_steps (self); position > 0; position--)
    {
      const DwJson *step = dw_json_element (self->steps, position - 1);
      const char *reply =
          dw_json_get (step, "command") == NULL ? dw_json_string (step, "text") : NULL;
      g_autofree char *id = dup_step_id (self, position - 1);

      if (mentions (request, id) || (reply != NULL && mentions (request, reply)))
        return position;
    }
  return 0;
}

static void
note_answer (DwStubModel *self, guint position, const DwJson *request)
{
  g_auto (GStrv) pieces = dw_json_dup_strv (dw_json_element (self->steps, position), "output");
  gboolean has_all = TRUE;

  for (GStrv piece = pieces; *piece != NULL; piece++)
    has_all = has_all && mentions (request, *piece);
  if (position < json_array_get_length (self->served))
    json_object_set_boolean_member (json_array_get_object_element (self->served, position),
                                    "answered", has_all);
}

static void
note_reply (DwStubModel *self, guint position, const DwReply *reply)
{
  JsonObject *step;
  JsonObject *tokens;

  if (position != json_array_get_length (self->served))
    return;

  step = dw_array_add_object (self->served);
  tokens = dw_tokens_to_json (&reply->tokens);
  json_object_set_int_member (tokens, "reasoning", reply->reasoning_tokens);
  json_object_set_object_member (step, "tokens", tokens);
  json_object_set_string_member (step, "tool", reply->tool);
}

static void
play_step (DwStubModel *self, const DwStubProtocol *wire, guint position, const Tool *tool,
           DwReply *reply, GString *out)
{
  const DwJson *step = dw_json_element (self->steps, position);
  const char *command = dw_json_string (step, "command");
  g_autofree char *id = dup_step_id (self, position);
  g_autofree char *arguments = command != NULL ? dup_arguments (self, tool, command) : NULL;

  reply->id = id;
  reply->reasoning = dw_json_string (step, "reasoning");
  reply->text = dw_json_string (step, "text");
  reply->tokens.input = dw_json_int (step, "tokens.input");
  reply->tokens.output = dw_json_int (step, "tokens.output");
  reply->tokens.cache_read = dw_json_int (step, "tokens.cache_read");
  reply->tokens.cache_write = wire->has_cache_write ? dw_json_int (step, "tokens.cache_write") : 0;
  reply->reasoning_tokens = dw_json_int (step, "tokens.reasoning");
  if (command != NULL)
    {
      reply->tool = tool->name;
      reply->tool_space = tool->space;
      reply->arguments = arguments;
      reply->is_freeform = tool->is_freeform;
    }

  self->protocol = wire->name;
  note_reply (self, position, reply);
  wire->stream (reply, out);
  reply->id = reply->arguments = NULL;
}

void
dw_stub_model_answer (DwStubModel *self, const DwStubProtocol *wire, const DwJson *request,
                      gboolean is_streamed, GString *out)
{
  g_autoptr (GArray) tools = list_tools (self, request);
  const Tool *shell = pick_shell (self, tools);
  const char *model = dw_json_string (request, "model");
  guint position = find_position (self, request);
  g_autofree char *side_id = g_strdup_printf ("side%08x", g_random_int ());
  DwReply reply = { .model = model != NULL ? model : "stub-model" };

  self->n_requests++;
  if (shell != NULL && is_streamed && mentions (request, self->cue) &&
      position < count_steps (self))
    {
      if (position > 0)
        note_answer (self, position - 1, request);
      play_step (self, wire, position, shell, &reply, out);
      return;
    }

  /* It costs no tokens, so the totals hold whether or not the agent counts side calls. */
  self->n_side_requests++;
  reply.id = side_id;
  reply.text = "Tide table check";
  (is_streamed ? wire->stream : wire->write_text) (&reply, out);
}

gboolean
dw_stub_model_is_exhausted (const DwStubModel *self)
{
  return self->n_requests >= count_steps (self) + SPARE_REQUESTS;
}

char *
dw_stub_model_dup_log (const DwStubModel *self)
{
  g_autoptr (JsonObject) log = json_object_new ();

  json_object_set_string_member (log, "protocol", self->protocol);
  json_object_set_int_member (log, "requests", self->n_requests);
  json_object_set_int_member (log, "side_requests", self->n_side_requests);
  dw_object_set_strv (log, "offered_tools", (const char *const *) self->offered->pdata);
  json_object_set_boolean_member (log, "finished",
                                  json_array_get_length (self->served) == count_steps (self));
  json_object_set_array_member (log, "steps", json_array_ref (self->served));
  return dw_object_to_text (log);
}
