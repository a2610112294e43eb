core_sources += files(
  'dw-annotations.c',
  'dw-belongings.c',
  'dw-copies-keep.c',
  'dw-copies-restore.c',
  'dw-copies.c',
  'dw-frames.c',
  'dw-gist.c',
  'dw-kept-draft.c',
  'dw-kept-store.c',
  'dw-library-file.c',
  'dw-row-copy.c',
)
