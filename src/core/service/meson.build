core_sources += files(
  'dw-config-edit.c',
  'dw-library-ops.c',
  'dw-results.c',
  'dw-service-library.c',
  'dw-service.c',
)
