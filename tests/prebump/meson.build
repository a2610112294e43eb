test_sources += files(
  'test-candidate.c',
  'test-prebump-live.c',
  'test-prebump.c',
)
