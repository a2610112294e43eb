test_sources += files(
  'test-stub.c',
)
