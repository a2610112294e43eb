#include "transcript/dw-places.h"

typedef struct
{
  DwEventId event;
  DwEventDisplay choices;
} Choice;

typedef struct
{
  DwViewpoint viewpoint;
  GArray *choices; /* Only of the events that have any. */
  DwChips chips;
  gboolean shows_hidden;
  DwEventId last_run;
} Place;

struct DwPlaces
{
  GHashTable *by_name;
};

static void
place_free (gpointer data)
{
  g_autofree Place *place = data;

  g_array_unref (place->choices);
}

DwPlaces *
dw_places_new (void)
{
  DwPlaces *self = g_new0 (DwPlaces, 1);

  self->by_name = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, place_free);
  return self;
}

void
dw_places_free (DwPlaces *self)
{
  g_hash_table_unref (self->by_name);
  g_free (self);
}

void
dw_places_save (DwPlaces *self, DwRowModel *model, DwRowList *list)
{
  const DwFoldState *folds = dw_row_model_get_fold_state (model);
  Place *place = g_new0 (Place, 1);

  place->viewpoint = dw_row_list_get_viewpoint (list);
  place->choices = g_array_new (FALSE, FALSE, sizeof (Choice));
  place->chips = folds->chips;
  place->shows_hidden = folds->shows_hidden;
  place->last_run = folds->last_run;
  for (DwEventId event = 0; event < folds->outline->len; event++)
    {
      Choice choice = { event, dw_fold_state_get_display (folds, event) & DW_DISPLAY_CHOICES };

      if (choice.choices != 0)
        g_array_append_val (place->choices, choice);
    }
  g_hash_table_insert (self->by_name, dw_session_dup_name (dw_row_model_get_session (model)),
                       place);
}

gboolean
dw_places_restore (DwPlaces *self, DwRowModel *model, DwRowList *list)
{
  g_autofree char *name = dw_session_dup_name (dw_row_model_get_session (model));
  const Place *place = g_hash_table_lookup (self->by_name, name);
  DwFoldState *folds = dw_row_model_get_fold_state (model);

  if (place == NULL || place->viewpoint.position.event >= folds->outline->len)
    return FALSE;

  /* The last run has just opened by itself, but the user may have folded it. */
  dw_fold_state_choose (folds, place->last_run, DW_DISPLAY_RUN_OPEN, FALSE);
  for (guint i = 0; i < place->choices->len; i++)
    {
      const Choice *choice = &g_array_index (place->choices, Choice, i);

      dw_fold_state_choose (folds, choice->event, choice->choices, TRUE);
    }
  folds->chips = place->chips;
  folds->shows_hidden = place->shows_hidden;
  dw_row_model_refold (model);
  dw_row_list_set_viewpoint (list, &place->viewpoint);
  return TRUE;
}
