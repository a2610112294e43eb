test_sources += files(
  'test-commands.c',
  'test-translations.c',
)
