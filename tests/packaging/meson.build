test(
  'packaging',
  find_program('test-packaging.py'),
  args: [meson.project_build_root(), meson.project_version()],
  depends: [programs, driftwood_window, shell_files, desktop_file, metainfo_file],
  protocol: 'tap',
  timeout: 300,
)
