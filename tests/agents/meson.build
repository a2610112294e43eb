test_sources += files(
  'test-discovery.c',
  'test-resume.c',
)
