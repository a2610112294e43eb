test_sources += files(
  'test-decoders.c',
  'test-records.c',
)
