core_sources += files(
  'dw-fetch.c',
)
