test_sources += files(
  'test-prebump-live.c',
  'test-prebump.c',
)
