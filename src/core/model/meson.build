core_sources += files(
  'dw-event.c',
  'dw-session.c',
  'dw-usage.c',
)
