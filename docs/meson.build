install_subdir(
  meson.current_source_dir(),
  install_dir: get_option('datadir') / 'doc' / 'driftwood',
  strip_directory: true,
  exclude_files: 'meson.build',
)
