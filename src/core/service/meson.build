core_sources += files(
  'dw-library-ops.c',
)
