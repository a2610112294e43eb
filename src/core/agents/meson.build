core_sources += files(
  'dw-agent.c',
  'dw-call.c',
  'dw-context.c',
  'dw-discovery.c',
  'dw-edit-diff.c',
  'dw-fixture.c',
  'dw-loaded.c',
  'dw-pass-checkpoint.c',
  'dw-pass-events.c',
  'dw-pass-sources.c',
  'dw-pass-usage.c',
  'dw-pass.c',
  'dw-resume.c',
  'dw-tree.c',
  'dw-unit.c',
)

subdir('readers')
