core_sources += files(
  'dw-document.c',
  'dw-folder-store.c',
  'dw-lines.c',
  'dw-records.c',
  'dw-rows.c',
  'dw-store.c',
  'dw-yaml.c',
)
