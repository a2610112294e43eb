core_sources += files(
  'dw-branch-tracker.c',
  'dw-call.c',
  'dw-members.c',
  'dw-memory-session.c',
  'dw-pass-checkpoint.c',
  'dw-pass-events.c',
  'dw-pass-input.c',
  'dw-pass-sources.c',
  'dw-pass-title.c',
  'dw-pass-unread.c',
  'dw-pass.c',
  'dw-wrapper.c',
)
