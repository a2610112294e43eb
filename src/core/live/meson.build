core_sources += files(
  'dw-current.c',
  'dw-detect-agent.c',
  'dw-hook-handler.c',
  'dw-hooks.c',
  'dw-liveness.c',
  'dw-marker-folder.c',
  'dw-marker-rules.c',
  'dw-marker.c',
)
