test_sources += files(
  'test-markers.c',
)
