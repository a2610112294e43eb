test_sources += files(
  'test-commands.c',
  'test-demo.c',
  'test-translations.c',
)
