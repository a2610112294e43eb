test_sources += files(
  'test-databases.c',
  'test-filter.c',
  'test-fragments.c',
  'test-growth.c',
  'test-index-faults.c',
  'test-index-versions.c',
  'test-index.c',
  'test-library-sync.c',
  'test-relevance.c',
  'test-search.c',
  'test-threads.c',
  'test-watcher.c',
)
