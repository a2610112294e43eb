core_sources += files(
  'dw-event.c',
  'dw-notice.c',
  'dw-omission.c',
  'dw-packing.c',
  'dw-session.c',
  'dw-tool-arguments.c',
  'dw-tool-call.c',
  'dw-tool-questions.c',
  'dw-tool-todos.c',
  'dw-tool.c',
  'dw-unified-diff.c',
  'dw-usage.c',
)
