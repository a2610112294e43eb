test_sources += files(
  'test-files.c',
  'test-flatpak.c',
  'test-process.c',
)
