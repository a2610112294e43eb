/* Any line can repeat an old message or branch off an old turn. Enough of both is saved to notice
 * that, in a form that is not unpacked, because a long session has hundreds of thousands. */
#include "base/dw-bloom.h"
#include "readers/claude/dw-claude-private.h"

#define STATE_TYPE "(ayaya(tt)a(su))"

static GVariant *
save_seen (DwClaude *self)
{
  g_autoptr (GByteArray) filter = self->seen_earlier->len > 0
                                      ? g_byte_array_ref (self->seen_earlier)
                                      : dw_bloom_new (g_hash_table_size (self->seen));
  GHashTableIter iter;
  gpointer key;

  g_hash_table_iter_init (&iter, self->seen);
  while (g_hash_table_iter_next (&iter, &key, NULL))
    dw_bloom_add (filter, GPOINTER_TO_SIZE (key));
  return g_variant_new_fixed_array (G_VARIANT_TYPE_BYTE, filter->data, filter->len, 1);
}

static GVariant *
save_turns (DwClaude *self)
{
  GArray *turns = self->earlier_turns;
  GHashTableIter iter;
  gpointer parent;
  gpointer event;

  g_hash_table_iter_init (&iter, self->turns);
  while (g_hash_table_iter_next (&iter, &parent, &event))
    g_array_append_val (turns,
                        ((DwClaudeTurn){ GPOINTER_TO_SIZE (parent), GPOINTER_TO_UINT (event) }));
  return g_variant_new_fixed_array (G_VARIANT_TYPE ("(tt)"), turns->data, turns->len,
                                    sizeof (DwClaudeTurn));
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

  dw_pass_save_state (self->pass, g_variant_new ("(@ay@ay@a(tt)a(su))", state, save_seen (self),
                                                 save_turns (self), &unlinked));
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
    g_variant_get (saved, "(@ay@ay@a(tt)a(su))", &state, &seen, &turns, &unlinked);

  if (state == NULL || g_variant_get_size (state) != sizeof self->state)
    {
      dw_pass_restart (self->pass);
      return;
    }

  g_variant_store (state, &self->state);
  self->latest_earlier = self->state.latest;
  g_byte_array_append (self->seen_earlier, g_variant_get_data (seen),
                       (guint) g_variant_get_size (seen));
  g_array_append_vals (self->earlier_turns, g_variant_get_data (turns),
                       (guint) g_variant_n_children (turns));
  while (g_variant_iter_next (unlinked, "(su)", &call_id, &event))
    g_hash_table_insert (self->unlinked, call_id, GUINT_TO_POINTER (event));
}
