core_sources += files(
  'dw-config.c',
)
