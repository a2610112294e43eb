# The tests use these too, so they are built with any compiler.
fuzz_dep = declare_dependency(
  link_with: static_library(
    'fuzz-support',
    'dw-mutate.c',
    'dw-soundness.c',
    'dw-specimen.c',
    'dw-targets.c',
    dependencies: core_dep,
  ),
  include_directories: include_directories('.'),
  dependencies: core_dep,
)

fuzz_main = static_library(
  'fuzz-main',
  'main.c',
  c_args: '-DDW_FIXTURES="@0@"'.format(meson.project_source_root() / 'fixtures'),
  dependencies: fuzz_dep,
)

if get_option('fuzzing')
  executable(
    'driftwood-fuzz',
    link_whole: fuzz_main,
    link_args: '-fsanitize=fuzzer',
    dependencies: fuzz_dep,
  )
endif
