#include "session-bench/dw-board.h"

#include <glib/gi18n.h>

typedef struct
{
  guint above;
  guint below;
} Fraction;

G_DEFINE_BOXED_TYPE (DwBoard, dw_board, dw_board_ref, dw_board_unref)

DwBoard *
dw_board_new (DwBoardKind kind)
{
  DwBoard *self = g_atomic_rc_box_new0 (DwBoard);

  self->kind = kind;
  self->cards = g_ptr_array_new_with_free_func ((GDestroyNotify) dw_card_free);
  return self;
}

DwBoard *
dw_board_ref (DwBoard *self)
{
  return g_atomic_rc_box_acquire (self);
}

static void
clear (gpointer data)
{
  DwBoard *self = data;

  g_free (self->version);
  g_free (self->date);
  g_free (self->source);
  g_free (self->credit);
  g_ptr_array_unref (self->cards);
}

void
dw_board_unref (DwBoard *self)
{
  g_atomic_rc_box_release_full (self, clear);
}

static gboolean
exceeds (Fraction a, Fraction b)
{
  return a.above * b.below > b.above * a.below;
}

static Fraction
get_fraction (const DwCard *card)
{
  return (Fraction){ card->score.cleared, MAX (card->score.scored, 1) };
}

/* As if every cell that was not run had failed. */
static Fraction
get_low (const DwCard *card)
{
  return (Fraction){ card->score.cleared, card->score.scored + card->score.not_run };
}

static Fraction
get_high (const DwCard *card)
{
  return (Fraction){ card->score.cleared + card->score.not_run, get_low (card).below };
}

static gboolean
is_ranked (const DwBoard *self, const DwCard *card)
{
  return card->score.scored >= (self->kind == DW_BOARD_LOCAL ? DW_MIN_SCORED_GATES : 1);
}

static void
rank_card (const DwBoard *self, DwCard *card)
{
  guint best = 1;
  guint worst = 1;

  card->rank = 1;
  for (guint i = 0; i < self->cards->len; i++)
    {
      const DwCard *other = self->cards->pdata[i];

      if (other == card || !is_ranked (self, other))
        continue;
      card->rank += exceeds (get_fraction (other), get_fraction (card));
      best += exceeds (get_low (other), get_high (card));
      worst += exceeds (get_high (other), get_low (card));
    }

  card->rank_best = card->score.not_run > 0 ? best : 0;
  card->rank_worst = card->score.not_run > 0 ? worst : 0;
}

static int
compare_cards (gconstpointer a, gconstpointer b)
{
  const DwCard *first = *(const DwCard *const *) a;
  const DwCard *second = *(const DwCard *const *) b;

  if (first->rank == second->rank)
    return g_strcmp0 (first->name, second->name);
  return second->rank == 0 || (first->rank != 0 && first->rank < second->rank) ? -1 : 1;
}

void
dw_board_rank (DwBoard *self)
{
  for (guint i = 0; i < self->cards->len; i++)
    {
      DwCard *card = self->cards->pdata[i];

      dw_card_settle (card);
      card->score = dw_card_count (card, 0, DW_N_GATES - 1);
    }

  for (guint i = 0; i < self->cards->len; i++)
    if (is_ranked (self, self->cards->pdata[i]))
      rank_card (self, self->cards->pdata[i]);
  g_ptr_array_sort (self->cards, compare_cards);
}

const DwCard *
dw_board_find (const DwBoard *self, const char *id)
{
  for (guint i = 0; i < self->cards->len; i++)
    if (g_strcmp0 (((const DwCard *) self->cards->pdata[i])->id, id) == 0)
      return self->cards->pdata[i];
  return NULL;
}

char *
dw_board_dup_title (const DwBoard *self)
{
  if (self->kind == DW_BOARD_PUBLISHED)
    return g_strdup_printf (_ ("Published (v%s, %s)"), self->version, self->date);
  if (self->kind == DW_BOARD_CUSTOM)
    return g_strdup_printf (_ ("From your inputs (v%s, %s)"), self->version, self->date);
  return g_strdup_printf (_ ("On this computer (v%s, %s)"), self->version, self->date);
}

char *
dw_board_dup_picks (const DwBoard *self, const DwNeed *need)
{
  GString *names = g_string_new (NULL);

  for (guint i = 0; i < self->cards->len; i++)
    {
      const DwCard *card = self->cards->pdata[i];

      if (dw_card_meets (card, need))
        g_string_append_printf (names, "%s%s", names->len > 0 ? ", " : "", card->name);
    }
  return g_string_free (names, FALSE);
}
