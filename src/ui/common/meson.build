ui_sources += files(
  'dw-agent-colours.c',
  'dw-badges.c',
  'dw-config-edit.c',
  'dw-dialogs.c',
  'dw-export-dialog.c',
  'dw-filter-bar.c',
  'dw-filter-button.c',
  'dw-image.c',
  'dw-widget-util.c',
  'dw-wording.c',
  'dw-wrap-box.c',
)
