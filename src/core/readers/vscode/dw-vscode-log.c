/* A chat as a log: its first line is the whole chat, and each later one edits that at a path. */
#include "readers/vscode/dw-vscode-private.h"

#include "json/dw-json-writer.h"

#include <glib/gi18n.h>

/* A damaged line can take elements with it. Up to this many are filled in, so that the later lines
 * still find theirs. */
#define MAX_LOST_ELEMENTS 16
#define MAX_PATH_LENGTH 32

typedef enum
{
  ENTRY_START,
  ENTRY_SET,
  ENTRY_APPEND,
  ENTRY_DELETE,
} EntryKind;

/* A value stays JSON text until an edit reaches into it. */
typedef struct
{
  char *key;
  char *text;
  GPtrArray *children; /* Node, in place of @text. */
  gboolean is_array;
  gboolean is_taken; /* A request, which keeps its position but has no value. */
  guint32 line;      /* Of the entry that set it. */
} Node;

struct DwVscodeLog
{
  DwPass *pass;
  Node chat;
  guint n_taken;
  guint32 source;
};

static void
node_clear (Node *self)
{
  g_clear_pointer (&self->text, g_free);
  g_clear_pointer (&self->children, g_ptr_array_unref);
  self->is_taken = FALSE;
}

static void
node_free (gpointer data)
{
  g_autofree Node *self = data;

  node_clear (self);
  g_free (self->key);
}

static void
node_set (Node *self, const DwJson *value, guint32 line)
{
  node_clear (self);
  self->line = line;
  self->text = value != NULL ? dw_json_to_text (value) : NULL;
}

static Node *
node_add (Node *self, const char *key, const DwJson *value, guint32 line)
{
  Node *child = g_new0 (Node, 1);

  child->key = g_strdup (key);
  node_set (child, value, line);
  g_ptr_array_add (self->children, child);
  return child;
}

/* Makes it an array or an object, with the children that it has if it was one. */
static void
node_open (Node *self, gboolean is_array)
{
  g_autoptr (DwJson) value = NULL;

  if (self->children != NULL && self->is_array == is_array)
    return;

  value = self->text != NULL ? dw_json_parse (self->text, -1, NULL) : NULL;
  node_clear (self);
  self->children = g_ptr_array_new_with_free_func (node_free);
  self->is_array = is_array;
  if (dw_json_is (value, is_array ? DW_JSON_ARRAY : DW_JSON_OBJECT))
    DW_JSON_FOREACH (child, value)
      node_add (self, child->key, child, self->line);
}

/* Opens it only if it is of that type already. */
static gboolean
node_try_open (Node *self, gboolean is_array)
{
  if (self->text != NULL && *self->text == (is_array ? '[' : '{'))
    node_open (self, is_array);
  return self->children != NULL && self->is_array == is_array;
}

/* In an open object. */
static Node *
node_find (const Node *self, const char *key)
{
  for (guint i = 0; i < self->children->len; i++)
    if (g_str_equal (((Node *) self->children->pdata[i])->key, key))
      return self->children->pdata[i];
  return NULL;
}

static gboolean
node_is_set (const Node *self)
{
  return self->text != NULL || self->children != NULL;
}

/* The child at a key or position, which is added if it is missing. NULL if @step is neither. */
static Node *
node_enter (Node *self, const DwJson *step)
{
  if (step->type == DW_JSON_STRING)
    {
      Node *child;

      node_open (self, FALSE);
      child = node_find (self, step->string);
      return child != NULL ? child : node_add (self, step->string, NULL, self->line);
    }
  if (step->type != DW_JSON_INT || step->integer < 0)
    return NULL;

  node_open (self, TRUE);
  if (step->integer >= (gint64) self->children->len + MAX_LOST_ELEMENTS)
    return NULL;
  while (step->integer >= self->children->len)
    node_add (self, NULL, NULL, self->line);
  return self->children->pdata[step->integer];
}

/* What is unset is left out, as JavaScript does. */
static void
node_write (const Node *self, GString *out)
{
  gsize start = out->len + 1;

  if (self->children == NULL)
    {
      g_string_append (out, self->text);
      return;
    }

  g_string_append_c (out, self->is_array ? '[' : '{');
  for (guint i = 0; i < self->children->len; i++)
    {
      const Node *child = self->children->pdata[i];

      if (!node_is_set (child))
        continue;
      if (!self->is_array)
        dw_json_append_key (out, child->key);
      else if (out->len > start)
        g_string_append_c (out, ',');
      node_write (child, out);
    }
  g_string_append_c (out, self->is_array ? ']' : '}');
}

static void
node_keep (DwState *state, Node *self)
{
  gboolean is_open = self->children != NULL;
  guint n_children = dw_state_count (state, is_open ? self->children->len : 0);

  dw_state_text (state, &self->key);
  dw_state_text (state, &self->text);
  DW_STATE_VALUE (state, is_open);
  DW_STATE_VALUE (state, self->is_array);
  DW_STATE_VALUE (state, self->is_taken);
  DW_STATE_VALUE (state, self->line);
  if (is_open && self->children == NULL)
    self->children = g_ptr_array_new_with_free_func (node_free);
  for (guint i = 0; is_open && i < n_children; i++)
    node_keep (state, dw_state_is_loading (state) ? node_add (self, NULL, NULL, 0)
                                                  : self->children->pdata[i]);
}

/* With "i", the array is first cut to that length. */
static void
append_elements (Node *array, const DwJson *entry, guint32 line)
{
  const DwJson *length = dw_json_member (entry, "i");

  node_open (array, TRUE);
  if (dw_json_is (length, DW_JSON_INT))
    g_ptr_array_set_size (array->children, (int) CLAMP (length->integer, 0, array->children->len));
  DW_JSON_FOREACH (element, dw_json_member (entry, "v"))
    node_add (array, NULL, element, line);
}

static gboolean
apply_entry (Node *chat, const DwJson *entry, guint32 line)
{
  const DwJson *kind = dw_json_member (entry, "kind");
  const DwJson *path = dw_json_member (entry, "k");
  Node *target = chat;

  if (!dw_json_is (kind, DW_JSON_INT) || kind->integer < ENTRY_START ||
      kind->integer > ENTRY_DELETE)
    return FALSE;

  if (kind->integer != ENTRY_START)
    {
      if (!dw_json_is (path, DW_JSON_ARRAY) || path->length == 0 || path->length > MAX_PATH_LENGTH)
        return FALSE;
      DW_JSON_FOREACH (step, path)
        if ((target = node_enter (target, step)) == NULL)
          return FALSE;
    }

  if (kind->integer == ENTRY_APPEND)
    append_elements (target, entry, line);
  else
    node_set (target, kind->integer != ENTRY_DELETE ? dw_json_member (entry, "v") : NULL, line);
  return TRUE;
}

DwVscodeLog *
dw_vscode_log_new (DwPass *pass)
{
  return g_memdup2 (&(DwVscodeLog){ pass }, sizeof (DwVscodeLog));
}

void
dw_vscode_log_free (DwVscodeLog *self)
{
  node_clear (&self->chat);
  g_free (self);
}

void
dw_vscode_log_keep (DwState *state, DwVscodeLog *self)
{
  node_keep (state, &self->chat);
  DW_STATE_VALUE (state, self->n_taken);
  DW_STATE_VALUE (state, self->source);
}

/* Node, or NULL if the chat has no such array. */
static GPtrArray *
get_requests (DwVscodeLog *self)
{
  Node *requests = node_try_open (&self->chat, FALSE) ? node_find (&self->chat, "requests") : NULL;

  return requests != NULL && node_try_open (requests, TRUE) ? requests->children : NULL;
}

void
dw_vscode_log_replay (DwVscodeLog *self, DwRecordIter *entries)
{
  const GPtrArray *requests;
  const DwJson *entry;

  while ((entry = dw_record_iter_next (entries)) != NULL)
    {
      DwPlace place = dw_pass_get_place (self->pass);

      self->source = place.source;
      if (!apply_entry (&self->chat, entry, place.line))
        dw_pass_report (self->pass, "log",
                        _ ("The edit is of an unknown kind, or has no valid path"));
    }

  requests = get_requests (self);
  for (guint i = 0; i < self->n_taken; i++)
    if (requests == NULL || i >= requests->len || !((const Node *) requests->pdata[i])->is_taken)
      dw_pass_restart (self->pass);
}

/* A copy, since each image is submitted too. */
static DwJson *
submit (DwVscodeLog *self, const char *stream, const char *opening, const Node *node,
        const char *closing)
{
  g_autoptr (GString) text = g_string_new (opening);

  node_write (node, text);
  g_string_append (text, closing);
  dw_pass_set_place (self->pass, (DwPlace){ self->source, node->line });
  return dw_json_copy (dw_pass_submit (self->pass, stream, text->str, (gssize) text->len));
}

DwJson *
dw_vscode_log_take_request (DwVscodeLog *self, guint n_to_leave)
{
  const GPtrArray *requests = get_requests (self);
  DwJson *record = NULL;

  while (record == NULL && requests != NULL && self->n_taken + n_to_leave < requests->len)
    {
      Node *request = requests->pdata[self->n_taken++];

      if (node_is_set (request))
        record = submit (self, "turn", "{\"requests\":[", request, "]}");
      node_clear (request);
      request->is_taken = TRUE;
    }
  return record;
}

DwJson *
dw_vscode_log_take_chat (DwVscodeLog *self)
{
  return node_is_set (&self->chat) ? submit (self, "chat", "", &self->chat, "") : NULL;
}
