test_sources += files(
  'test-released.c',
  'test-service.c',
)
