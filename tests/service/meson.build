test_sources += files(
  'test-background.c',
  'test-omissions.c',
  'test-released.c',
  'test-service.c',
  'test-unreadable.c',
)
