test_sources += files(
  'test-omissions.c',
  'test-released.c',
  'test-service.c',
)
