test_sources += files(
  'test-fingerprint.c',
  'test-profiles.c',
)
