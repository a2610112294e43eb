test_sources += files(
  'test-overview.c',
)
