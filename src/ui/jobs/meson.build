ui_sources += files(
  'dw-job-runner.c',
  'dw-refresher.c',
)
