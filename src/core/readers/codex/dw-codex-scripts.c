/* Gathers what the script of an "exec" call did, until its output comes. */
#include "readers/codex/dw-codex-private.h"

#include "json/dw-json-writer.h"

#include <string.h>

DwCodexScript *
dw_codex_open_script (DwCodex *self, DwEventId call, const char *source)
{
  DwCodexScript *script = g_new0 (DwCodexScript, 1);

  script->call = call;
  script->source = g_strdup (source);
  script->commands = g_string_new (NULL);
  script->output = g_string_new (NULL);
  script->diff = g_string_new (NULL);
  g_ptr_array_add (self->scripts, script);
  return script;
}

void
dw_codex_script_free (DwCodexScript *self)
{
  g_free (self->source);
  g_string_free (self->commands, TRUE);
  g_string_free (self->output, TRUE);
  g_string_free (self->diff, TRUE);
  g_free (self);
}

/* An event does not name the script that caused it. Of several, it is the one with @clue in it. */
DwCodexScript *
dw_codex_guess_script (DwCodex *self, const char *clue)
{
  g_autoptr (GString) quoted = NULL;

  if (self->scripts->len < 2 || clue == NULL)
    return self->scripts->len > 0 ? g_ptr_array_index (self->scripts, 0) : NULL;

  quoted = g_string_new (NULL);
  dw_json_append_string (quoted, clue, -1);
  for (guint i = 0; i < self->scripts->len * 2; i++)
    {
      DwCodexScript *script = g_ptr_array_index (self->scripts, i % self->scripts->len);

      if (strstr (script->source, i < self->scripts->len ? quoted->str : clue) != NULL)
        return script;
    }
  return g_ptr_array_index (self->scripts, 0);
}

DwCodexScript *
dw_codex_find_script (DwCodex *self, DwEventId call)
{
  for (guint i = 0; i < self->scripts->len; i++)
    if (((DwCodexScript *) g_ptr_array_index (self->scripts, i))->call == call)
      return g_ptr_array_index (self->scripts, i);
  return NULL;
}

void
dw_codex_append_lines (GString *out, const char *prefix, const char *text)
{
  while (text != NULL && *text != '\0')
    {
      gsize length = *prefix != '\0' ? strcspn (text, "\n") : strlen (text);

      g_string_append_len (g_string_append (out, prefix), text, (gssize) length);
      if (length == 0 || text[length - 1] != '\n')
        g_string_append_c (out, '\n');
      text += length + (text[length] != '\0');
    }
}

/* A script prints what it chooses to, and that may be cut short. The events have it all. */
void
dw_codex_finish_script (DwCodex *self, DwCodexScript *script, GString *printed, gboolean has_failed)
{
  g_autofree char *bare = g_strstrip (g_strdup (printed->str));
  GString *output = script->output;

  if (strstr (output->str, bare) == NULL)
    {
      if (strstr (printed->str, output->str) != NULL)
        output = printed;
      else
        g_string_append (output, printed->str);
    }

  dw_pass_set_result (self->pass, script->call, output->str, has_failed || script->has_failed);
  g_ptr_array_remove (self->scripts, script);
}

/* A turn that is interrupted can leave calls with no output. */
void
dw_codex_close_scripts (DwCodex *self)
{
  for (guint i = 0; i < self->scripts->len; i++)
    {
      const DwCodexScript *script = g_ptr_array_index (self->scripts, i);

      if (script->output->len > 0 || script->has_failed)
        dw_pass_set_result (self->pass, script->call, script->output->str, script->has_failed);
    }
  g_ptr_array_set_size (self->scripts, 0);
}
