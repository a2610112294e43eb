test_sources += files(
  'test-growing.c',
  'test-prompts.c',
)
