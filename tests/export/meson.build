test_sources += files(
  'test-calls.c',
  'test-export.c',
)
