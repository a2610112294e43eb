core_sources += files(
  'dw-config.c',
  'dw-home.c',
)
