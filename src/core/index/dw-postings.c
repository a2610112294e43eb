#include "index/dw-postings.h"

#define MAX_SAVED_SIZE ((gsize) 8 * 1024 * 1024)

typedef struct
{
  gint64 chunk;
  gboolean is_removal;
  char *terms;
} Change;

struct DwPostings
{
  DwIndex *index;
  GArray *changes;
  gsize size;
};

static void
change_clear (gpointer data)
{
  g_free (((Change *) data)->terms);
}

DwPostings *
dw_postings_new (DwIndex *index)
{
  DwPostings *self = g_new0 (DwPostings, 1);

  self->index = index;
  self->changes = g_array_new (FALSE, FALSE, sizeof (Change));
  g_array_set_clear_func (self->changes, change_clear);
  return self;
}

void
dw_postings_free (DwPostings *self)
{
  g_array_unref (self->changes);
  g_free (self);
}

static int
compare_changes (gconstpointer a, gconstpointer b)
{
  const Change *first = a;
  const Change *second = b;

  return (first->chunk > second->chunk) - (first->chunk < second->chunk);
}

void
dw_postings_flush (DwPostings *self)
{
  /* The sort is stable, so a chunk's removal stays after its addition. */
  g_array_sort (self->changes, compare_changes);
  for (guint i = 0; i < self->changes->len; i++)
    {
      const Change *change = &g_array_index (self->changes, Change, i);

      dw_database_run (self->index, "INSERT INTO terms (terms, rowid, list) VALUES (?, ?, ?)",
                       "sls", change->is_removal ? "delete" : NULL, change->chunk, change->terms);
    }
  g_array_set_size (self->changes, 0);
  self->size = 0;
}

static void
save (DwPostings *self, gint64 chunk, gboolean is_removal, GString *terms)
{
  Change change = { chunk, is_removal, g_strndup (terms->str, terms->len) };

  g_array_append_val (self->changes, change);
  self->size += terms->len;
  g_string_free (terms, TRUE);
  if (self->size > MAX_SAVED_SIZE)
    dw_postings_flush (self);
}

void
dw_postings_add (DwPostings *self, gint64 chunk, GString *terms)
{
  save (self, chunk, FALSE, terms);
}

void
dw_postings_remove (DwPostings *self, gint64 chunk, GString *terms)
{
  save (self, chunk, TRUE, terms);
}
