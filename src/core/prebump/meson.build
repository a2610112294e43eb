core_sources += files(
  'dw-candidate.c',
  'dw-captured-session.c',
  'dw-driver.c',
  'dw-escape-check.c',
  'dw-prebump.c',
  'dw-readback.c',
  'dw-sandbox.c',
  'dw-secrets.c',
  'dw-stub.c',
)
