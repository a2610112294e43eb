test_sources += files(
  'test-released.c',
)
