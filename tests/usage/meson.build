test_sources += files(
  'test-prices.c',
  'test-usage.c',
)
