test_sources += files(
  'test-check.c',
  'test-drift.c',
  'test-fixture-drift.c',
  'test-installed.c',
  'test-moved-stores.c',
  'test-report-store.c',
  'test-steward.c',
  'test-thin-baselines.c',
  'test-upstream.c',
  'test-verdict-staged.c',
  'test-verdict.c',
)
