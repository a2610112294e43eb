core_sources += files(
  'dw-agent.c',
  'dw-context.c',
  'dw-demo.c',
  'dw-descriptor.c',
  'dw-discovery.c',
  'dw-repairs.c',
  'dw-resume.c',
  'dw-retention.c',
  'dw-shared-files.c',
  'dw-unit.c',
)
