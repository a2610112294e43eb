ui_deps = [
  core_dep,
  dependency('gtk4', version: '>= 4.8', include_type: 'system'),
  dependency('libadwaita-1', version: '>= 1.2', include_type: 'system'),
  dependency('gtksourceview-5', version: '>= 5.6', include_type: 'system'),
]

# The pins silence later deprecations, and turn a call that is too new into a warning.
ui_args = []
foreach library, version : {'GDK': '4_8', 'ADW': '1_2', 'GTK_SOURCE': '5_6'}
  ui_args += '-D@0@_VERSION_MIN_REQUIRED=@0@_VERSION_@1@'.format(library, version)
  ui_args += '-D@0@_VERSION_MAX_ALLOWED=@0@_VERSION_@1@'.format(library, version)
endforeach

ui_sources = files(
  'dw-agent-colours.c',
  'dw-application.c',
  'dw-badges.c',
  'dw-config-edit.c',
  'dw-criteria.c',
  'dw-dialogs.c',
  'dw-filter-bar.c',
  'dw-filter-button.c',
  'dw-menu-bar.c',
  'dw-refresher.c',
  'dw-search-tips.c',
  'dw-service.c',
  'dw-shortcuts.c',
  'dw-ui.c',
  'dw-welcome.c',
  'dw-window-actions.c',
  'dw-window-layout.c',
  'dw-window-state.c',
  'dw-window.c',
  'dw-wording.c',
)

# A folder for each pane.
subdir('transcript')
subdir('formats')
subdir('list')
subdir('preferences')
subdir('sidebar')
subdir('usage')

ui_include = include_directories('.')
ui = static_library(
  'ui',
  ui_sources,
  ui_resources,
  c_args: ui_args,
  dependencies: ui_deps,
)
ui_dep = declare_dependency(
  link_with: ui,
  compile_args: ui_args,
  include_directories: ui_include,
  dependencies: ui_deps,
)
