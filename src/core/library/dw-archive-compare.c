#include "library/dw-archive-compare.h"

/* One for each field of each event. */
typedef struct
{
  guint64 hash;
  gsize length;
  gboolean covers;
} Text;

typedef struct
{
  GArray *texts;
  const DwTextDigest *earlier;
} Reading;

static void
append_cb (gpointer data, DwEventId event, gint64 time, DwPlace place, guint32 image_value)
{
  g_array_set_size (((Reading *) data)->texts, (event + 1) * DW_N_FIELDS);
}

/* A reply or an output that is still streaming only gets longer, so a start that is equal counts.
 */
static void
update_cb (gpointer data, DwEventId event, DwEventKind kind, DwField field, const char *text,
           gsize length)
{
  Reading *self = data;
  guint position = event * DW_N_FIELDS + field;
  Text *now = &g_array_index (self->texts, Text, position);

  *now = (Text){ dw_hash (text, length, kind), length };
  if (self->earlier != NULL && position < self->earlier->texts->len)
    {
      const Text *before = &g_array_index (self->earlier->texts, Text, position);

      now->covers =
          length >= before->length && dw_hash (text, before->length, kind) == before->hash;
    }
}

static gboolean
covers (const DwTextDigest *self, const DwTextDigest *earlier)
{
  if (self->n_events < earlier->n_events || self->texts->len < earlier->texts->len)
    return FALSE;
  if (earlier->n_events > 0 && self->n_unreadable > earlier->n_unreadable)
    return FALSE;

  for (guint i = 0; i < earlier->texts->len; i++)
    if (g_array_index (earlier->texts, Text, i).length > 0 &&
        !g_array_index (self->texts, Text, i).covers)
      return FALSE;
  return TRUE;
}

DwTextDigest *
dw_text_digest_new (DwUnit *unit, const DwTextDigest *earlier, GCancellable *cancellable,
                    GError **error)
{
  g_autoptr (GArray) texts = g_array_new (FALSE, TRUE, sizeof (Text));
  Reading state = { texts, earlier };
  DwSink sink = { append_cb, update_cb, &state };
  g_autoptr (DwReading) reading = dw_pass_run (unit, &(DwPassOptions){ &sink }, cancellable, error);
  DwTextDigest *self;

  if (reading == NULL)
    return NULL;

  self = g_new0 (DwTextDigest, 1);
  self->n_events = reading->is_listed ? reading->session->n_events : 0;
  self->n_unreadable = reading->session->n_unreadable;
  self->texts = g_steal_pointer (&texts);
  self->covers = earlier != NULL && covers (self, earlier);
  return self;
}

void
dw_text_digest_free (DwTextDigest *self)
{
  g_array_unref (self->texts);
  g_free (self);
}
