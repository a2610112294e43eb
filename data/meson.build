# Every descriptor and baseline is built in, so adding an agent needs no change here.
data_bundle = custom_target(
  'data-bundle',
  output: 'dw-bundle-data.c',
  depfile: 'dw-bundle-data.d',
  command: [
    find_program('../build-aux/bundle-data.py'),
    meson.current_source_dir(),
    '@OUTPUT@',
    '@DEPFILE@',
  ],
)

install_data(
  'agent.schema.json',
  'config.schema.json',
  'report.schema.json',
  install_dir: get_option('datadir') / 'driftwood',
)
install_data('bench/published.json', install_dir: get_option('datadir') / 'driftwood' / 'bench')
gnome.compile_schemas(build_by_default: true, depend_files: app_id + '.gschema.xml')
install_data(app_id + '.gschema.xml', install_dir: get_option('datadir') / 'glib-2.0' / 'schemas')
install_subdir('icons', install_dir: get_option('datadir') / 'icons' / 'hicolor', strip_directory: true)

desktop_file = i18n.merge_file(
  input: app_id + '.desktop.in',
  output: app_id + '.desktop',
  type: 'desktop',
  po_dir: '../po',
  install: true,
  install_dir: get_option('datadir') / 'applications',
)
metainfo_file = i18n.merge_file(
  input: app_id + '.metainfo.xml.in',
  output: app_id + '.metainfo.xml',
  po_dir: '../po',
  install: true,
  install_dir: get_option('datadir') / 'metainfo',
)

gnome.post_install(glib_compile_schemas: true, gtk_update_icon_cache: true)
