catalogs = i18n.gettext(
  meson.project_name(),
  preset: 'glib',
  args: ['--add-comments=Translators', '--add-location=file'],
)[0]

# A wrong format string fails this. A missing translation does not.
if get_option('tests')
  foreach language : import('fs').read('LINGUAS').strip().split('\n')
    if not language.startswith('#')
      test(
        'catalog-' + language,
        find_program('msgfmt'),
        args: ['--check', '--output-file=/dev/null', files(language + '.po')],
      )
    endif
  endforeach
endif

# A program in the build folder finds the catalogs where an installed one would.
run_command(
  'sh',
  '-c',
  'mkdir -p "$1" && ln -sfn ../po "$1/locale"',
  'sh',
  meson.project_build_root() / 'share',
  check: true,
)
