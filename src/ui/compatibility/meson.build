ui_sources += files(
  'dw-agent-card.c',
  'dw-agent-result-item.c',
  'dw-check-details.c',
  'dw-check-model.c',
  'dw-findings.c',
  'dw-sidebar.c',
  'dw-validation.c',
)
