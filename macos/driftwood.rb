# docs/installing.md says how to put this in a tap, with the address of your clone for @SOURCE@.
class Driftwood < Formula
  desc "Search, keep and check the history of coding agents"
  license "MIT"
  head "@SOURCE@", using: :git, branch: "main"

  depends_on "meson" => :build
  depends_on "ninja" => :build
  depends_on "pkgconf" => :build
  depends_on "adwaita-icon-theme"
  depends_on "cmark-gfm"
  depends_on "gettext"
  depends_on "glib"
  depends_on "gtk4"
  depends_on "gtksourceview5"
  depends_on "json-glib"
  depends_on "libadwaita"
  depends_on "librsvg"
  depends_on "libsoup"
  depends_on "libyaml"
  depends_on "simdjson"
  depends_on "sqlite"
  depends_on "zstd"

  uses_from_macos "python" => :build

  def install
    # With DESTDIR set, Meson leaves out the caches, which all formulae share.
    ENV["DESTDIR"] = "/"
    system "meson", "setup", "build", "-Dtests=false", *std_meson_args
    system "meson", "install", "-C", "build"
  end

  def post_install
    system Formula["glib"].opt_bin/"glib-compile-schemas", HOMEBREW_PREFIX/"share/glib-2.0/schemas"
    system Formula["gtk4"].opt_bin/"gtk4-update-icon-cache", "-ft", HOMEBREW_PREFIX/"share/icons/hicolor"
  end

  test do
    sessions = JSON.parse(shell_output("#{bin}/driftwood search --demo --json tide"))
    name = sessions.first.values_at("agent", "id").join(":")
    assert_match(/tide/i, shell_output("#{bin}/driftwood export --demo --format md #{name}"))
  end
end
