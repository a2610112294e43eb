test_sources += files(
  'test-growing.c',
)
