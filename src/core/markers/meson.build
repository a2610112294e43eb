core_sources += files(
  'dw-current.c',
  'dw-hooks.c',
  'dw-live.c',
  'dw-mark.c',
  'dw-marker-folder.c',
  'dw-marker-rules.c',
  'dw-marker.c',
  'dw-whereabouts.c',
)
