ui_sources += files(
  'dw-board-view.c',
  'dw-cell-view.c',
  'dw-gate-matrix.c',
  'dw-probe-row.c',
  'dw-report-card.c',
  'dw-session-bench-page.c',
)
