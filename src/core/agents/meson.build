core_sources += files(
  'dw-agent.c',
  'dw-context.c',
  'dw-descriptor.c',
  'dw-discovery.c',
  'dw-fixture.c',
  'dw-resume.c',
  'dw-unit.c',
)
