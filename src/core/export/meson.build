core_sources += files(
  'dw-export-html.c',
  'dw-export-json.c',
  'dw-export-markdown.c',
  'dw-export.c',
  'dw-markdown.c',
  'dw-readable.c',
  'dw-redactor.c',
  'dw-unified-diff.c',
)
