test_sources += files(
  'test-damage.c',
  'test-fixtures.c',
  'test-orchestrator.c',
)
