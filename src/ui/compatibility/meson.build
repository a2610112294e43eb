ui_sources += files(
  'dw-agent-card.c',
  'dw-check-details.c',
  'dw-check-model.c',
  'dw-findings.c',
  'dw-sidebar.c',
  'dw-standing.c',
  'dw-validation.c',
)
