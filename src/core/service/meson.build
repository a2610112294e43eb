core_sources += files(
  'dw-config-edit.c',
  'dw-results.c',
  'dw-service-library.c',
  'dw-service.c',
)
