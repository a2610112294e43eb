core_sources += files(
  'dw-captured-session.c',
  'dw-driver.c',
  'dw-escape-check.c',
  'dw-failure.c',
  'dw-prebump-run.c',
  'dw-prebump.c',
  'dw-readback.c',
  'dw-sandbox.c',
  'dw-secrets.c',
  'dw-specimen.c',
  'dw-stub.c',
)
