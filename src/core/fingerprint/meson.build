core_sources += files(
  'dw-fingerprint-codec.c',
  'dw-fingerprint.c',
  'dw-rules.c',
  'dw-trie.c',
)
