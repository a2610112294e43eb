test_sources += files(
  'test-flatpak.c',
  'test-process.c',
)
