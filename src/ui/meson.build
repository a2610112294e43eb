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

ui_resources = gnome.compile_resources(
  'dw-resources',
  'driftwood.gresource.xml',
  c_name: 'dw',
  source_dir: ['.', '../../data'],
)
ui_sources = []

# What every pane may include.
subdir('jobs')
subdir('common')

# A folder for each pane. None includes another.
subdir('compatibility')
subdir('list')
subdir('preferences')
subdir('session-bench')
subdir('transcript')
subdir('usage')

subdir('window')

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
