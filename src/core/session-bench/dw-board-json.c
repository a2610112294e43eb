/* A board as JSON. Its "leaderboard" has Session-Bench's own shape, so all else is in "cards". */
#include "session-bench/dw-board.h"

#include <math.h>

static const char *const kinds[] = {
  [DW_BOARD_PUBLISHED] = "published",
  [DW_BOARD_CUSTOM] = "custom",
  [DW_BOARD_LOCAL] = "local",
};

static void
set_rank (JsonObject *object, const char *key, guint rank)
{
  if (rank == 0)
    json_object_set_null_member (object, key);
  else
    json_object_set_int_member (object, key, rank);
}

static void
fill_standing (JsonObject *object, const DwCard *card)
{
  JsonObject *areas = dw_object_add_object (object, "area_scores");
  JsonObject *results = dw_object_add_object (object, "results");
  const DwScore *score = &card->score;

  json_object_set_string_member (object, "id", card->id);
  json_object_set_int_member (object, "cleared", score->cleared);
  json_object_set_int_member (object, "scored", score->scored);
  json_object_set_int_member (object, "not_run", score->not_run);
  json_object_set_boolean_member (object, "provisional", score->not_run > 0);
  dw_object_set_amount (object, "score_pct",
                        score->scored > 0 ? rint (1000.0 * score->cleared / score->scored) / 10
                                          : -1);
  set_rank (object, "rank", card->rank);
  set_rank (object, "rank_best", card->rank_best);
  set_rank (object, "rank_worst", card->rank_worst);

  for (const DwArea *area = dw_areas; area < dw_areas + DW_N_AREAS; area++)
    {
      DwScore part = dw_card_count (card, area->first, area->last);
      g_autofree char *text = g_strdup_printf ("%u/%u", part.cleared, part.scored);

      json_object_set_string_member (areas, area->name, text);
    }

  for (DwGateId gate = 0; gate < DW_N_GATES; gate++)
    json_object_set_string_member (results, dw_gates[gate].id,
                                   dw_cell_state_get_name (card->cells[gate].state));
}

static void
fill_cell (JsonObject *object, const DwCell *cell)
{
  json_object_set_string_member (object, "state", dw_cell_state_get_name (cell->state));
  json_object_set_string_member (object, "origin", dw_cell_origin_get_name (cell->origin));
  json_object_set_string_member (object, "date", cell->date);
  json_object_set_string_member (object, "version", cell->version);
  json_object_set_string_member (object, "message", cell->message);
  json_object_set_string_member (object, "session", cell->session);
  json_object_set_string_member (object, "link", cell->link);
  dw_object_set_strv (object, "notes", (const char *const *) cell->notes->pdata);
  dw_object_set_amount (object, "value", cell->value);
  dw_object_set_amount (object, "total", cell->total);
}

static void
fill_card (JsonObject *object, const DwBoard *board, const DwCard *card)
{
  JsonObject *cells = dw_object_add_object (object, "cells");

  json_object_set_string_member (object, "name", card->name);
  json_object_set_string_member (object, "version", card->version);
  if (board->kind == DW_BOARD_LOCAL)
    {
      json_object_set_int_member (object, "sessions", card->n_sessions);
      json_object_set_int_member (object, "sampled", card->n_sampled);
    }

  for (DwGateId gate = 0; gate < DW_N_GATES; gate++)
    fill_cell (dw_object_add_object (cells, dw_gates[gate].id), &card->cells[gate]);
}

static void
fill_pick (JsonObject *object, const DwBoard *board, const DwNeed *need)
{
  JsonArray *gates = dw_object_add_array (object, "gates");
  JsonArray *agents = dw_object_add_array (object, "agents");

  for (guint i = 0; i < need->n_gates; i++)
    json_array_add_string_element (gates, dw_gates[need->gates[i]].id);
  for (guint i = 0; i < board->cards->len; i++)
    if (dw_card_meets (board->cards->pdata[i], need))
      json_array_add_string_element (agents, ((const DwCard *) board->cards->pdata[i])->id);
}

JsonObject *
dw_board_to_json (const DwBoard *self, const char *const *ids)
{
  JsonObject *object = json_object_new ();
  JsonArray *leaderboard = dw_object_add_array (object, "leaderboard");
  JsonArray *picks = dw_object_add_array (object, "picks");
  JsonObject *cards = dw_object_add_object (object, "cards");

  json_object_set_string_member (object, "bench", "Session-Bench");
  json_object_set_string_member (object, "bench_version", self->version);
  json_object_set_string_member (object, "board", kinds[self->kind]);
  json_object_set_string_member (object, "data_date", self->date);
  json_object_set_string_member (object, "source", self->source);
  json_object_set_string_member (object, "credit", self->credit);

  for (guint i = 0; i < self->cards->len; i++)
    {
      const DwCard *card = self->cards->pdata[i];

      if (ids != NULL && !g_strv_contains (ids, card->id))
        continue;
      fill_standing (dw_array_add_object (leaderboard), card);
      fill_card (dw_object_add_object (cards, card->id), self, card);
    }

  for (guint i = 0; i < DW_N_NEEDS; i++)
    fill_pick (dw_array_add_object (picks), self, &dw_needs[i]);
  return object;
}
