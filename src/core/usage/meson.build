core_sources += files(
  'dw-price-list.c',
  'dw-price.c',
  'dw-usage-format.c',
  'dw-usage-report.c',
)
