core_sources += files(
  'dw-branch-tracker.c',
  'dw-call.c',
  'dw-members.c',
  'dw-memory-session.c',
  'dw-pass-checkpoint.c',
  'dw-pass-events.c',
  'dw-pass-sources.c',
  'dw-pass-unread.c',
  'dw-pass.c',
)
