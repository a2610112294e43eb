core_sources += files(
  'dw-bloom.c',
  'dw-duration.c',
  'dw-glob.c',
  'dw-pack.c',
  'dw-shell.c',
  'dw-sqlite.c',
  'dw-text.c',
  'dw-time.c',
  'dw-version.c',
  'dw-zstd.c',
)
