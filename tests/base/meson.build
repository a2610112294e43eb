test_sources += files(
  'test-base.c',
)
