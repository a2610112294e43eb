core_sources += files(
  'dw-file-stream.c',
  'dw-files.c',
  'dw-flatpak.c',
  'dw-install.c',
  'dw-locale.c',
  'dw-memory.c',
  'dw-notify.c',
  'dw-pid.c',
  'dw-process.c',
  'dw-program.c',
  'dw-terminal.c',
)
