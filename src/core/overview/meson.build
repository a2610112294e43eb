core_sources += files(
  'dw-calls.c',
  'dw-overview-files.c',
  'dw-overview-format.c',
  'dw-overview-todos.c',
  'dw-overview.c',
)
