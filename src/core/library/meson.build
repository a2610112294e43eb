core_sources += files(
  'dw-annotations.c',
  'dw-archive-frames.c',
  'dw-archive-keep.c',
  'dw-archive-restore.c',
  'dw-archive-rows.c',
  'dw-archive-store.c',
  'dw-archive-writer.c',
  'dw-archive.c',
  'dw-library-file.c',
)
