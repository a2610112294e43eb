source_root_arg = '-DDW_SOURCE_ROOT="@0@"'.format(meson.project_source_root())
test_support = static_library(
  'test-support',
  'support/dw-copy-test.c',
  'support/dw-test-history.c',
  'support/dw-test-chat.c',
  'support/dw-test-faults.c',
  'support/dw-test-json.c',
  'support/dw-test-quoted.c',
  'support/dw-test-run.c',
  'support/dw-test-server.c',
  'support/dw-test-session.c',
  'support/dw-test.c',
  c_args: source_root_arg,
  dependencies: core_dep,
)
test_dep = declare_dependency(
  compile_args: source_root_arg,
  link_with: test_support,
  include_directories: include_directories('.'),
  dependencies: [core_dep, fuzz_dep],
)

# Each is FOLDER/test-NAME.c, in the folder of the code that it tests.
test_sources = [
  'agents/test-discovery.c',
  'agents/test-resume.c',
  'base/test-base.c',
  'check/test-check.c',
  'check/test-drift.c',
  'check/test-fixture-drift.c',
  'check/test-installed.c',
  'check/test-moved-stores.c',
  'check/test-steward.c',
  'check/test-thin-baselines.c',
  'check/test-upstream.c',
  'check/test-verdict.c',
  'cli/test-commands.c',
  'cli/test-translations.c',
  'export/test-export.c',
  'fingerprint/test-fingerprint.c',
  'index/test-databases.c',
  'index/test-index-faults.c',
  'index/test-index.c',
  'index/test-search.c',
  'index/test-watcher.c',
  'library/test-archive.c',
  'library/test-library-faults.c',
  'library/test-library.c',
  'live/test-markers.c',
  'net/test-stub.c',
  'os/test-flatpak.c',
  'os/test-process.c',
  'pass/test-growing.c',
  'prebump/test-prebump-live.c',
  'prebump/test-prebump.c',
  'readers/test-damage.c',
  'readers/test-fixtures.c',
  'readers/test-orchestrator.c',
  'records/test-decoders.c',
  'records/test-records.c',
  'service/test-released.c',
  'session-bench/test-board.c',
  'session-bench/test-gates.c',
  'session-bench/test-size-probe.c',
  'usage/test-prices.c',
  'usage/test-usage.c',
]

foreach source : test_sources
  name = import('fs').stem(source).substring(5)
  test(
    name,
    executable('test-' + name, source, dependencies: test_dep),
    depends: [programs, catalogs],
    env: ['G_DEBUG=fatal-warnings', 'G_SLICE=always-malloc', 'GIO_USE_VFS=local'],
    protocol: 'tap',
    timeout: 300,
  )
endforeach

subdir('packaging')

# The window's tests are built here too, where they find the programs one folder up.
subdir('ui')
foreach name : ui_test_names
  test(
    'ui-' + name,
    executable('test-ui-' + name, 'ui/test-@0@.c'.format(name), dependencies: ui_test_dep),
    depends: [programs, driftwood_window],
    # Fontconfig and GTK leak, and have no frame pointers by which to tell their leaks from ours.
    env: ['G_DEBUG=fatal-warnings', 'G_SLICE=always-malloc', 'LSAN_OPTIONS=detect_leaks=0'],
    protocol: 'tap',
    suite: 'ui',
    timeout: 600,
  )
endforeach

executable(
  'open-session',
  '../benchmarks/open-session.c',
  dependencies: ui_test_dep,
)
