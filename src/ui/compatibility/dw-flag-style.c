#include "compatibility/dw-flag-style-private.h"

const DwFlagStyle *
dw_flag_get_style (DwFlag flag)
{
  static const DwFlagStyle styles[] = {
    [DW_FLAG_LOSS] = { "dialog-error-symbolic", "error" },
    [DW_FLAG_FAILURE] = { "dialog-warning-symbolic", "error" },
    [DW_FLAG_STALE] = { "document-open-recent-symbolic", "warning" },
    [DW_FLAG_PREBUMP] = { "dw-prebump-symbolic", "accent" },
    [DW_FLAG_HARMLESS] = { "dw-info-symbolic", "calm" },
  };

  g_return_val_if_fail (flag < DW_N_FLAGS, NULL);
  return &styles[flag];
}

const DwFlagStyle *
dw_decision_get_style (const DwDecision *decision)
{
  static const DwFlagStyle good = { "object-select-symbolic", "success" };
  static const DwFlagStyle unknown = { "dialog-question-symbolic", "calm" };
  static const DwFlagStyle absent = { "list-remove-symbolic", "calm" };

  for (DwFlag flag = 0; flag < DW_N_FLAGS; flag++)
    if (dw_decision_has_flag (decision, flag))
      return dw_flag_get_style (flag);
  if (decision->health == DW_HEALTH_GOOD)
    return &good;
  return decision->health == DW_HEALTH_ABSENT ? &absent : &unknown;
}

void
dw_flag_style_apply (const DwFlagStyle *style, GtkImage *icon)
{
  gtk_image_set_from_icon_name (icon, style->icon_name);
  gtk_widget_set_css_classes (GTK_WIDGET (icon), (const char *[]){ style->css_class, NULL });
}
