test_sources += files(
  'test-decoders.c',
  'test-quiet-database.c',
  'test-records.c',
)
