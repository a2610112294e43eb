core_sources += files(
  'dw-call-view.c',
  'dw-digest-format.c',
  'dw-export-html.c',
  'dw-export-markdown.c',
  'dw-export.c',
  'dw-markdown.c',
  'dw-readable.c',
  'dw-session-redactor.c',
)
