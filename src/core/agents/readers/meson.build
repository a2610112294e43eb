core_sources += files(
  'dw-pi-entries.c',
  'dw-pi.c',
)
