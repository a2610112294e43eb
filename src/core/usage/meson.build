core_sources += files(
  'dw-price-file.c',
  'dw-price-list.c',
  'dw-usage-format.c',
  'dw-usage-report.c',
  'dw-usage-wording.c',
)
