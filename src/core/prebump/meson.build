core_sources += files(
  'dw-driver.c',
  'dw-failure.c',
  'dw-guard.c',
  'dw-harvest.c',
  'dw-prebump.c',
  'dw-readback.c',
  'dw-sandbox.c',
  'dw-secrets.c',
  'dw-specimen.c',
  'dw-stub.c',
  'dw-template.c',
  'dw-trial.c',
)
