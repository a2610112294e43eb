ui_sources += files(
  'dw-index-status.c',
  'dw-keep-notice.c',
  'dw-session-item.c',
  'dw-session-list.c',
  'dw-session-model.c',
  'dw-session-row.c',
)
