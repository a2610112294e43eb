ui_sources += files(
  'dw-job-runner.c',
  'dw-refresher.c',
  'dw-reloader.c',
)
