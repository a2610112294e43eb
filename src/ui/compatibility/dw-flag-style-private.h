/* How flags look. Each has an icon and words of its own, so none depends on its colour. */
#pragma once

#include "driftwood.h"

#include <gtk/gtk.h>

G_BEGIN_DECLS

typedef struct
{
  const char *icon_name;
  const char *css_class;
} DwFlagStyle;

const DwFlagStyle *dw_flag_get_style (DwFlag flag);

/* That of the worst flag, or else of the result's health. */
const DwFlagStyle *dw_decision_get_style (const DwDecision *decision);

void dw_flag_style_apply (const DwFlagStyle *style, GtkImage *icon);

G_END_DECLS
