test_support = static_library(
  'test-support',
  'support/dw-test-json.c',
  'support/dw-test-run.c',
  'support/dw-test.c',
  c_args: '-DDW_SOURCE_ROOT="@0@"'.format(meson.project_source_root()),
  dependencies: core_dep,
)
test_dep = declare_dependency(
  link_with: test_support,
  include_directories: include_directories('.'),
  dependencies: core_dep,
)

test_names = [
  'fixtures',
]

foreach name : test_names
  test(
    name,
    executable('test-' + name, 'test-@0@.c'.format(name), dependencies: test_dep),
    depends: programs,
    env: ['G_DEBUG=fatal-warnings', 'G_SLICE=always-malloc', 'GIO_USE_VFS=local'],
    protocol: 'tap',
    timeout: 300,
  )
endforeach
