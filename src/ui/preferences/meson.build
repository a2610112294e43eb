ui_sources += files(
  'dw-agents-page.c',
  'dw-background-row.c',
  'dw-folders.c',
  'dw-general-page.c',
)
