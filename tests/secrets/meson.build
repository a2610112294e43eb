test_sources += files(
  'test-redactor.c',
)
