ui_sources += files(
  'dw-agent-card.c',
  'dw-compat.c',
  'dw-findings.c',
  'dw-layers.c',
  'dw-sidebar.c',
  'dw-standing.c',
  'dw-validation.c',
)
