/* Opens a window of the user's terminal. Inside Flatpak, that is the host's. */
#pragma once

#include <gio/gio.h>

G_BEGIN_DECLS

/* Runs the shell code @line there, and keeps the window open if it fails. @terminal is a command
 * line, or on macOS an application's name; if it is blank, the usual terminals are tried.
 *
 * Terminals differ in how they split and join a command, so each gets only the path of a script,
 * which is written in @script_folder and deletes itself. */
gboolean dw_terminal_open (const char *terminal, const char *line, const char *script_folder,
                           GError **error);

G_END_DECLS
