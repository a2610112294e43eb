/* A button that narrows the list to one of several choices.
 *
 * Properties:
 *   "title"      shown while nothing is chosen.
 *   "any-label"  the choice that does not filter.
 *
 * Signals:
 *   "opening"  it is about to show its choices, which is the time to supply them.
 *   "chosen"   the value changed.
 */
#pragma once

#include <adwaita.h>

G_BEGIN_DECLS

typedef struct
{
  char *value;
  char *label;
  char *detail;      /* May be NULL, like the next. */
  const char *agent; /* Interned; gives a coloured dot. */
  guint count;       /* Not shown if 0. */
} DwChoice;

/* An empty array that frees the strings of its DwChoice. */
GArray *dw_choices_new (void);

#define DW_TYPE_FILTER_BUTTON (dw_filter_button_get_type ())
G_DECLARE_FINAL_TYPE (DwFilterButton, dw_filter_button, DW, FILTER_BUTTON, AdwBin)

void dw_filter_button_set_choices (DwFilterButton *self, GArray *choices);

/* NULL while nothing is chosen. */
const char *dw_filter_button_get_value (DwFilterButton *self);
void dw_filter_button_choose (DwFilterButton *self, const char *value);
void dw_filter_button_reset (DwFilterButton *self);

G_END_DECLS
