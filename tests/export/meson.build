test_sources += files(
  'test-export.c',
)
