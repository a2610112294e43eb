ui_sources += files(
  'dw-batch-actions.c',
  'dw-digest-page.c',
  'dw-index-status.c',
  'dw-keep-notice.c',
  'dw-selection-bar.c',
  'dw-session-figures.c',
  'dw-session-item.c',
  'dw-session-list.c',
  'dw-session-model.c',
  'dw-session-row.c',
  'dw-thumbnails.c',
)
