core_sources += files(
  'dw-bundle.c',
  'dw-json-builder.c',
  'dw-json-mend.c',
  'dw-json-parser.cpp',
  'dw-json-schema.c',
  'dw-json-truncated.c',
  'dw-json-writer.c',
  'dw-json.c',
  'dw-mapping.c',
  'dw-template.c',
)
