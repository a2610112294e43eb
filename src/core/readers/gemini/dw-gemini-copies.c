/* A compaction keeps the latest turns by writing them again after its summary, under new ids and
 * without their times, thoughts or tokens. Only their text tells them from new messages. */
#include "readers/gemini/dw-gemini-private.h"

#include "readers/common/dw-gemini-parts.h"

#include <string.h>

guint64
dw_gemini_hash_message (const DwJson *record)
{
  g_autofree char *text =
      g_strstrip (dw_gemini_parts_dup_text (dw_json_member (record, "content")));

  return dw_hash (text, strlen (text), (guint64) dw_json_equals (record, "type", "gemini"));
}

void
dw_gemini_begin_copies (DwGemini *self)
{
  dw_gemini_end_copies (self);
  self->n_summarised = self->standing->len - 1;
}

/* The position after the last message before @end that has this hash, or 0. */
static guint
find_original (const DwGemini *self, guint64 hash, guint end)
{
  while (end > 0 && ((DwGeminiMessage *) g_ptr_array_index (self->standing, end - 1))->hash != hash)
    end--;
  return end;
}

gboolean
dw_gemini_is_copy (DwGemini *self, const DwGeminiMessage *message, const DwJson *record)
{
  if (dw_json_string (record, "model") != NULL)
    dw_gemini_end_copies (self);
  return find_original (self, message->hash, self->n_summarised) > 0;
}

/* A later rewind names the copy, so that takes over the events of its original. */
void
dw_gemini_end_copies (DwGemini *self)
{
  guint end = self->n_summarised;

  for (guint i = self->standing->len; end > 0 && i-- > self->n_summarised;)
    {
      DwGeminiMessage *copy = g_ptr_array_index (self->standing, i);
      guint found = copy->is_copy ? find_original (self, copy->hash, end) : 0;
      DwGeminiMessage *original;

      if (found == 0)
        continue;

      end = found - 1;
      original = g_ptr_array_index (self->standing, end);
      g_array_append_vals (copy->events, original->events->data, original->events->len);
    }
  self->n_summarised = 0;
}
