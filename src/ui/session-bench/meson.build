ui_sources += files(
  'dw-board-view.c',
  'dw-gate-view.c',
  'dw-probe-row.c',
  'dw-report-card.c',
  'dw-session-bench-page.c',
)
