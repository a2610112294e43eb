core_sources += files(
  'dw-redactor.c',
  'dw-secret-patterns.c',
  'dw-secret-value.c',
  'dw-string-set.c',
)
