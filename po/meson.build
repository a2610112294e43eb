i18n.gettext(meson.project_name(), preset: 'glib', args: '--add-comments=Translators')

# A program in the build folder finds the catalogs where an installed one would.
run_command(
  'sh',
  '-c',
  'mkdir -p "$1" && ln -sfn ../po "$1/locale"',
  'sh',
  meson.project_build_root() / 'share',
  check: true,
)
