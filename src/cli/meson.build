cli_sources = files(
  'dw-cmd-open.c',
  'dw-command.c',
  'dw-output.c',
  'main.c',
)
