test_sources += files(
  'test-board.c',
  'test-gates.c',
  'test-size-probe.c',
)
