test_sources += files(
  'test-fingerprint.c',
)
