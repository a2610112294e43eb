ui_sources += files(
  'dw-application.c',
  'dw-menu-bar.c',
  'dw-search-tips.c',
  'dw-shortcuts.c',
  'dw-welcome.c',
  'dw-window-actions.c',
  'dw-window-layout.c',
  'dw-window-state.c',
  'dw-window.c',
)
