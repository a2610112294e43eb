core_sources += files(
  'dw-baseline.c',
  'dw-diff.c',
  'dw-finding.c',
  'dw-fingerprint-codec.c',
  'dw-fingerprint-walk.c',
  'dw-fingerprint.c',
  'dw-redact.c',
  'dw-rules.c',
  'dw-sample.c',
  'dw-shapes.c',
  'dw-trie.c',
)
