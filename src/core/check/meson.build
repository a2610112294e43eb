core_sources += files(
  'dw-fetch.c',
  'dw-freshness.c',
  'dw-installed.c',
  'dw-probes.c',
  'dw-reports.c',
  'dw-sources.c',
  'dw-survey.c',
  'dw-upstream.c',
  'dw-verdict-json.c',
  'dw-verdict.c',
  'dw-version.c',
)
