ui_sources += files(
  'dw-add-folder.c',
  'dw-agents-page.c',
  'dw-general-page.c',
  'dw-places.c',
  'dw-preferences.c',
)
