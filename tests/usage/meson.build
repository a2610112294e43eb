test_sources += files(
  'test-counting.c',
  'test-prices.c',
  'test-usage.c',
)
