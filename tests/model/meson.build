test_sources += files(
  'test-tool.c',
)
