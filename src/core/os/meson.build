core_sources += files(
  'dw-file-stream-unix.c',
  'dw-files-unix.c',
  'dw-flatpak.c',
  'dw-install-unix.c',
  'dw-locale-unix.c',
  'dw-system-unix.c',
  'dw-notify.c',
  'dw-pid-unix.c',
  'dw-process-unix.c',
  'dw-program-unix.c',
  'dw-terminal-unix.c',
)
