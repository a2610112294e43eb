/* Any line can repeat an old message or branch off an old turn. The hashes of both are saved, at a
 * few bytes each, so that no appended line needs the earlier ones. */
#include "agents/readers/claude/dw-claude-private.h"

#define STATE_TYPE "(ayatata(su))"

/* The keys, or with @has_values each key followed by its value. */
static GVariant *
save_numbers (GHashTable *table, gboolean has_values)
{
  g_autoptr (GArray) numbers = g_array_new (FALSE, FALSE, sizeof (guint64));
  GHashTableIter iter;
  gpointer key;
  gpointer value;

  g_hash_table_iter_init (&iter, table);
  while (g_hash_table_iter_next (&iter, &key, &value))
    {
      guint64 pair[] = { GPOINTER_TO_SIZE (key), GPOINTER_TO_SIZE (value) };

      g_array_append_vals (numbers, pair, has_values ? 2 : 1);
    }
  return g_variant_new_fixed_array (G_VARIANT_TYPE_UINT64, numbers->data, numbers->len,
                                    sizeof (guint64));
}

static void
restore_numbers (GHashTable *table, GVariant *saved, gboolean has_values)
{
  gsize length = 0;
  const guint64 *numbers = g_variant_get_fixed_array (saved, &length, sizeof (guint64));
  gsize step = has_values ? 2 : 1;

  for (gsize i = 0; i + step <= length; i += step)
    g_hash_table_insert (table, GSIZE_TO_POINTER (numbers[i]),
                         GSIZE_TO_POINTER (numbers[i + step - 1]));
}

void
dw_claude_save_state (DwClaude *self)
{
  g_auto (GVariantBuilder) unlinked = G_VARIANT_BUILDER_INIT (G_VARIANT_TYPE ("a(su)"));
  GVariant *state =
      g_variant_new_fixed_array (G_VARIANT_TYPE_BYTE, &self->state, sizeof self->state, 1);
  GHashTableIter iter;
  gpointer call_id;
  gpointer event;

  g_hash_table_iter_init (&iter, self->unlinked);
  while (g_hash_table_iter_next (&iter, &call_id, &event))
    g_variant_builder_add (&unlinked, "(su)", call_id, GPOINTER_TO_UINT (event));

  dw_pass_save_state (self->pass,
                      g_variant_new ("(@ay@at@ata(su))", state, save_numbers (self->seen, FALSE),
                                     save_numbers (self->turns, TRUE), &unlinked));
}

void
dw_claude_restore_state (DwClaude *self)
{
  GVariant *saved = dw_pass_get_state (self->pass);
  g_autoptr (GVariant) state = NULL;
  g_autoptr (GVariant) seen = NULL;
  g_autoptr (GVariant) turns = NULL;
  g_autoptr (GVariantIter) unlinked = NULL;
  char *call_id;
  DwEventId event;

  self->state.command = DW_EVENT_NONE;
  self->state.compaction = DW_EVENT_NONE;
  if (saved != NULL && g_variant_is_of_type (saved, G_VARIANT_TYPE (STATE_TYPE)))
    g_variant_get (saved, "(@ay@at@ata(su))", &state, &seen, &turns, &unlinked);

  if (state == NULL || g_variant_get_size (state) != sizeof self->state)
    {
      dw_pass_restart (self->pass);
      return;
    }

  g_variant_store (state, &self->state);
  restore_numbers (self->seen, seen, FALSE);
  restore_numbers (self->turns, turns, TRUE);
  while (g_variant_iter_next (unlinked, "(su)", &call_id, &event))
    g_hash_table_insert (self->unlinked, call_id, GUINT_TO_POINTER (event));
}
