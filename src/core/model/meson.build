core_sources += files(
  'dw-event.c',
  'dw-notice.c',
  'dw-omission.c',
  'dw-session.c',
  'dw-usage.c',
)
