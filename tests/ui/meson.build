ui_test_support = static_library(
  'ui-test-support',
  'dw-ui-test-widgets.c',
  'dw-ui-test.c',
  'dw-window-test.c',
  'dw-view-test.c',
  dependencies: [test_dep, ui_dep],
)
ui_test_dep = declare_dependency(link_with: ui_test_support, dependencies: [test_dep, ui_dep])

ui_test_names = [
  'application',
  'dialogs',
  'formats',
  'list',
  'navigation',
  'sidebar',
  'window',
  'session-actions',
  'transcript',
  'usage',
]
