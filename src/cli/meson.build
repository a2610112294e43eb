cli_sources = files(
  'dw-cmd-current.c',
  'dw-cmd-hooks.c',
  'dw-cmd-mark.c',
  'dw-cmd-open.c',
  'dw-cmd-prebump.c',
  'dw-command.c',
  'dw-interrupt.c',
  'dw-output.c',
  'main.c',
)
