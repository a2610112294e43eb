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

install_data('report.schema.json', install_dir: get_option('datadir') / 'driftwood')
