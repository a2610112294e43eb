core_sources += files(
  'dw-lines.c',
  'dw-list-row.c',
  'dw-pickle.c',
  'dw-protobuf.c',
  'dw-quiet-database.c',
  'dw-records.c',
  'dw-row-digest.c',
  'dw-rows.c',
  'dw-selector.c',
  'dw-store.c',
  'dw-unread-tables.c',
  'dw-yaml.c',
)
