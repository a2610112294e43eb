ui_resources = gnome.compile_resources(
  'dw-resources',
  'driftwood.gresource.xml',
  c_name: 'dw',
  source_dir: ['.', '../data'],
)
